#include <cmath>
#include <map>

#include "client/cli/fit_result.h"
#include "client/cli/outcome_output.h"
#include "client/cli/terminal.h"
#include "support/log.h"

namespace plimsoll::cli {
namespace {

using kube::Json;

Json NameOf(const kube::CountedWorkload& workload) {
  return {
      {"kind", workload.type.kind}, {"namespace", workload.name_space}, {"name", workload.name}};
}

// What the question is about, and its count of sets if it has one.
Json SubjectOf(const FitResult& result, const Json& count) {
  const kube::CountedWorkload& only = result.workloads.front();
  Json item = result.together ? Json::object() : NameOf(only);
  if (result.of_sets()) item["sets"] = count;
  if (result.together) return item;
  if (!only.unit.empty()) item["unit"] = only.unit;
  if (only.steers && !only.steers->autoscaler.empty()) item["maxReplicas"] = only.steers->max;
  return item;
}

Json DocumentOfLimit(const v1::Reason& limit) {
  return {{"rule", limit.rule()}, {"subject", limit.subject()}, {"message", limit.message()}};
}

Json DetailsOf(const v1::FitResponse::WorkloadReport& report) {
  Json details = {{"usableNodes", report.usable_nodes()},
                  {"excludedNodes", Json::array()},
                  {"resources", Json::array()}};
  for (const auto& each : report.excluded()) {
    details["excludedNodes"].push_back(DocumentOfLimit(each.reason()));
    details["excludedNodes"].back()["nodes"] = each.nodes();
  }
  for (const auto& each : report.resources()) {
    Json parts = Json::array();
    for (const auto& part : each.parts()) {
      parts.push_back({{"source", part.source()},
                       {"amount", part.amount()},
                       {"defaultedBy", part.defaulted_by()}});
    }
    details["resources"].push_back({{"name", each.name()},
                                    {"perPod", each.per_pod()},
                                    {"parts", parts},
                                    {"allocatable", each.allocatable()},
                                    {"free", each.free()},
                                    {"roomFor", each.room_for()},
                                    {"stranded", each.stranded()}});
  }
  return details;
}

void AddGangsAndDaemons(const FitResult& result, Json& item) {
  const v1::FitResponse& answer = result.answer;
  if (answer.has_closest_domain()) {
    const v1::FitResponse::ClosestDomain& closest = answer.closest_domain();
    item["closestDomain"] = {{"domain", closest.domain()},
                             {"pods", closest.pods()},
                             {"roomFor", closest.room_for()},
                             {"lacks", DocumentOfLimit(closest.lacks())}};
  }
  const auto document_of_node = [](const v1::FitResponse::DaemonReport::Node& node) {
    Json entry = {{"name", node.name()}};
    entry.update(DocumentOfLimit(node.reason()));
    return entry;
  };
  for (const v1::FitResponse::DaemonReport& report : answer.daemons()) {
    Json entry = NameOf(result.WorkloadOf(report));
    entry.update({{"nodes", report.nodes()},
                  {"nodesWithoutRoom", report.nodes_without_room()},
                  {"withoutRoom", ListOf(report.without_room(), document_of_node)}});
    item["daemonSets"].push_back(std::move(entry));
  }
}

Json AnswerIn(const FitResult& result) {
  const v1::FitResponse& answer = result.answer;
  Json item = SubjectOf(result, answer.replicas());
  item.update({{"replicas", answer.replicas()},
               {"exact", answer.exact()},
               {"limitedBy", answer.limited_by().message()},
               {"limit",
                {{"rule", answer.limited_by().rule()}, {"subject", answer.limited_by().subject()}}},
               {"limits", ListOf(answer.limits(), DocumentOfLimit)},
               {"notModelled", answer.not_modelled()},
               {"warnings", ListOf(answer.warnings())},
               {"nodes", answer.nodes()},
               {"nodesRemoved", answer.nodes_removed()}});
  if (answer.has_without_preemption()) {
    item["withoutPreemption"] = answer.without_preemption();
    item.update(VictimsAsDocument(answer.victims()));
  }
  if (!answer.suggestions().empty())
    item["suggestions"] = SuggestionsAsDocument(answer.suggestions());
  if (answer.freshness().stale())
    item["staleSeconds"] = std::floor(answer.freshness().age_seconds());
  AddGangsAndDaemons(result, item);
  for (int i = 0; i < answer.workloads_size() && i < std::ssize(result.pods); ++i) {
    const FitResult::Pods& pods = result.pods[i];
    if (result.of_sets()) {
      Json& entry = item["workloads"].emplace_back(NameOf(result.workloads[pods.of]));
      if (!pods.role.empty()) entry["role"] = pods.role;
      entry["perSet"] = pods.workload.on_each_node() ? 0 : pods.workload.replicas();
    }
    (result.of_sets() ? item["workloads"].back() : item).update(DetailsOf(answer.workloads(i)));
  }
  item["quotas"] = Json::array();
  for (const auto& each : answer.quotas()) {
    item["quotas"].push_back({{"name", each.name()},
                              {"entry", each.entry()},
                              {"hard", each.hard()},
                              {"left", each.left()},
                              {"perSet", each.per_set()},
                              {"roomFor", each.room_for()}});
  }
  if (!answer.placement().empty()) {
    item["placement"] =
        std::map<std::string, int32_t>(answer.placement().begin(), answer.placement().end());
  }
  return item;
}

Json ItemFor(const FitResult& result) {
  if (result.cluster.empty()) return AnswerIn(result);
  Json item = {{"cluster", Printable(result.cluster)}};
  if (result.problem.ok()) {
    item.update(AnswerIn(result));
  } else {
    item.update(SubjectOf(result, nullptr));
    item.update({{"replicas", nullptr}, {"error", Printable(result.problem.message())}});
  }
  return item;
}

}  // namespace

Json AsDocument(const std::vector<FitResult>& results) {
  if (results.size() == 1 && results.front().cluster.empty()) return ItemFor(results.front());
  Json document;
  for (const FitResult& result : results) document["items"].push_back(ItemFor(result));
  return document;
}

}  // namespace plimsoll::cli

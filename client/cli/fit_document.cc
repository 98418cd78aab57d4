#include <cmath>
#include <map>

#include "client/cli/fit_result.h"
#include "client/cli/outcome_output.h"
#include "client/cli/terminal.h"
#include "support/log.h"

namespace plimsoll::cli {
namespace {

using kube::Json;

Json NameOf(const kube::WorkloadManifest& manifest) {
  return {{"kind", std::string(NamesOf(manifest.kind).kind)},
          {"namespace", manifest.workload.namespace_()},
          {"name", manifest.workload.name()}};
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

Json AnswerIn(const FitResult& result) {
  const v1::FitResponse& answer = result.answer;
  Json item = result.of_sets ? Json{{"sets", answer.replicas()}} : NameOf(result.workloads.front());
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
  for (int i = 0; i < answer.workloads_size() && i < std::ssize(result.workloads); ++i) {
    if (result.of_sets) {
      item["workloads"].push_back(NameOf(result.workloads[i]));
      item["workloads"].back()["perSet"] = result.workloads[i].workload.replicas();
    }
    (result.of_sets ? item["workloads"].back() : item).update(DetailsOf(answer.workloads(i)));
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
    item.update(result.of_sets ? Json{{"sets", nullptr}} : NameOf(result.workloads.front()));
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

#include "client/cli/plan_output.h"

#include <cmath>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "client/cli/outcome_output.h"
#include "client/cli/terminal.h"
#include "estimator_core/base/words.h"
#include "support/log.h"

namespace plimsoll::cli {
namespace {

using kube::Json;
using Rows = std::vector<std::vector<std::string>>;
using Strings = google::protobuf::RepeatedPtrField<std::string>;

std::string NotModelled(const Strings& names) {
  return names.empty()
             ? ""
             : absl::StrCat("\nNot modelled: ", Printable(absl::StrJoin(names, "; ")), "\n");
}

std::string Describe(const v1::PlanScaleUpResponse::Unplaced& pods) {
  constexpr int kMostNames = 3;
  std::string text =
      absl::StrCat("\n", Counted(pods.pods(), "pod"), pods.owner().empty() ? "" : " of ",
                   Printable(pods.owner()), " in ", Printable(pods.namespace_()));
  for (int i = 0; i < std::min(pods.pod_names_size(), kMostNames); ++i)
    absl::StrAppend(&text, i == 0 ? " (" : ", ", Printable(pods.pod_names(i)));
  if (!pods.pod_names().empty()) text += pods.pods() > kMostNames ? ", ...)" : ")";
  if (pods.groups().empty())
    return absl::StrCat(text, ": ", Printable(pods.reason().message()), "\n");
  Rows rows = {{"  On", "Limited by"}, {"  the plan's nodes", Printable(pods.reason().message())}};
  for (const auto& group : pods.groups())
    rows.push_back(
        {"  a new node of " + Printable(group.node_group()), Printable(group.reason().message())});
  return absl::StrCat(text, ":\n", FormatTable(rows));
}

std::string Ignored(const v1::PlanScaleUpResponse& plan) {
  std::string text;
  for (const auto& [why, words] : {std::pair("tooNew", "still within the scale-up delay"),
                                   std::pair("expendable", "below the expendable priority cutoff"),
                                   std::pair("nominated", "waiting for room that is being made"),
                                   std::pair("daemon", "of DaemonSets")}) {
    if (plan.ignored_pods().contains(why))
      absl::StrAppend(&text, "Left out: ", Counted(plan.ignored_pods().at(why), "pod"), " ", words,
                      "\n");
  }
  return text;
}

Json EntryFor(const v1::PlanScaleUpResponse::Unplaced& pods) {
  Json entry = WithReason({{"namespace", pods.namespace_()},
                           {"owner", pods.owner()},
                           {"pods", pods.pods()},
                           {"podNames", ListOf(pods.pod_names())}},
                          pods.reason());
  entry["nodeGroups"] = ListOf(pods.groups(), [](const auto& group) {
    return WithReason({{"nodeGroup", group.node_group()}}, group.reason());
  });
  return entry;
}

Json EntryFor(const v1::PlanScaleDownResponse::Node& node) {
  Json entry = {
      {"node", node.name()}, {"nodeGroup", node.node_group()}, {"utilization", node.utilization()}};
  if (node.has_reason()) return WithReason(entry, node.reason());
  entry["moves"] = ListOf(node.moves(), [](const auto& move) {
    return Json{{"namespace", move.namespace_()}, {"pod", move.pod()}, {"to", move.to()}};
  });
  return entry;
}

std::vector<std::string> RowFor(const v1::PlanScaleDownResponse::Node& node,
                                const std::string& last) {
  return {Printable(node.name()), node.node_group().empty() ? "-" : Printable(node.node_group()),
          absl::StrFormat("%.0f%%", node.utilization() * 100), last};
}

// With at most four decimals, and none that are 0.
std::string Amount(double amount) {
  return absl::StrFormat("%.12g", std::round(amount * 1e4) / 1e4);
}

std::string CostAsText(const v1::Cost& cost) {
  std::string text =
      absl::StrCat("Cost: ", Amount(cost.hourly()), cost.in_cores() ? " cores" : " an hour");
  if (cost.has_hourly_before() && cost.hourly_before() > cost.hourly()) {
    absl::StrAppendFormat(&text, ", down %.1f%% from %s",
                          100 * (1 - cost.hourly() / cost.hourly_before()),
                          Amount(cost.hourly_before()));
  }
  if (cost.has_lower_bound() && cost.hourly() > 0)
    absl::StrAppend(&text, ". No plan costs less than ",
                    Amount(std::floor(cost.lower_bound() * 1e4 + 1e-3) / 1e4));
  if (cost.in_cores())
    text += "\nWith no prices given, a node costs its cores plus one for every 4 GiB";
  if (cost.time_limit_reached()) text += "\nThe search ended at its time limit";
  return text + "\n";
}

Json WithCost(Json document, const auto& plan) {
  const v1::Cost& cost = plan.cost();
  if (!plan.has_cost()) return document;
  if (cost.has_hourly_before()) document["hourlyCostBefore"] = cost.hourly_before();
  document["hourlyCost"] = cost.hourly();
  document["costUnit"] = cost.in_cores() ? "cores" : "price";
  if (!cost.has_lower_bound()) return document;
  document["lowerBound"] = cost.lower_bound();
  document["timeLimitReached"] = cost.time_limit_reached();
  return document;
}

std::vector<std::string> RowFor(int number, const v1::PlanConsolidationResponse::Step& step) {
  const std::string added =
      absl::StrJoin(step.increases(), ", ", [](std::string* text, const auto& each) {
        absl::StrAppend(text, each.node_names_size(), " ", Printable(each.node_group()));
      });
  const std::string drained =
      absl::StrJoin(step.removals(), ", ",
                    [](std::string* text, const auto& each) { *text += Printable(each.name()); });
  return {absl::StrCat(number), Amount(step.saving()), absl::StrCat(step.evictions()),
          added.empty() ? "-" : added, drained};
}

Json EntryFor(const v1::PlanConsolidationResponse::Step& step) {
  const auto increase = [](const auto& each) {
    return Json{{"nodeGroup", each.node_group()},
                {"nodes", each.node_names_size()},
                {"nodeNames", ListOf(each.node_names())}};
  };
  const auto removal = [](const auto& each) {
    Json entry = EntryFor(each);
    entry.erase("utilization");
    return entry;
  };
  return {{"saving", step.saving()},
          {"evictions", step.evictions()},
          {"increases", ListOf(step.increases(), increase)},
          {"removals", ListOf(step.removals(), removal)}};
}

}  // namespace

std::string AsText(const v1::PlanConsolidationResponse& plan) {
  Rows steps = {{"STEP", "SAVES", "EVICTS", "ADD", "THEN DRAIN"}};
  int64_t evictions = 0;
  for (const auto& step : plan.steps()) {
    steps.push_back(RowFor(static_cast<int>(steps.size()), step));
    evictions += step.evictions();
  }
  std::string text = plan.steps().empty()
                         ? "Nothing to consolidate\n"
                         : absl::StrCat("Consolidate in ", Counted(plan.steps_size(), "step"),
                                        ", with ", Counted(evictions, "eviction"), "\n");
  text += CostAsText(plan.cost());
  Rows staying = {{"MUST STAY", "GROUP", "USED", "BECAUSE"}};
  for (const auto& node : plan.kept())
    staying.push_back(RowFor(node, Printable(node.reason().message())));
  for (const Rows* rows : {&steps, &staying}) {
    if (rows->size() > 1) absl::StrAppend(&text, "\n", FormatTable(*rows));
  }
  return text + NotModelled(plan.not_modelled());
}

Json AsDocument(const v1::PlanConsolidationResponse& plan) {
  const auto entry = [](const auto& each) { return EntryFor(each); };
  Json document = WithCost(Json::object(), plan);
  document.update({{"steps", ListOf(plan.steps(), entry)},
                   {"kept", ListOf(plan.kept(), entry)},
                   {"notModelled", ListOf(plan.not_modelled())},
                   {"warnings", ListOf(plan.warnings())}});
  return document;
}

std::string AsText(const v1::PlanScaleUpResponse& plan) {
  int64_t nodes = 0;
  int64_t pods = 0;
  Rows rows = {{"GROUP", "ADD", "SIZE", "PODS"}};
  for (const auto& each : plan.increases()) {
    nodes += each.nodes();
    pods += each.pods();
    rows.push_back({Printable(each.node_group()), absl::StrCat(each.nodes()),
                    absl::StrCat(each.current_size(), " to ", each.current_size() + each.nodes()),
                    absl::StrCat(each.pods())});
  }
  std::string text = nodes == 0
                         ? "Add no nodes\n"
                         : absl::StrCat("Add ", Counted(nodes, "node"), " for ",
                                        Counted(pods, "pod"), "\n\n", FormatTable(rows), "\n");
  if (plan.has_cost() && nodes > 0) text += CostAsText(plan.cost());
  if (plan.has_hpa_replicas())
    text = absl::StrCat("The autoscalers lack ", Counted(plan.hpa_replicas(), "replica"),
                        " to their maximums\n", text);
  for (const auto& [count, words] :
       {std::pair(plan.pods_on_existing_nodes(), "On existing nodes: "),
        std::pair(plan.pods_on_upcoming_nodes(), "On nodes that are on their way: ")}) {
    if (count > 0) absl::StrAppend(&text, words, Counted(count, "pod"), "\n");
  }
  absl::StrAppend(&text, Ignored(plan), "Unplaced: ", Counted(plan.unplaced_pods(), "pod"), "\n");
  for (const auto& each : plan.unplaced()) text += Describe(each);
  return text + NotModelled(plan.not_modelled());
}

std::string AsText(const v1::PlanScaleDownResponse& plan) {
  std::string text = absl::StrCat("Remove ", plan.removals_size(), " of ",
                                  Counted(plan.removals_size() + plan.kept_size(), "node"), "\n");
  if (plan.has_cost()) text += CostAsText(plan.cost());
  Rows going = {{"GOES", "GROUP", "USED", "ITS PODS"}};
  for (const auto& node : plan.removals()) {
    if (node.moves().empty()) going.push_back(RowFor(node, "none to move"));
    for (const auto& move : node.moves()) {
      const std::string where =
          Printable(absl::StrCat(move.namespace_(), "/", move.pod(), " to ", move.to()));
      going.push_back(&move == &node.moves(0) ? RowFor(node, where)
                                              : std::vector<std::string>{"", "", "", where});
    }
  }
  Rows staying = {{"STAYS", "GROUP", "USED", "BECAUSE"}};
  for (const auto& node : plan.kept())
    staying.push_back(RowFor(node, Printable(node.reason().message())));
  for (const Rows* rows : {&going, &staying}) {
    if (rows->size() > 1) absl::StrAppend(&text, "\n", FormatTable(*rows));
  }
  return text + NotModelled(plan.not_modelled());
}

Json AsDocument(const v1::PlanScaleUpResponse& plan) {
  const auto increase = [](const auto& each) {
    return Json{{"nodeGroup", each.node_group()},
                {"nodes", each.nodes()},
                {"currentSize", each.current_size()},
                {"pods", each.pods()}};
  };
  const auto option = [](const auto& each) {
    return Json{{"nodeGroup", each.node_group()},
                {"nodes", each.nodes()},
                {"pods", each.pods()},
                {"waste", each.waste()}};
  };
  Json document = {
      {"increases", ListOf(plan.increases(), increase)},
      {"unplacedPods", plan.unplaced_pods()},
      {"unplaced", ListOf(plan.unplaced(), [](const auto& each) { return EntryFor(each); })},
      {"podsOnExistingNodes", plan.pods_on_existing_nodes()},
      {"podsOnUpcomingNodes", plan.pods_on_upcoming_nodes()},
      {"ignoredPods",
       std::map<std::string, int>(plan.ignored_pods().begin(), plan.ignored_pods().end())},
      {"options", ListOf(plan.options(), option)},
      {"notModelled", ListOf(plan.not_modelled())},
      {"warnings", ListOf(plan.warnings())}};
  if (plan.has_hpa_replicas()) document["hpaReplicas"] = plan.hpa_replicas();
  return WithCost(std::move(document), plan);
}

Json AsDocument(const v1::PlanScaleDownResponse& plan) {
  const auto entry = [](const auto& each) { return EntryFor(each); };
  return WithCost({{"removals", ListOf(plan.removals(), entry)},
                   {"kept", ListOf(plan.kept(), entry)},
                   {"notModelled", ListOf(plan.not_modelled())}},
                  plan);
}

}  // namespace plimsoll::cli

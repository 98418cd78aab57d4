#include "client/cli/plan_output.h"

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

}  // namespace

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
  return document;
}

Json AsDocument(const v1::PlanScaleDownResponse& plan) {
  const auto entry = [](const auto& each) { return EntryFor(each); };
  return {{"removals", ListOf(plan.removals(), entry)},
          {"kept", ListOf(plan.kept(), entry)},
          {"notModelled", ListOf(plan.not_modelled())}};
}

}  // namespace plimsoll::cli

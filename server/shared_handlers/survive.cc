#include "estimator_core/what_if/survive.h"

#include <algorithm>
#include <numeric>

#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "estimator_core/base/errors.h"
#include "estimator_core/base/words.h"
#include "estimator_core/rules/scheduling/node_affinity.h"
#include "estimator_core/what_if/make_whole.h"
#include "kube/convert/request_limits.h"
#include "kube/convert/selectors.h"
#include "kube/scaling/node_groups.h"
#include "server/shared_handlers/outcome.h"
#include "server/shared_handlers/what_if.h"
#include "support/cores.h"

namespace plimsoll::internal {
namespace {

constexpr size_t kMostWorkloadRows = 20'000;
constexpr size_t kMostLossesMadeWhole = 16;

// What a request asks to lose. The lists are in step.
struct Losses {
  std::vector<std::vector<Slot>> nodes;
  // With `each`: the label's value.
  std::vector<std::string> values;
  // Those that would match a new node too.
  std::vector<std::vector<LabelSelector>> selectors;
};

std::vector<Slot> SlotsIn(const auto& nodes) {
  std::vector<Slot> slots;
  nodes.ForEach([&](Slot slot) { slots.push_back(slot); });
  return slots;
}

// Bare words are also a selector, for nodes that have those labels. They are names if any is a
// node's.
absl::Status AddLost(const Snapshot& snapshot, const std::string& text, ShouldStop should_stop,
                     NodeSet& nodes, std::vector<LabelSelector>& selectors) {
  bool names_any = false;
  std::optional<std::string> unknown;
  const bool has_operator = text.find_first_of("=!()") != std::string::npos;
  for (const absl::string_view word :
       absl::StrSplit(has_operator ? "" : text, absl::ByAnyChar(", \t\r\n"), absl::SkipEmpty())) {
    const auto node = snapshot.nodes->by_name->find(absl::StripPrefix(word, "node/"));
    if (node == snapshot.nodes->by_name->end()) {
      unknown = std::string(word);
      continue;
    }
    names_any = true;
    nodes.Insert(node->second);
  }
  if (names_any)
    return unknown ? absl::NotFoundError("there is no node " + Quoted(*unknown)) : absl::OkStatus();

  PLIMSOLL_ASSIGN_OR_RETURN(const LabelSelector selector, kube::ParseSelector(text));
  const NodeSet matching = NodesMatchingAffinity(
      *snapshot.nodes, {.affinity = NodeAffinity{{.on_labels = selector}}}, should_stop);
  if (should_stop()) return OutOfTime();
  if (matching.Count() == 0) return absl::NotFoundError(Quoted(text) + " matches no node");
  nodes.Add(matching);
  selectors.push_back(selector);
  return absl::OkStatus();
}

absl::StatusOr<Losses> LossesIn(const Snapshot& snapshot, const v1::SurviveRequest& request,
                                ShouldStop should_stop, Strings& warnings) {
  if (request.lose().empty() == request.each().empty())
    return kube::FieldError("lose", "must be set, or else each, but not both");
  PLIMSOLL_RETURN_IF_ERROR(
      kube::CheckLimit("lose", request.lose_size(), kube::kMaxPlannedWorkloads));
  Losses losses;
  if (request.each().empty()) {
    NodeSet nodes = snapshot.nodes->None();
    std::vector<LabelSelector> selectors;
    for (const std::string& text : request.lose())
      PLIMSOLL_RETURN_IF_ERROR(
          WithContext("lose", AddLost(snapshot, text, should_stop, nodes, selectors)));
    return Losses{{SlotsIn(nodes)}, {""}, {selectors}};
  }
  const LabelledNodes& labelled = snapshot.nodes->Labelled(request.each());
  if (labelled.all.empty())
    return absl::NotFoundError(
        absl::StrCat("each: no node has the label ", Quoted(request.each())));
  for (const auto& [value, nodes] : labelled.by_value) losses.values.push_back(value);
  std::ranges::sort(losses.values);
  size_t left_out = snapshot.nodes->by_name->size();
  for (const std::string& value : losses.values) {
    left_out -= losses.nodes.emplace_back(SlotsIn(labelled.by_value.at(value))).size();
    losses.selectors.push_back({LabelSelector{{request.each(), SelectorOperator::kIn, {value}}}});
  }
  if (left_out > 0)
    warnings.Add(absl::StrCat("no loss includes the ",
                              Counted(static_cast<int64_t>(left_out), "node"),
                              " without the label ", Quoted(request.each())));
  return losses;
}

std::vector<size_t> WorstFirst(const std::vector<LossOutcome>& outcomes) {
  std::vector<size_t> order(outcomes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t i) {
    const LossOutcome& each = outcomes[i];
    const bool loses_workload =
        !each.workloads.empty() && each.workloads[0].pods >= each.workloads[0].serving_before;
    return std::tuple(-each.stranded, !loses_workload, -each.blocked, each.exact, -each.displaced,
                      i);
  });
  return order;
}

void FillWorkloads(const std::vector<LossOutcome::Workload>& workloads, size_t& rows_left,
                   google::protobuf::RepeatedPtrField<v1::SurviveResponse::Workload>& out) {
  for (const LossOutcome::Workload& workload :
       absl::MakeConstSpan(workloads).subspan(0, rows_left)) {
    v1::SurviveResponse::Workload& row = *out.Add();
    FillName(workload.name, row);
    row.set_pods(ClampToCount(workload.pods));
    row.set_serving_before(ClampToCount(workload.serving_before));
    server::FillReason(workload.reason, *row.mutable_reason());
  }
  rows_left -= out.size();
}

void FillLoss(const LossOutcome& outcome, size_t& rows_left, v1::SurviveResponse::Loss& out) {
  out.set_displaced_pods(ClampToCount(outcome.displaced));
  out.set_stranded_pods(ClampToCount(outcome.stranded));
  out.set_blocked_pods(ClampToCount(outcome.blocked));
  out.set_exact(outcome.exact);
  FillWorkloads(outcome.workloads, rows_left, *out.mutable_workloads());
  FillWorkloads(outcome.blockers, rows_left, *out.mutable_blocked());
  if (outcome.victims.pods == 0) return;
  FillVictims(outcome.victims, *out.mutable_victims(), rows_left);
  rows_left -= out.victims().workloads_size();
}

void FillNewNodes(const NodesForLoss& found, const std::vector<scaling::NodeGroup>& groups,
                  v1::SurviveResponse::Loss& out) {
  out.set_stranded_with_new_nodes(ClampToCount(found.stranded));
  for (size_t i = 0; i < groups.size(); ++i) {
    if (found.nodes[i] == 0) continue;
    v1::SurviveResponse::NewNodes& row = *out.add_new_nodes();
    row.set_node_group(groups[i].name);
    row.set_nodes(found.nodes[i]);
  }
}

}  // namespace

absl::StatusOr<v1::SurviveResponse> AnswerSurvive(const server::Clusters& clusters,
                                                  const v1::SurviveRequest& request, absl::Time now,
                                                  ShouldStop should_stop) {
  PLIMSOLL_ASSIGN_OR_RETURN(const auto snapshot, clusters.Pin(clusters.OrSole(request.cluster())));
  if (!v1::SurviveRequest::How_IsValid(request.how()))
    return kube::FieldError("how", "is not a known value");
  const auto how = static_cast<HowLost>(request.how());
  PLIMSOLL_RETURN_IF_ERROR(SuggestionTimer::Check(request.suggest_seconds()));
  std::vector<scaling::NodeGroup> groups;
  if (!request.node_groups().empty()) {
    PLIMSOLL_ASSIGN_OR_RETURN(groups, kube::ConvertNodeGroups(request.node_groups()));
  }
  v1::SurviveResponse response;
  PLIMSOLL_ASSIGN_OR_RETURN(
      const Losses losses, LossesIn(*snapshot, request, should_stop, *response.mutable_warnings()));
  PLIMSOLL_ASSIGN_OR_RETURN(SurviveAnswer answer,
                            Survive(*snapshot, losses.nodes, how, should_stop, UsableThreads()));

  const std::vector<size_t> order = WorstFirst(answer.outcomes);
  size_t rows_left = kMostWorkloadRows;
  for (const size_t i : order) {
    const LossOutcome& outcome = answer.outcomes[i];
    v1::SurviveResponse::Loss& loss = *response.add_losses();
    loss.set_value(Printable(losses.values[i]));
    loss.set_nodes(ClampToCount(losses.nodes[i].size()));
    FillLoss(outcome, rows_left, loss);
    if (groups.empty() || outcome.stranded == 0) continue;
    if (std::cmp_greater(response.losses_size(), kMostLossesMadeWhole)) {
      answer.warnings.insert(
          absl::StrCat("new nodes are given for the ", kMostLossesMadeWhole, " worst losses only"));
      continue;
    }
    PLIMSOLL_ASSIGN_OR_RETURN(const NodesForLoss found,
                              FindNodesForLoss(*snapshot, losses.nodes[i], how, losses.selectors[i],
                                               groups, now, should_stop));
    FillNewNodes(found, groups, loss);
    answer.warnings.insert(found.not_modelled.begin(), found.not_modelled.end());
  }
  if (rows_left == 0)
    answer.warnings.insert(
        absl::StrCat("only the first ", kMostWorkloadRows, " workloads are listed"));

  const SuggestionTimer timer(request.suggest_seconds(), should_stop);
  const LossOutcome& worst = answer.outcomes[order[0]];
  for (int i = 0; i < response.losses(0).workloads_size(); ++i) {
    if (worst.workloads[i].waiting == nullptr || timer()) continue;
    FillSuggestions(
        SuggestForLoss(*snapshot, losses.nodes[order[0]], how, worst, worst.workloads[i], timer),
        *response.mutable_losses(0)->mutable_workloads(i)->mutable_suggestions());
  }
  FillStrings(answer.not_modelled, *response.mutable_not_modelled());
  FillStrings(answer.warnings, *response.mutable_warnings());
  timer.WarnIfRunOut(*response.mutable_warnings());
  return response;
}

}  // namespace plimsoll::internal

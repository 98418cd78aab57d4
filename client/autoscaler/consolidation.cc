// The part of Autoscaler that consolidates, one step at a time: it orders the step's nodes, waits
// until they can take pods, checks the step again, and only then drains. If the process ends
// meanwhile, the next leader finds spare nodes and plans anew.

#include "absl/strings/str_join.h"
#include "client/autoscaler/autoscaler.h"
#include "client/autoscaler/decide/consolidate.h"
#include "client/autoscaler/remove/node_marks.h"
#include "estimator_core/base/errors.h"
#include "support/log.h"

namespace plimsoll::autoscaler {

absl::StatusOr<v1::PlanConsolidationResponse> Autoscaler::PlanConsolidation(
    const Assessment& assessment) {
  const std::vector<std::string> nodes = RemovableNodes(assessment, options_.policy, memory_);
  if (nodes.empty()) return v1::PlanConsolidationResponse();
  v1::PlanConsolidationRequest request = options_.plan.ConsolidationRequest();
  PLIMSOLL_ASSIGN_OR_RETURN(*request.mutable_rules(), RulesFor(nodes));
  *request.mutable_rules()->mutable_node_groups() = assessment.SpecsForGrowth();
  *request.mutable_rules()->mutable_prices() = options_.plan.prices;
  request.set_max_steps(1);
  request.set_as_scheduled(true);
  absl::StatusOr<v1::PlanConsolidationResponse> plan = parts_.estimator.PlanConsolidation(request);
  if (plan.ok() && plan->freshness().stale()) return absl::UnavailableError("the plan is stale");
  return plan;
}

void Autoscaler::StartConsolidating(RoundReport& report) {
  ConsolidationMemory& memory = memory_.consolidation;
  const absl::StatusOr<v1::PlanConsolidationResponse> plan = PlanConsolidation(report.assessment);
  if (!plan.ok()) {
    // Scaling goes on without it.
    memory.calm_since = report.time;
    reporter_.OnError("estimatorError", "there is no consolidation plan", plan.status());
    return;
  }
  if (!TakesFirstStep(*plan, options_.policy, report.time, memory)) return;
  const v1::PlanConsolidationResponse::Step& first = plan->steps(0);
  ConsolidationMemory::Step step{.since = report.time};
  for (const auto& removal : first.removals()) step.to_drain.push_back(removal.name());
  v1::PlanScaleUpResponse orders;
  for (const auto& increase : first.increases()) {
    const auto group = std::ranges::find(groups_, increase.node_group(), &v1::NodeGroup::name);
    if (group == groups_.end()) return;
    v1::PlanScaleUpResponse::Increase& order = *orders.add_increases();
    order.set_node_group(group->name());
    order.set_nodes(increase.node_names_size());
    order.set_current_size(group->target_size());
    step.targets[group->name()] = group->target_size() + order.nodes();
  }
  Log(Severity::kInfo, options_.dry_run ? "dry run: would consolidate" : "consolidating",
      {{"nodes", absl::StrJoin(step.to_drain, ",")},
       {"saving", absl::StrCat(first.saving())},
       {"evictions", absl::StrCat(first.evictions())}});
  for (const auto& order : orders.increases()) Order(order, report).IgnoreError();
  if (options_.dry_run) {
    memory.cost_before.reset();
  } else {
    memory.step = std::move(step);
  }
}

absl::Status Autoscaler::DrainNext(const RoundReport& report) {
  ConsolidationMemory::Step& step = *memory_.consolidation.step;
  PLIMSOLL_RETURN_IF_ERROR(CheckNewNodes(report.assessment, options_.policy, report.time, step));
  const absl::StatusOr<v1::PlanScaleDownResponse> plan = PlanScaleDown(step.to_drain);
  const absl::StatusOr<std::vector<Departure>> due =
      plan.ok() ? NextDrains(report.assessment, *plan, options_.policy, memory_) : plan.status();
  // The estimator may not have seen the new nodes yet, or the pods of the last drain.
  // Those may take far longer to be ready, which a budget waits for.
  const absl::Duration patience = absl::Minutes(absl::IsResourceExhausted(due.status()) ? 10 : 1);
  step.doubted_since =
      due.ok() ? std::optional<absl::Time>() : step.doubted_since.value_or(report.time);
  if (!due.ok()) {
    return report.time < *step.doubted_since + patience
               ? absl::UnavailableError(due.status().message())
               : absl::AbortedError(due.status().message());
  }
  // The pods of one node should not go to the next.
  for (const GroupState& state : report.assessment.groups) {
    for (const Instance& member : state.members) {
      const auto is_it = [&](const Departure& each) {
        return each.node().name() == member.node->name();
      };
      if (std::ranges::count(step.to_drain, member.node->name()) > 0 &&
          std::ranges::none_of(*due, is_it) &&
          !member.node->HasTaint(scaling::kDeletionCandidateTaint))
        MarkAsCandidate(parts_.api, *member.node, report.time).IgnoreError();
    }
  }
  for (const Departure& each : *due) std::erase(step.to_drain, each.node().name());
  step.targets.clear();
  remover_.Start(*due, report.time);
  return absl::OkStatus();
}

void Autoscaler::GoOnConsolidating(const v1::PlanScaleUpResponse& growth, bool must_wait,
                                   const RoundReport& report) {
  std::optional<ConsolidationMemory::Step>& step = memory_.consolidation.step;
  // No round can say meanwhile that a node is unneeded.
  memory_.unneeded_since.clear();
  memory_.consolidation.calm_since.reset();
  if (remover_.IsBusy()) return;
  absl::Status status;
  if (!growth.increases().empty()) {
    status = absl::AbortedError("pending pods need more nodes");
  } else if (!step->to_drain.empty()) {
    status = must_wait ? absl::UnavailableError("pods await room") : DrainNext(report);
    if (status.ok() || absl::IsUnavailable(status)) return;
  }
  if (!status.ok())
    Log(Severity::kInfo, "giving up a step of consolidation", {{"why", status.message()}});
  step.reset();
}

}  // namespace plimsoll::autoscaler

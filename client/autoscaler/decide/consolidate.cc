#include "client/autoscaler/decide/consolidate.h"

#include <algorithm>
#include <cmath>

namespace plimsoll::autoscaler {
namespace {

bool HasAllItsNodes(const GroupState& state) {
  const NodeCounts& counts = state.counts;
  return state.IsAtRest() && !state.is_growing && counts.starting + counts.unregistered == 0;
}

}  // namespace

bool IsTimeToConsolidate(const Assessment& assessment, const Shrinkage& shrinkage, bool is_busy,
                         const Policy& policy, absl::Time now, ConsolidationMemory& memory) {
  // A scale-down comes first, since it needs no new node.
  const bool is_calm = !is_busy && shrinkage.unneeded.empty() &&
                       std::ranges::all_of(assessment.groups, HasAllItsNodes);
  memory.calm_since = is_calm ? memory.calm_since.value_or(now) : std::optional<absl::Time>();
  return memory.calm_since && !shrinkage.is_cooling_down &&
         now >= std::max(*memory.calm_since + policy.unneeded_time, memory.not_before);
}

bool TakesFirstStep(const v1::PlanConsolidationResponse& plan, const Policy& policy, absl::Time now,
                    ConsolidationMemory& memory) {
  memory.calm_since = now;
  const std::optional<double> last = std::exchange(memory.cost_before, std::nullopt);
  const double cost = plan.cost().hourly_before();
  if (last && cost < *last) memory.setbacks = 0;
  if (plan.steps().empty()) return false;
  if (last && cost >= *last) {
    ++memory.setbacks;
    const absl::Duration wait =
        std::max(policy.unneeded_time, absl::Minutes(1)) * std::pow(4, memory.setbacks);
    memory.not_before = now + std::min(wait, absl::Hours(24));
    return false;
  }

  memory.cost_before = cost;
  return true;
}

absl::Status CheckNewNodes(const Assessment& assessment, const Policy& policy, absl::Time now,
                           const ConsolidationMemory::Step& step) {
  for (const auto& [name, target] : step.targets) {
    const auto state = std::ranges::find(assessment.groups, name,
                                         [](const GroupState& each) { return each.group.name(); });
    if (state == assessment.groups.end() || state->backoff ||
        state->group.spec.target_size() < target)
      return absl::FailedPreconditionError("node group " + name + " has not grown");
    if (HasAllItsNodes(*state)) continue;
    if (now < step.since + state->group.provision_time.value_or(policy.max_node_provision_time))
      return absl::UnavailableError("its new nodes are on their way");
    return absl::DeadlineExceededError("the new nodes of " + name + " have not come in time");
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Departure>> NextDrains(const Assessment& assessment,
                                                  const v1::PlanScaleDownResponse& plan,
                                                  const Policy& policy, const Memory& memory) {
  const std::vector<std::string>& names = memory.consolidation.step->to_drain;
  bool awaits_budget = false;
  for (const v1::PlanScaleDownResponse::Node& kept : plan.kept()) {
    if (std::ranges::count(names, kept.name()) == 0) continue;
    // The step's nodes share the budgets, and take their turns.
    if (kept.reason().rule() == "disruptionBudget") {
      awaits_budget = true;
      continue;
    }
    return absl::FailedPreconditionError(kept.name() +
                                         " is needed after all: " + kept.reason().message());
  }
  const std::vector<std::string> removable = RemovableNodes(assessment, policy, memory);
  std::vector<Departure> due;
  for (const v1::PlanScaleDownResponse::Node& removal : plan.removals()) {
    if (std::ranges::count(removable, removal.name()) == 0)
      return absl::FailedPreconditionError(removal.name() + " cannot be removed now");
    for (const GroupState& state : assessment.groups) {
      const auto member = std::ranges::find(state.members, removal.name(),
                                            [](const Instance& each) { return each.node->name(); });
      if (member != state.members.end() &&
          std::ssize(due) < std::min(policy.max_drains, policy.max_removals))
        due.push_back({state.group, *member, removal.moves().empty()});
    }
  }
  if (due.empty() && awaits_budget)
    return absl::ResourceExhaustedError("a disruption budget allows no more");
  if (due.empty()) return absl::FailedPreconditionError("none of its nodes can be drained");
  return due;
}

}  // namespace plimsoll::autoscaler

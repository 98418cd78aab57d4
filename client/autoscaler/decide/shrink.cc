#include "client/autoscaler/decide/shrink.h"

#include <set>
#include <utility>

namespace plimsoll::autoscaler {
namespace {

std::set<std::string> GroupsCoolingDown(const Policy& policy, absl::Time now,
                                        const Memory& memory) {
  std::set<std::string> all;
  std::set<std::string> cooling;
  for (const auto& [name, group] : memory.groups) {
    all.insert(name);
    if (now < group.grown_at + policy.delay_after_add ||
        now < group.shrunk_at + policy.delay_after_delete ||
        now < group.shrink_failed_at + policy.delay_after_failure)
      cooling.insert(name);
  }
  return policy.delays_are_local || cooling.empty() ? cooling : all;
}

bool HasRoomFor(const std::vector<Departure>& due, bool is_empty, const Policy& policy) {
  return std::ssize(due) < policy.max_removals &&
         (is_empty || std::ranges::count(due, false, &Departure::is_empty) < policy.max_drains);
}

void FindMarksToClear(const Assessment& assessment, const Policy& policy, const Memory& memory,
                      Shrinkage& out) {
  // Even with marking off, those of an earlier autoscaler should go.
  const int most = std::max(policy.max_soft_taints, 1);
  for (const GroupState& state : assessment.groups) {
    for (const Instance& member : state.members) {
      if (std::ssize(out.to_unmark) < most &&
          member.node->HasTaint(scaling::kDeletionCandidateTaint) &&
          !memory.unneeded_since.contains(member.node->uid()))
        out.to_unmark.push_back(member.node);
    }
  }
}

}  // namespace

std::vector<std::string> RemovableNodes(const Assessment& assessment, const Policy& policy,
                                        const Memory& memory) {
  std::vector<std::string> names;
  for (const GroupState& state : assessment.groups) {
    if (!policy.scale_down_enabled || !state.group.CanShrink() || !state.IsAtRest()) continue;
    for (const Instance& member : state.members) {
      if (member.can_be_deleted && !memory.removal_failed_at.contains(member.node->uid()))
        names.push_back(member.node->name());
    }
  }
  return names;
}

bool PodsAwaitRoom(const v1::PlanScaleUpResponse& plan, absl::Time now, Memory& memory) {
  std::optional<absl::Time>& since = memory.room_awaited_since;
  since = plan.pods_on_existing_nodes() > 0 ? since.value_or(now) : std::optional<absl::Time>();
  return !plan.increases().empty() || (since && now < *since + absl::Minutes(2));
}

bool NodesAreComingBack(const Assessment& assessment, absl::Time now, Memory& memory) {
  const bool any = std::ranges::any_of(
      assessment.groups, [](const GroupState& each) { return !each.abandoned.empty(); });
  std::optional<absl::Time>& since = memory.restoring_since;
  since = any ? since.value_or(now) : std::optional<absl::Time>();
  return since && now < *since + absl::Minutes(2);
}

Shrinkage DecideShrinkage(const Assessment& assessment, const v1::PlanScaleDownResponse& plan,
                          bool must_wait, const Policy& policy, absl::Time now, Memory& memory) {
  std::map<std::string, std::pair<const Group*, const Instance*>> members;
  for (const GroupState& state : assessment.groups) {
    for (const Instance& member : state.members)
      members[member.node->name()] = {&state.group, &member};
  }
  const std::set<std::string> cooling = GroupsCoolingDown(policy, now, memory);
  Shrinkage out{.is_cooling_down = !cooling.empty()};
  std::map<std::string, absl::Time> earlier = std::exchange(memory.unneeded_since, {});
  for (const v1::PlanScaleDownResponse::Node& removal : plan.removals()) {
    const auto member = members.find(removal.name());
    if (member == members.end()) continue;
    const auto [group, instance] = member->second;
    const NodeView& node = *instance->node;
    const absl::Time since = earlier.try_emplace(node.uid(), now).first->second;
    memory.unneeded_since[node.uid()] = since;
    ++out.unneeded[group->name()];
    if (cooling.contains(group->name()) || node.IsToBeDeleted()) continue;

    const bool is_ripe =
        since + (node.condition.ready ? group->unneeded_time.value_or(policy.unneeded_time)
                                      : group->unready_time.value_or(policy.unready_time)) <=
        now;
    if (is_ripe && !must_wait && HasRoomFor(out.due, removal.moves().empty(), policy)) {
      out.due.push_back({*group, *instance, removal.moves().empty()});
    } else if (std::ssize(out.to_mark) < policy.max_soft_taints &&
               !node.HasTaint(scaling::kDeletionCandidateTaint)) {
      out.to_mark.push_back(instance->node);
    }
  }
  FindMarksToClear(assessment, policy, memory, out);
  return out;
}

}  // namespace plimsoll::autoscaler

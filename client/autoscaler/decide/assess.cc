#include "client/autoscaler/decide/assess.h"

#include <utility>

#include "client/autoscaler/decide/new_nodes.h"
#include "estimator_core/base/errors.h"
#include "estimator_core/scaling/node_group.h"
#include "support/log.h"

namespace plimsoll::autoscaler {
namespace {

absl::Duration StartupTime(const Policy& policy) {
  return std::min(policy.max_node_startup_time, policy.max_node_provision_time);
}

void CountNode(const NodeView& node, const Policy& policy, absl::Time now, NodeCounts& counts) {
  if (node.condition.ready) {
    ++counts.ready;
  } else if (absl::FromUnixSeconds(node.condition.created) + StartupTime(policy) > now) {
    ++counts.starting;
  } else {
    ++counts.unready;
  }
}

bool AreTooMany(int32_t bad, int32_t all, const Policy& policy) {
  return bad > policy.ok_unready_count && bad > policy.max_unready_percentage / 100 * all;
}

// One that the estimator would refuse must not spoil the plan for the others.
bool MakeFitForPlans(Group& group, std::vector<std::string>& warnings) {
  scaling::NodeGroup unused;
  const absl::Status status = kube::ConvertNodeGroup(group.spec, unused);
  if (status.ok()) return true;
  group.spec.clear_node_template();
  group.spec.clear_resource_slices();
  const bool is_usable = kube::ConvertNodeGroup(group.spec, unused).ok();
  warnings.push_back(absl::StrCat(
      group.name(), is_usable ? " has no template: " : " is left alone: ", status.message()));
  return is_usable;
}

Policy PolicyFor(const Group& group, Policy policy) {
  policy.max_node_provision_time = group.provision_time.value_or(policy.max_node_provision_time);
  return policy;
}

class Assessor {
 public:
  Assessor(Group group, const Policy& policy, absl::Time now, GroupMemory& memory)
      : state_{std::move(group)},
        policy_(PolicyFor(state_.group, policy)),
        now_(now),
        memory_(memory) {}

  GroupState Assess(const std::set<std::string>& being_removed,
                    std::vector<std::string>& warnings) && {
    std::set<std::string> ids;
    for (const Instance& instance : state_.group.instances) ids.insert(instance.id);
    const auto is_gone = [&](const auto& each) { return !ids.contains(each.first); };
    std::erase_if(memory_.deleted_at, is_gone);
    std::erase_if(memory_.unregistered, is_gone);
    ForgetDeletions();
    AwaitSetUp(policy_, now_, state_.group);
    SortInstances(being_removed, warnings);
    AwaitTheRest();
    RememberAMember(state_.members, policy_.taints, now_, memory_, spec());
    Conclude();
    return std::move(state_);
  }

 private:
  v1::NodeGroup& spec() { return state_.group.spec; }
  bool IsOverdue(absl::Time since) const { return since + policy_.max_node_provision_time <= now_; }
  bool HasLongBeenTainted(const Instance& instance) const {
    return IsOverdue(instance.node->RemovalStartedAt().value_or(absl::InfinitePast()));
  }
  static std::string DeletionStepOf(const Instance& instance) {
    return instance.node ? instance.node->DeletionStep() : "";
  }

  // A deletion that its provider has accepted is never taken to have failed, since a stalled
  // provider would carry it out once the node was busy again.
  bool IsLeaving(const Instance& instance) const {
    if (instance.is_being_deleted || state_.group.shows_deletions) return instance.is_being_deleted;
    return DeletionStepOf(instance) == kDeletionAccepted ||
           memory_.deleted_at.contains(instance.id);
  }

  // An instance that is long still there, and has its place in the target size back, is not going.
  void ForgetDeletions() {
    const bool all_have_places =
        std::ranges::count(state_.group.instances, false, &Instance::is_being_deleted) <=
        spec().target_size();
    std::erase_if(memory_.deleted_at,
                  [&](const auto& each) { return all_have_places && IsOverdue(each.second); });
  }

  // Another autoscaler may have deleted an instance that its provider does not yet show as going.
  // The group then has a surplus, and any of its tainted nodes may be the one.
  bool TaintsMayBeOfDeletions(const std::set<std::string>& being_removed) {
    if (!state_.has_surplus || state_.group.shows_deletions ||
        std::ranges::none_of(state_.group.instances, [&](const Instance& each) {
          return !IsLeaving(each) && HasUnexplainedTaint(each, being_removed);
        })) {
      memory_.in_doubt_since.reset();
      return false;
    }
    memory_.in_doubt_since = memory_.in_doubt_since.value_or(now_);
    return !IsOverdue(*memory_.in_doubt_since);
  }

  static bool HasUnexplainedTaint(const Instance& instance,
                                  const std::set<std::string>& being_removed) {
    return instance.node && instance.node->IsToBeDeleted() &&
           !being_removed.contains(instance.node->name());
  }

  void SortInstances(const std::set<std::string>& being_removed,
                     std::vector<std::string>& warnings) {
    const Group& group = state_.group;
    staying_ = static_cast<int32_t>(std::ranges::count_if(
        group.instances, [&](const Instance& each) { return !IsLeaving(each); }));
    state_.has_surplus = staying_ > spec().target_size();
    const bool is_in_doubt = TaintsMayBeOfDeletions(being_removed);
    for (const Instance& instance : group.instances) {
      if (instance.is_marked) state_.to_spare.push_back(instance);
      if (!instance.is_being_deleted && !group.shows_deletions)
        WatchOverDeletion(instance, warnings);
      if (instance.node && !instance.node->IsToBeDeleted() && IsLeaving(instance) &&
          memory_.deleted_at.contains(instance.id))
        state_.latecomers.push_back(instance);
      Sort(instance, HasUnexplainedTaint(instance, being_removed), is_in_doubt);
    }
  }

  void WatchOverDeletion(const Instance& instance, std::vector<std::string>& warnings) {
    const std::string step = DeletionStepOf(instance);
    // Unless its node says so, only the surplus tells a later leader of it. An order would hide
    // that.
    awaits_deletion_ |= step == kDeletionAsked || (step.empty() && IsLeaving(instance)) ||
                        (!instance.node && state_.has_surplus);
    if (step.empty() || !HasLongBeenTainted(instance)) return;
    warnings.push_back(absl::StrCat(
        state_.group.name(), ": its provider has not deleted node ", instance.node->name(),
        "; if it never will, take off the taint ", scaling::kToBeDeletedTaint));
  }

  void Sort(const Instance& instance, bool is_tainted, bool is_in_doubt) {
    const bool is_asked = is_tainted && DeletionStepOf(instance) == kDeletionAsked;
    if (IsLeaving(instance) || (is_tainted && is_in_doubt) || (is_asked && state_.has_surplus)) {
      state_.counts.leaving += instance.node ? 1 : 0;
    } else if (is_asked) {
      ++state_.counts.leaving;
      state_.to_delete_again.push_back(instance);
    } else if (instance.node) {
      memory_.unregistered.erase(instance.id);
      CountNode(*instance.node, policy_, now_, state_.counts);
      state_.members.push_back(instance);
      if (is_tainted) state_.abandoned.push_back(instance);
    } else if (instance.is_left_alone) {
      ++left_alone_;
    } else {
      AwaitRegistration(instance);
    }
  }

  void AwaitRegistration(const Instance& instance) {
    Wait& wait = memory_.unregistered.try_emplace(instance.id, Wait{now_}).first->second;
    if (instance.failure.empty() && !IsOverdue(wait.since)) {
      ++state_.counts.unregistered;
      return;
    }
    ++state_.counts.overdue;
    if (instance.can_be_deleted) state_.to_delete.push_back(instance);
    Fail(wait, instance.failure.empty()
                   ? GrowthFailure{"timeout", Quoted(instance.id) + " did not register in time"}
                   : GrowthFailure{"cloudProviderError", instance.failure});
  }

  void AwaitTheRest() {
    const NodeCounts& counts = state_.counts;
    const auto held = static_cast<int32_t>(
        std::ranges::count(state_.group.instances, true, &Instance::holds_place));
    const int32_t free_places = std::max(0, spec().target_size() - staying_);
    blocked_ = std::min(held, free_places);
    state_.places_to_add = held - blocked_;
    state_.lacking = free_places - blocked_;
    if (!state_.group.shows_deletions)
      state_.surplus_to_add = std::max(0, staying_ - spec().target_size());
    const bool has_progressed = counts.ready > std::exchange(memory_.ready, counts.ready);
    if (state_.lacking + counts.unregistered + counts.starting == 0) {
      memory_.wait.reset();
    } else if (!memory_.wait || has_progressed) {
      memory_.wait = Wait{now_};
    } else if (IsOverdue(memory_.wait->since)) {
      state_.to_cancel = state_.lacking;
      Fail(*memory_.wait, {"timeout", "its new nodes were not ready in time"});
    }
    state_.is_growing = memory_.wait && !memory_.wait->has_failed;
  }

  void Fail(Wait& wait, GrowthFailure failure) {
    if (std::exchange(wait.has_failed, true)) return;
    memory_.backoff.Fail(std::move(failure), policy_, now_);
    state_.has_just_failed = true;
  }

  void Conclude() {
    const NodeCounts& counts = state_.counts;
    for (const Instance& member : state_.members) spec().add_node_names(member.node->name());
    spec().set_overdue_nodes(counts.overdue + state_.to_cancel + blocked_ + left_alone_ +
                             static_cast<int32_t>(state_.to_delete_again.size()));
    spec().set_startup_seconds(absl::ToDoubleSeconds(StartupTime(policy_)));

    const int32_t lost = counts.unready + counts.overdue;
    state_.is_healthy = !AreTooMany(lost, counts.ready + counts.starting + lost, policy_);
    if (memory_.backoff.Holds(now_)) state_.backoff = memory_.backoff.failure();
    if (!state_.group.frozen.empty()) {
      spec().set_held_back(state_.group.frozen);
    } else if (state_.backoff) {
      spec().set_held_back("it is backed off: " + Printable(state_.backoff->message));
    } else if (!state_.is_healthy) {
      spec().set_held_back("too many of its nodes are unready");
    } else if (awaits_deletion_) {
      spec().set_held_back("its provider has yet to show a deletion");
    }

    // A lower target must not cost an instance that works, or still may.
    const int32_t room = state_.group.CanShrink() && !state_.has_surplus
                             ? std::max(0, spec().target_size() - spec().min_size())
                             : 0;
    state_.to_cancel = std::min(state_.to_cancel, room);
    const int32_t deletions =
        state_.to_cancel == state_.lacking ? std::max(0, room - state_.to_cancel - blocked_) : 0;
    state_.to_delete.resize(std::min<size_t>(state_.to_delete.size(), deletions));
  }

  GroupState state_;
  const Policy policy_;
  const absl::Time now_;
  GroupMemory& memory_;
  // Counts of instances that are not leaving, of those among them that are left alone, and of the
  // places in the target size that wait for a deletion to end.
  int32_t staying_ = 0;
  int32_t left_alone_ = 0;
  int32_t blocked_ = 0;
  bool awaits_deletion_ = false;
};

void CountCluster(const Nodes& nodes, const Policy& policy, absl::Time now, Assessment& out) {
  NodeCounts& counts = out.counts;
  for (const NodePointer& node : nodes) {
    if (node->IsToBeDeleted()) {
      ++counts.leaving;
    } else {
      CountNode(*UnlessStarting(node, policy.taints), policy, now, counts);
    }
  }
  for (const GroupState& state : out.groups) {
    counts.unregistered += state.counts.unregistered;
    counts.overdue += state.counts.overdue;
  }
  if (AreTooMany(counts.unready, counts.Registered(), policy)) {
    out.halt = absl::StrCat(counts.unready, " of ", counts.Registered(), " nodes are unready");
  } else if (counts.ready == 0 && !policy.scale_up_from_zero) {
    out.halt = "no node is ready";
  }
}

void FindStrays(const Nodes& nodes, const Policy& policy, absl::Time now, Assessment& out) {
  std::set<std::string> in_groups;
  for (const GroupState& state : out.groups) {
    for (const Instance& instance : state.group.instances) {
      if (instance.node) in_groups.insert(instance.node->uid());
    }
  }
  for (const NodePointer& node : nodes) {
    const std::optional<absl::Time> since = node->RemovalStartedAt();
    if (since && *since + policy.max_node_provision_time <= now && node->condition.ready &&
        !in_groups.contains(node->uid()) && node->DeletionStep().empty())
      out.strays.push_back(node);
  }
}

}  // namespace

kube::NodeGroups Assessment::SpecsForGrowth() const {
  kube::NodeGroups specs;
  for (const GroupState& state : groups) {
    v1::NodeGroup& spec = *specs.Add() = state.group.spec;
    spec.set_target_size(
        std::max(spec.target_size(),
                 spec.node_names_size() + state.counts.unregistered + spec.overdue_nodes()) +
        state.places_to_add);
    spec.set_overdue_nodes(spec.overdue_nodes() + state.places_to_add);
  }
  return specs;
}

kube::NodeGroups Assessment::Specs() const {
  kube::NodeGroups specs;
  for (const GroupState& state : groups) *specs.Add() = state.group.spec;
  return specs;
}

Assessment Assess(std::vector<Group> groups, const Nodes& nodes,
                  const std::set<std::string>& being_removed, const Policy& policy, absl::Time now,
                  Memory& memory) {
  Assessment out;
  std::map<std::string, GroupMemory> earlier = std::exchange(memory.groups, {});
  for (Group& group : groups) {
    if (!MakeFitForPlans(group, out.warnings)) continue;
    GroupMemory& own = memory.groups[group.name()] = std::move(earlier[group.name()]);
    out.groups.push_back(
        Assessor(std::move(group), policy, now, own).Assess(being_removed, out.warnings));
  }
  std::erase_if(memory.removal_failed_at,
                [&](const auto& each) { return each.second + policy.unremovable_recheck <= now; });
  CountCluster(nodes, policy, now, out);
  FindStrays(nodes, policy, now, out);
  return out;
}

}  // namespace plimsoll::autoscaler

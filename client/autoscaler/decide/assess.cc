#include "client/autoscaler/decide/assess.h"

#include <google/protobuf/util/message_differencer.h>

#include <utility>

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
  const bool is_usable = kube::ConvertNodeGroup(group.spec, unused).ok();
  warnings.push_back(absl::StrCat(
      group.name(), is_usable ? " has no template: " : " is left alone: ", status.message()));
  return is_usable;
}

class Assessor {
 public:
  Assessor(Group group, const Policy& policy, absl::Time now, GroupMemory& memory)
      : state_{std::move(group)}, policy_(policy), now_(now), memory_(memory) {}

  GroupState Assess(const std::set<std::string>& being_removed) && {
    std::set<std::string> ids;
    for (const Instance& instance : state_.group.instances) ids.insert(instance.id);
    const auto is_gone = [&](const auto& each) { return !ids.contains(each.first); };
    std::erase_if(memory_.deleted_at, is_gone);
    std::erase_if(memory_.unregistered, is_gone);
    SortInstances(being_removed);
    AwaitTheRest();
    RememberAMember();
    Conclude();
    return std::move(state_);
  }

 private:
  v1::NodeGroup& spec() { return state_.group.spec; }
  bool IsOverdue(absl::Time since) const { return since + policy_.max_node_provision_time <= now_; }

  // A deletion that has had no effect for so long is taken to have failed.
  bool IsLeaving(const Instance& instance) const {
    const auto deleted = memory_.deleted_at.find(instance.id);
    return instance.is_being_deleted ||
           (deleted != memory_.deleted_at.end() && !IsOverdue(deleted->second));
  }

  // An earlier leader may have deleted an instance that its provider does not yet show as going.
  // The group then has a surplus, and any of its tainted nodes may be the one.
  bool TaintsMayBeOfDeletions(const std::set<std::string>& being_removed) {
    const std::vector<Instance>& instances = state_.group.instances;
    state_.has_surplus = std::ranges::count_if(instances, [&](const Instance& each) {
                           return !IsLeaving(each);
                         }) > spec().target_size();
    if (!state_.has_surplus || std::ranges::none_of(instances, [&](const Instance& each) {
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

  void SortInstances(const std::set<std::string>& being_removed) {
    const bool is_in_doubt = TaintsMayBeOfDeletions(being_removed);
    for (const Instance& instance : state_.group.instances) {
      const bool is_tainted = HasUnexplainedTaint(instance, being_removed);
      if (IsLeaving(instance) || (is_tainted && is_in_doubt)) {
        state_.counts.leaving += instance.node ? 1 : 0;
      } else if (instance.node) {
        memory_.unregistered.erase(instance.id);
        CountNode(*instance.node, policy_, now_, state_.counts);
        state_.members.push_back(instance);
        if (is_tainted) state_.abandoned.push_back(instance);
      } else {
        AwaitRegistration(instance);
      }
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
    const int32_t without_instance =
        std::max(0, spec().target_size() - static_cast<int32_t>(state_.members.size()) -
                        counts.unregistered - counts.overdue);
    const bool has_progressed = counts.ready > std::exchange(memory_.ready, counts.ready);
    if (without_instance + counts.unregistered + counts.starting == 0) {
      memory_.wait.reset();
    } else if (!memory_.wait || has_progressed) {
      memory_.wait = Wait{now_};
    } else if (IsOverdue(memory_.wait->since)) {
      state_.to_cancel = without_instance;
      Fail(*memory_.wait, {"timeout", "its new nodes were not ready in time"});
    }
    state_.is_growing = memory_.wait && !memory_.wait->has_failed;
  }

  void Fail(Wait& wait, GrowthFailure failure) {
    if (std::exchange(wait.has_failed, true)) return;
    memory_.backoff.Fail(std::move(failure), policy_, now_);
    state_.has_just_failed = true;
  }

  void RememberAMember() {
    using google::protobuf::util::MessageDifferencer;
    // A file's template is meant to be used as it is.
    if (spec().has_node_selector()) return;
    if (spec().has_node_template()) memory_.last_template = spec().node_template();
    if (memory_.last_template) *spec().mutable_node_template() = *memory_.last_template;
    const auto settled = std::ranges::find_if(state_.members, [&](const Instance& each) {
      const NodeCondition& condition = each.node->condition;
      return condition.ready && !each.node->IsToBeDeleted() &&
             absl::FromUnixSeconds(condition.ready_since) + scaling::kSettleTime <= now_;
    });
    // Providers give each template a new name.
    k8s::Node given = spec().node_template();
    given.mutable_metadata()->clear_name();
    given.mutable_metadata()->mutable_labels()->erase("kubernetes.io/hostname");
    if (settled != state_.members.end()) {
      memory_.last_member = settled->node->object;
      memory_.template_then = std::move(given);
    } else if (memory_.last_member && MessageDifferencer::Equals(given, memory_.template_then)) {
      *spec().mutable_node_template() = *memory_.last_member;
    }
    spec().set_template_is_fallback(true);
  }

  void Conclude() {
    const NodeCounts& counts = state_.counts;
    for (const Instance& member : state_.members) spec().add_node_names(member.node->name());
    spec().set_overdue_nodes(counts.overdue + state_.to_cancel);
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
    }

    // A lower target must not cost an instance that works, or still may.
    const int32_t floor = std::max(
        spec().min_size(), static_cast<int32_t>(state_.members.size()) + counts.unregistered);
    const int32_t room = state_.group.CanShrink() ? std::max(0, spec().target_size() - floor) : 0;
    state_.to_cancel = std::min(state_.to_cancel, room);
    state_.to_delete.resize(std::min<size_t>(state_.to_delete.size(), room - state_.to_cancel));
  }

  GroupState state_;
  const Policy& policy_;
  const absl::Time now_;
  GroupMemory& memory_;
};

void CountCluster(const Nodes& nodes, const Policy& policy, absl::Time now, Assessment& out) {
  NodeCounts& counts = out.counts;
  for (const NodePointer& node : nodes) {
    if (node->IsToBeDeleted()) {
      ++counts.leaving;
    } else {
      CountNode(*node, policy, now, counts);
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
  std::set<NodePointer> in_groups;
  for (const GroupState& state : out.groups) {
    for (const Instance& instance : state.group.instances) in_groups.insert(instance.node);
  }
  for (const NodePointer& node : nodes) {
    const std::optional<absl::Time> since = node->RemovalStartedAt();
    if (since && *since + policy.max_node_provision_time <= now && node->condition.ready &&
        !in_groups.contains(node))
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
                 spec.node_names_size() + state.counts.unregistered + state.counts.overdue));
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
    out.groups.push_back(Assessor(std::move(group), policy, now, own).Assess(being_removed));
  }
  std::erase_if(memory.removal_failed_at,
                [&](const auto& each) { return each.second + policy.unremovable_recheck <= now; });
  CountCluster(nodes, policy, now, out);
  FindStrays(nodes, policy, now, out);
  return out;
}

}  // namespace plimsoll::autoscaler

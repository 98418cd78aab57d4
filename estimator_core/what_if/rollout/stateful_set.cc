// The StatefulSet controller. The simulation itself makes a new pod wait for the lower ordinals.

#include <map>

#include "estimator_core/what_if/rollout/workload_controller.h"

namespace plimsoll::internal {
namespace {

class StatefulSetController final : public WorkloadController {
 public:
  StatefulSetController(Simulation& simulation, const Update& update,
                        const std::vector<ReplicaId>& pods)
      : WorkloadController(simulation, update, pods),
        first_(update.release->first_ordinal),
        end_(first_ + update.replicas) {
    const UpdateStrategy& strategy = update.release->strategy;
    const int64_t partition = first_ + strategy.partition;
    std::map<int64_t, ReplicaId> by_ordinal;
    for (const ReplicaId id : pods) by_ordinal[simulation_[id].ordinal] = id;
    std::optional<size_t> old_group;
    for (const auto& [ordinal, id] : by_ordinal) {
      if (!simulation_[id].is_updated) old_group = simulation_[id].group;
      if (ordinal < first_ || ordinal >= end_) {
        condemned_.push_back(id);
      } else if (!simulation_[id].is_updated && ordinal >= partition &&
                 strategy.type == UpdateStrategy::Type::kRollingUpdate) {
        outdated_.push_back(id);
      }
    }
    for (int64_t ordinal = first_; ordinal < end_; ++ordinal) {
      if (by_ordinal.contains(ordinal)) continue;
      // Below the partition it gets the old template. An old pod can stand for that only if it has
      // no claims of its own.
      if (ordinal < partition && old_group &&
          simulation_.trial().group(*old_group).unshared_claims.empty()) {
        Create({.group = *old_group, .ordinal = static_cast<int32_t>(ordinal)});
      } else {
        CreateUpdated(ordinal);
      }
    }
  }

  std::vector<size_t> GroupsToCome() const override {
    std::vector<size_t> groups;
    groups.reserve(outdated_.size());
    for (const ReplicaId id : outdated_)
      groups.push_back(update_.GroupFor(simulation_[id].ordinal));
    return groups;
  }
  bool HasAskedForAll() const override { return condemned_.empty() && outdated_.empty(); }

  size_t OptionsOnceStarted() override {
    if (HasAskedForAll()) return 0;
    const Simulation::Ordinals& unready = simulation_.UnreadyOf(update_.workload);
    const auto is_ready_from = [&](int64_t ordinal) {
      return unready.lower_bound(ordinal) == unready.lower_bound(end_);
    };
    if (!update_.release->is_parallel) return is_ready_from(first_) ? 1 : 0;
    return !condemned_.empty() || is_ready_from(int64_t{simulation_[outdated_.back()].ordinal} + 1)
               ? 1
               : 0;
  }

  // From the highest ordinal down. The old pod is gone before the new one is tried.
  void Act(size_t /*option*/) override {
    const bool is_update = condemned_.empty();
    std::vector<ReplicaId>& pods = is_update ? outdated_ : condemned_;
    const ReplicaId id = pods.back();
    pods.pop_back();
    simulation_.Delete(id);
    if (is_update) CreateUpdated(simulation_[id].ordinal);
  }

 private:
  void CreateUpdated(int64_t ordinal) {
    Create({.group = update_.GroupFor(ordinal),
            .ordinal = static_cast<int32_t>(ordinal),
            .is_updated = true});
  }

  // The ordinals that it is to have.
  const int64_t first_;
  const int64_t end_;
  // In order of ordinal: the pods that are to go for good, and those that are to be replaced.
  std::vector<ReplicaId> condemned_;
  std::vector<ReplicaId> outdated_;
};

}  // namespace

WorkloadController& AddStatefulSetController(Simulation& simulation, const Update& update,
                                             const std::vector<ReplicaId>& pods) {
  return simulation.AddController<StatefulSetController>(simulation, update, pods);
}

}  // namespace plimsoll::internal

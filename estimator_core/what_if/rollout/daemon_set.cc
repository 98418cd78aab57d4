// The DaemonSet controller.

#include <algorithm>
#include <map>

#include "estimator_core/what_if/rollout/workload_controller.h"

namespace plimsoll::internal {
namespace {

class DaemonSetController final : public WorkloadController {
 public:
  DaemonSetController(Simulation& simulation, const Update& update,
                      const std::vector<ReplicaId>& pods)
      : WorkloadController(simulation, update, pods) {
    const bool rolls = update.release->strategy.type == UpdateStrategy::Type::kRollingUpdate;
    std::map<Slot, ReplicaId> served;
    for (const ReplicaId id : pods) {
      const Replica& replica = simulation_[id];
      // A snapshot does not say which node a pending one is for, so it is made anew. An old pod
      // that is not ready is replaced at once, since that takes nothing away.
      const bool stays = replica.state == Replica::State::kBound &&
                         (replica.is_ready || replica.is_updated || !rolls) &&
                         std::ranges::binary_search(update.nodes, replica.slot) &&
                         served.try_emplace(replica.slot, id).second;
      if (!stays) simulation_.Delete(id);
    }
    for (const Slot slot : update.nodes) {
      const auto old = served.find(slot);
      if (old == served.end()) {
        CreateOn(slot);
      } else if (simulation_[old->second].is_updated) {
        ++updated_;
      } else if (rolls) {
        outdated_.push_back(old->second);
      }
    }
    std::ranges::reverse(outdated_);
  }

  std::vector<size_t> GroupsToCome() const override {
    std::vector<size_t> groups(outdated_.size(), update_.group);
    return groups;
  }
  std::vector<ReplicaId> MakingWay() const override {
    return update_.surge == 0 ? outdated_ : std::vector<ReplicaId>();
  }
  bool HasAskedForAll() const override { return outdated_.empty() && surged_.empty(); }

  size_t OptionsOnceStarted() override {
    if (Relieved() != surged_.end()) return 1;
    const bool may_go_on = update_.surge > 0
                               ? std::ssize(surged_) < update_.surge
                               : updated_ - tally_.ready_and_updated < update_.unavailable;
    return may_go_on ? outdated_.size() : 0;
  }

  void Act(size_t option) override {
    if (const auto pair = Relieved(); pair != surged_.end()) {
      simulation_.Delete(pair->old_pod);
      surged_.erase(pair);
      return;
    }
    const auto next = outdated_.end() - 1 - static_cast<ptrdiff_t>(option);
    const ReplicaId old_pod = *next;
    outdated_.erase(next);
    if (update_.surge == 0) simulation_.Delete(old_pod);
    const ReplicaId new_pod = CreateOn(simulation_[old_pod].slot);
    if (update_.surge > 0) surged_.push_back({old_pod, new_pod});
  }

 private:
  // Two pods on one node.
  struct Surge {
    ReplicaId old_pod;
    ReplicaId new_pod;
  };

  ReplicaId CreateOn(Slot slot) {
    ++updated_;
    return Create({.group = update_.group, .only_node = slot, .is_updated = true});
  }

  // One whose new pod is ready.
  std::vector<Surge>::iterator Relieved() {
    return std::ranges::find_if(
        surged_, [&](const Surge& each) { return simulation_[each.new_pod].is_ready; });
  }

  // The next is the last.
  std::vector<ReplicaId> outdated_;
  std::vector<Surge> surged_;
  // Replicas with the release's template, ready or not.
  int64_t updated_ = 0;
};

}  // namespace

WorkloadController& AddDaemonSetController(Simulation& simulation, const Update& update,
                                           const std::vector<ReplicaId>& pods) {
  return simulation.AddController<DaemonSetController>(simulation, update, pods);
}

}  // namespace plimsoll::internal

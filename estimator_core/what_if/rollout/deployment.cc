// The Deployment controller and those of its ReplicaSets, as one.

#include <algorithm>
#include <tuple>

#include "estimator_core/what_if/rollout/workload_controller.h"

namespace plimsoll::internal {
namespace {

class DeploymentController final : public WorkloadController {
 public:
  DeploymentController(Simulation& simulation, const Update& update,
                       const std::vector<ReplicaId>& pods)
      : WorkloadController(simulation, update, pods), type_(update.release->strategy.type) {
    for (const ReplicaId id : InOrderOfDeletion(pods))
      (simulation_[id].is_updated || type_ == UpdateStrategy::Type::kOnDelete ? kept_ : old_)
          .push_back(id);
    // If the replicas go up along with the template, the old ReplicaSet is scaled up first.
    if (type_ == UpdateStrategy::Type::kRecreate || old_.empty() || !kept_.empty()) return;
    const size_t group = simulation_[old_.front()].group;
    for (int64_t pods_before = update.replicas_before; pods_before < update.replicas; ++pods_before)
      old_.push_back(Create({.group = group}));
  }

  std::vector<size_t> GroupsToCome() const override {
    std::vector<size_t> groups(std::max<int64_t>(Missing(), 0), update_.group);
    return groups;
  }
  std::vector<ReplicaId> MakingWay() const override {
    return type_ == UpdateStrategy::Type::kRecreate ? old_ : std::vector<ReplicaId>();
  }
  bool HasAskedForAll() const override { return has_ended_ || (old_.empty() && Missing() == 0); }

  size_t OptionsOnceStarted() override {
    switch (NextStep()) {
      case Step::kNone:
        return 0;
      case Step::kDeleteSurplus:
        return DeletionOptions(kept_);
      case Step::kDeleteOld:
        return DeletionOptions(old_);
      default:
        return 1;
    }
  }

  void Act(size_t option) override {
    const Step step = NextStep();
    if (step == Step::kCreate) {
      kept_.push_back(Create({.group = update_.group, .is_updated = true}));
    } else if (step == Step::kDeleteSurplus || step == Step::kDeleteOld) {
      DeleteOne(step == Step::kDeleteOld ? old_ : kept_, option);
    } else {
      has_ended_ = step == Step::kEnd;
      for (const ReplicaId id : std::exchange(has_ended_ ? kept_ : old_, {}))
        simulation_.Delete(id);
    }
  }

 private:
  enum class Step : uint8_t { kNone, kCreate, kDeleteSurplus, kDeleteOld, kDeleteAllOld, kEnd };

  int64_t Missing() const { return update_.replicas - std::ssize(kept_); }

  Step NextStep() const {
    if (has_ended_) return Step::kNone;
    if (type_ == UpdateStrategy::Type::kRecreate && !old_.empty()) return Step::kDeleteAllOld;
    if (Missing() < 0) return Step::kDeleteSurplus;
    if (type_ == UpdateStrategy::Type::kSideBySide) {
      if (Missing() > 0) return Step::kCreate;
      return !old_.empty() && tally_.ready_and_updated >= update_.replicas ? Step::kDeleteAllOld
                                                                           : Step::kNone;
    }
    if (Missing() > 0 && std::ssize(old_) - Missing() < update_.surge) return Step::kCreate;
    // An old pod may go if enough would serve once all the other old ones were ready.
    if (!old_.empty() &&
        std::ssize(old_) + tally_.ready_and_updated > update_.replicas - update_.unavailable)
      return Step::kDeleteOld;
    return update_.release->is_hook && tally_.ready == update_.replicas ? Step::kEnd : Step::kNone;
  }

  // The first to go is the last: those on the workload's most crowded nodes, and then the newest.
  std::vector<ReplicaId> InOrderOfDeletion(std::vector<ReplicaId> pods) const {
    const auto created = [&](ReplicaId id) { return simulation_[id].original->times.created; };
    std::ranges::sort(pods, {}, [&](ReplicaId id) { return std::tuple(created(id), id); });
    absl::flat_hash_map<Slot, int> on_node;
    absl::flat_hash_map<ReplicaId, int> crowding;
    for (const ReplicaId id : pods) crowding[id] = ++on_node[simulation_[id].slot];
    std::ranges::sort(pods, {},
                      [&](ReplicaId id) { return std::tuple(crowding[id], created(id), id); });
    return pods;
  }

  // A pod with no node goes before one that is not ready, and that before one that is.
  int HealthOf(ReplicaId id) const {
    return static_cast<int>(simulation_[id].state) + (simulation_[id].is_ready ? 1 : 0);
  }

  int WorstHealthIn(const std::vector<ReplicaId>& pods) const {
    // Most of the time all of them are ready, which the tally shows without a look at each.
    if (&pods == &old_ && tally_.ready - tally_.ready_and_updated == std::ssize(old_))
      return kHealthy;
    int worst = kHealthy;
    for (const ReplicaId id : pods) worst = std::min(worst, HealthOf(id));
    return worst;
  }

  // Deletion costs and the times of readiness are not known, so any of the least healthy may be
  // next.
  size_t DeletionOptions(const std::vector<ReplicaId>& pods) const {
    const int worst = WorstHealthIn(pods);
    return worst == kHealthy
               ? pods.size()
               : std::ranges::count_if(pods, [&](ReplicaId id) { return HealthOf(id) == worst; });
  }

  void DeleteOne(std::vector<ReplicaId>& pods, size_t option) {
    const int worst = WorstHealthIn(pods);
    for (size_t i = pods.size(); i > 0; --i) {
      if (HealthOf(pods[i - 1]) != worst) continue;
      if (option-- > 0) continue;
      simulation_.Delete(pods[i - 1]);
      pods.erase(pods.begin() + static_cast<ptrdiff_t>(i - 1));
      return;
    }
  }

  static constexpr int kHealthy = static_cast<int>(Replica::State::kBound) + 1;

  const UpdateStrategy::Type type_;
  // Those that are to be replaced, and the others.
  std::vector<ReplicaId> old_;
  std::vector<ReplicaId> kept_;
  bool has_ended_ = false;
};

}  // namespace

WorkloadController& AddDeploymentController(Simulation& simulation, const Update& update,
                                            const std::vector<ReplicaId>& pods) {
  return simulation.AddController<DeploymentController>(simulation, update, pods);
}

}  // namespace plimsoll::internal

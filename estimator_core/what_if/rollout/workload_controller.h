// The controllers of Kubernetes' workloads, as far as a rollout shows them.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "estimator_core/simulation/simulation.h"
#include "estimator_core/what_if/rollout/update.h"

namespace plimsoll::internal {

class WorkloadController : public Controller {
 public:
  // Adds the controller for the update's kind to the simulation. `pods` are the replicas of the
  // workload's present pods. `update` must outlive the simulation.
  static WorkloadController& AddTo(Simulation& simulation, const Update& update,
                                   const std::vector<ReplicaId>& pods);

  const Update& update() const { return update_; }
  const Tally& tally() const { return tally_; }
  // All that it has or has had.
  const std::vector<ReplicaId>& replicas() const { return replicas_; }
  // The replica group of each pod that it has yet to ask for. Call it before the first step.
  virtual std::vector<size_t> GroupsToCome() const = 0;
  // The pods that it deletes before their successors need to fit. Call it before the first step.
  virtual std::vector<ReplicaId> MakingWay() const { return {}; }
  // It has nothing left to create or delete.
  virtual bool HasAskedForAll() const = 0;

  // It takes no step until all of these have completed.
  void StartAfter(std::vector<WorkloadController*> others) { awaited_ = std::move(others); }
  // One of those that had not when it last looked, or null.
  const WorkloadController* Awaited() const { return awaited_.empty() ? nullptr : awaited_.back(); }
  size_t Options() final {
    while (!awaited_.empty() && awaited_.back()->HasCompleted()) awaited_.pop_back();
    return awaited_.empty() ? OptionsOnceStarted() : 0;
  }

 protected:
  WorkloadController(Simulation& simulation, const Update& update,
                     const std::vector<ReplicaId>& pods);

  virtual size_t OptionsOnceStarted() = 0;
  // Asks for the replica as one of this workload's.
  ReplicaId Create(Replica replica);

  Simulation& simulation_;
  const Update& update_;
  Tally tally_;
  std::vector<ReplicaId> replicas_;

 private:
  bool HasCompleted() {
    return awaited_.empty() && HasAskedForAll() && OptionsOnceStarted() == 0 &&
           std::ranges::none_of(replicas_, [&](ReplicaId id) { return simulation_[id].waits(); });
  }

  std::vector<WorkloadController*> awaited_;
};

// One for each family of kinds. The first also serves ReplicaSets, Jobs and single pods.
WorkloadController& AddDeploymentController(Simulation& simulation, const Update& update,
                                            const std::vector<ReplicaId>& pods);
WorkloadController& AddStatefulSetController(Simulation& simulation, const Update& update,
                                             const std::vector<ReplicaId>& pods);
WorkloadController& AddDaemonSetController(Simulation& simulation, const Update& update,
                                           const std::vector<ReplicaId>& pods);

inline WorkloadController& WorkloadController::AddTo(Simulation& simulation, const Update& update,
                                                     const std::vector<ReplicaId>& pods) {
  if (update.release->kind == Kind::kStatefulSet)
    return AddStatefulSetController(simulation, update, pods);
  if (update.release->kind == Kind::kDaemonSet)
    return AddDaemonSetController(simulation, update, pods);
  return AddDeploymentController(simulation, update, pods);
}

inline WorkloadController::WorkloadController(Simulation& simulation, const Update& update,
                                              const std::vector<ReplicaId>& pods)
    : simulation_(simulation), update_(update), replicas_(pods) {
  for (const ReplicaId id : pods)
    simulation.Follow(id, tally_, update.IsUpToDate(*simulation[id].original));
}

inline ReplicaId WorkloadController::Create(Replica replica) {
  replica.workload = update_.workload;
  replica.tally = &tally_;
  return replicas_.emplace_back(simulation_.Want(replica));
}

}  // namespace plimsoll::internal

// What happens to the pods of nodes that are lost.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "estimator_core/search/prospects.h"
#include "estimator_core/simulation/simulation.h"

namespace plimsoll::internal {

enum class HowLost : uint8_t {
  // The nodes stop answering. They stay, with a taint, and their pods stay terminating.
  kUnreachable,
  // The nodes and their pods are deleted.
  kRemoved,
  // The nodes are cordoned, and their pods evicted as their budgets allow.
  kDrained,
};

// One loss in one simulation, whose population must have all the pods of the lost nodes. Making it
// takes the nodes away, and adds the controllers that delete their pods.
class Loss {
 public:
  // The simulation must outlive this.
  Loss(Simulation& simulation, absl::Span<const Slot> nodes, HowLost how);

  // True if it can be shown that every course ends alike, quotas apart. Call it before playing.
  bool HasOneOutcome(ShouldStop should_stop);

  // The pods of the lost nodes, apart from those that belong to their node or were terminating.
  const std::vector<ReplicaId>& displaced() const { return displaced_; }
  // What the outcome rests on, beyond what kube-scheduler and the controllers do.
  const std::set<std::string>& not_modelled() const { return not_modelled_; }

  // These are for a finished simulation. A stranded replica served before, and does not now.
  static bool IsStranded(const Replica& replica);
  // A drain cannot evict it.
  bool IsBlocked(const Replica& replica) const;
  Reason WhyBlocked(const Replica& replica) const;

 private:
  // A pod that is to be deleted, and that is replaced unless it has a fate.
  struct Deletion {
    ReplicaId id;
    const Reason* fate = nullptr;
  };
  class Deleter;

  void Displace(Slot slot);
  const Reason* FateOfJob(const Replica& replica) const;
  const Reason* FateOfVolumes(const Replica& replica);
  void MakeUnreachable(absl::Span<const Slot> nodes);
  void Drain();
  void DeleteOrDefer(const Deletion& deletion, std::vector<Deletion>& deferred);
  void NoteIfTolerated(const Taint& taint);
  bool TakesTurns(const Replica& replica) const;
  using ClassFates = absl::flat_hash_map<ClassId, Prospects::Fate>;
  std::vector<ReplicaId> Foresee(Prospects::Premises& premises);
  std::vector<Wanted> ThoseThatMayFit(const std::vector<ReplicaId>& coming, ClassFates& fates);

  Simulation& simulation_;
  Population& population_;
  const HowLost how_;
  std::vector<ReplicaId> displaced_;
  // By workload, how many of those it has.
  absl::flat_hash_map<size_t, int64_t> displaced_of_;
  // Pods that are yet to be deleted: with nothing to wait for, and under a budget that allows some.
  std::vector<Deletion> soon_;
  std::vector<Deletion> budgeted_;
  // The budgets that must refill before all their pods can go.
  absl::flat_hash_set<uint32_t> in_turns_;
  std::set<std::string> not_modelled_;
};

}  // namespace plimsoll::internal

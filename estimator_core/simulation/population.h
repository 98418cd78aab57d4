#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/node_hash_map.h"
#include "estimator_core/rules/admission/device_claims.h"
#include "estimator_core/rules/admission/replacements.h"
#include "estimator_core/search/node_scorer.h"
#include "estimator_core/simulation/budget_ledger.h"
#include "estimator_core/simulation/owners.h"
#include "estimator_core/simulation/quota_ledger.h"

namespace plimsoll::internal {

// The pods that a what-if question may move, on a trial that is made for them. It is what stays the
// same from one Simulation to the next. Its cost follows the pods that it takes in, so a question
// takes in the possible victims of preemption only once they are missed.
class Population {
 public:
  struct Options {
    Trial::Options trial;
    // Which bound and which unschedulable pods to take in. Null for none.
    std::function<bool(const StoredPod&, Slot)> takes_bound;
    std::function<bool(const StuckPod&)> takes_pending;
    // All bound pods below this priority are taken in too.
    int32_t victims_below = INT32_MIN;
    // If set, it changes the pods that are made or scheduled for this one workload.
    std::function<void(StoredSpec&)> edit;
    size_t edited_workload = 0;
  };
  struct BoundPod {
    const StoredPod* pod;
    uint32_t group;
    Slot slot;
    int32_t priority;
    uint32_t started;
  };
  struct PendingPod {
    const StuckPod* pod;
    size_t group;
    // Its number in Owners, and for a StatefulSet's pod its ordinal.
    size_t workload;
    std::optional<int64_t> ordinal;
    // If set, the pod goes there as long as that node takes it, which spares a search.
    std::optional<Slot> usual_node;
  };

  // `list` has the pods that do not exist yet, which keep their groups. The references must outlive
  // this. After `should_stop` it is of no use.
  Population(const Snapshot& snapshot, Owners& owners, PodList list, Options options,
             ShouldStop should_stop);

  const Snapshot& snapshot() const { return snapshot_; }
  Trial& trial() { return trial_; }
  Owners& owners() { return owners_; }
  NodeScorer& scorer() { return scorer_; }
  QuotaLedger& quotas() { return quotas_; }
  BudgetLedger& budgets() { return budgets_; }
  // For Prospects.
  const std::vector<double>& weights() const { return weights_; }

  // By PodId.
  const std::vector<BoundPod>& bound() const { return bound_; }
  // The ids of the node's bound pods, from the first up to the second.
  std::pair<PodId, PodId> PodsOn(Slot slot) const { return {first_on_[slot], first_on_[slot + 1]}; }
  // The longest stuck first.
  const std::vector<PendingPod>& pending() const { return pending_; }
  void SetUsualNode(size_t pending, Slot slot) { pending_[pending].usual_node = slot; }
  // The ordinals of the workload's bound pods that are not ready, whether or not they are taken in.
  const std::vector<int64_t>& UnreadyOrdinalsOf(size_t workload) {
    return unready_ordinals_[workload];
  }

  // Says that no node has the room for a pod of the class before a simulation starts, which spares
  // each of them a search.
  void NoteLackOfRoom(ClassId id) { lacks_room_[id] = true; }
  bool LacksRoom(ClassId id) const { return lacks_room_[id]; }

  // The group of the pod that a controller makes in place of one of this group.
  size_t SuccessorOf(size_t group) const {
    const auto other = successors_.find(group);
    return other == successors_.end() ? group : other->second;
  }
  // Why it gets no such pod, or null.
  const Reason* WhyNoSuccessor(size_t group) const {
    const auto refusal = refusals_.find(group);
    return refusal == refusals_.end() ? nullptr : refusal->second;
  }
  const QuotaLedger::Charges& ChargesOf(size_t group);
  // Requires: a group of pods that exist.
  const BudgetLedger::Numbers& BudgetsOf(size_t group);

  // Says that pods below this priority might have been preempted.
  void NoteVictimsWanted(int32_t below) { victims_below_ = std::max(victims_below_, below); }
  int32_t victims_taken_below() const { return victims_taken_below_; }
  // If set, the answers so far are wrong, and a population with this `victims_below` is needed.
  std::optional<int32_t> MissedVictims() const {
    return victims_below_ > victims_taken_below_ ? std::optional(victims_below_) : std::nullopt;
  }

 private:
  SortedPods TakeIn(PodList list, Options& options);
  // The pod itself, unless `options` changes it.
  const StoredPod& Edited(const StoredPod* pod, const Options& options);
  size_t AddBound(const StoredPod& pod, PodList& list, const Options& options);

  const Snapshot& snapshot_;
  Owners& owners_;
  const int32_t victims_taken_below_;
  int32_t victims_below_;
  std::vector<BoundPod> bound_;
  // By slot, and one more.
  std::vector<PodId> first_on_;
  std::vector<PendingPod> pending_;
  absl::flat_hash_map<size_t, std::vector<int64_t>> unready_ordinals_;
  absl::flat_hash_map<const StoredSpec*, std::shared_ptr<StoredSpec>> edited_specs_;
  std::deque<StoredPod> edited_pods_;
  Replacements replacements_;
  // By group, for the few that have any.
  absl::flat_hash_map<size_t, size_t> successors_;
  absl::flat_hash_map<size_t, const Reason*> refusals_;
  // How many there are so far.
  size_t groups_ = 0;

  Trial trial_;
  NodeScorer scorer_;
  std::vector<double> weights_;
  QuotaLedger quotas_;
  BudgetLedger budgets_;
  // These are worked out as they are needed. Charges are by spec and namespace.
  absl::node_hash_map<std::pair<const void*, absl::string_view>, QuotaLedger::Charges> charges_;
  std::vector<const QuotaLedger::Charges*> charges_of_;
  std::vector<std::optional<BudgetLedger::Numbers>> budgets_of_;
  std::vector<bool> lacks_room_;
};

// An unschedulable pod that would take room if some came free, and for which none is held yet.
inline bool CompetesForRoom(const Snapshot& snapshot, const StuckPod& pod) {
  return pod.spec->role == StoredSpec::Role::kOrdinary &&
         UnplannableIn(snapshot, *pod.spec).empty() && !snapshot.HasPlaceFor(pod);
}

// Calls ask(population) with more possible victims each time, until it has missed none. `make` is
// given the `victims_below` to use.
template <typename Make, typename Ask>
auto WithEnoughVictims(Make make, Ask ask) {
  for (int32_t below = INT32_MIN;;) {
    Population population = make(below);
    auto answer = ask(population);
    const std::optional<int32_t> missed = population.MissedVictims();
    if (!missed) return answer;
    below = *missed;
  }
}

}  // namespace plimsoll::internal

#pragma once

#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "estimator_core/simulation/population.h"

namespace plimsoll::internal {

// Chooses a node and its victims for a pod that fits nowhere, as kube-scheduler's DefaultPreemption
// does. It changes nothing.
class Preemptor {
 public:
  // The lower, the better.
  struct Rank {
    int64_t budget_violations = 0;
    int32_t top_priority = 0;
    int64_t sum_of_priorities = 0;
    size_t victims = 0;
    // Minus the start of the oldest victim of that top priority.
    int64_t age = 0;

    auto operator<=>(const Rank&) const = default;
  };
  struct Proposal {
    Slot slot = 0;
    std::vector<PodId> victims;
    Rank rank;
  };

  explicit Preemptor(Population& population) : population_(population) {}

  // Makes a pod that has just been bound a possible victim.
  void NoteBound(PodId pod, size_t group, Slot slot);

  // False if the pod cannot preempt on that node.
  bool OnNode(ClassId id, Slot slot, Proposal& proposal);
  std::optional<Proposal> Best(ClassId id);
  // All that kube-scheduler might choose. Unset if pods that it cannot tell apart could be victims
  // in each other's place.
  std::optional<std::vector<Proposal>> AllLikely(ClassId id, std::optional<Slot> only_node);

  // Whether the class may have victims at all. It notes those that the population lacks.
  bool MayPreempt(ClassId id);

 private:
  struct Candidate {
    PodId pod;
    uint32_t group;
    int32_t priority;
    uint32_t started;
    bool violates_budget = false;
  };
  // On a large cluster kube-scheduler compares only some of the nodes. So does this: it goes round
  // them, and keeps those that it has not chosen yet.
  struct Shortlist {
    std::vector<Slot> nodes;
    size_t next = 0;
    // The best on top. A rank may be out of date.
    std::vector<std::pair<Rank, Slot>> heap;
    NodeSet listed{0};
  };

  void ListCandidates(int32_t below, Slot slot);
  void MarkViolations();
  // Looks at up to `nodes` more of them, until `wanted` are listed.
  void Extend(ClassId id, size_t nodes, size_t wanted, Shortlist& list);
  bool HasTie(const Proposal& proposal) const;

  Population& population_;
  // Most simulations preempt nothing, so these pods are sorted by node only once one looks for
  // victims.
  std::vector<std::pair<Slot, Candidate>> unsorted_;
  absl::flat_hash_map<Slot, std::vector<Candidate>> newly_bound_;
  int32_t lowest_newly_bound_ = INT32_MAX;
  absl::flat_hash_map<ClassId, Shortlist> shortlists_;
  // Of the last node that was looked at.
  std::vector<Candidate> candidates_;
  std::vector<PodId> order_;
};

}  // namespace plimsoll::internal

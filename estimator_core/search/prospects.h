#pragma once

#include <optional>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "estimator_core/trial/trial.h"

namespace plimsoll::internal {

// Whether the class may preempt, and the snapshot has any pod of a lower priority.
bool MayHaveVictims(const Trial& trial, ClassId id);

// Tells what becomes of pods that are about to be scheduled, whatever their order and whichever
// nodes kube-scheduler gives them. It proves that by bounds, and says kOpen where it cannot.
//
// To keep a pod off a node, the other pods must use up one of the node's resources. If all of them
// together are too small to do that to every node, the pod fits.
class Prospects {
 public:
  enum class Fate : uint8_t { kAllFit, kNoneFits, kOpen };

  // Pods that may go to any node. A class may be named more than once.
  struct Cohort {
    // Those that are to be scheduled.
    std::vector<Wanted> coming;
    // Those that the trial has evicted, though they may still be there.
    std::vector<Wanted> lingering;
    // How many of both can have a node at one time.
    int64_t most = INT64_MAX;
    // With this many on nodes, their controller goes on, so that no more need fit.
    int64_t enough = INT64_MAX;
  };
  struct Premises {
    std::vector<Cohort> cohorts;
    // Classes that have at most one pod for each node, as a DaemonSet's.
    std::vector<Wanted> one_a_node;
    // The replica groups of pods that may be evicted meanwhile, other than by preemption.
    std::vector<size_t> leaving;
    // Some of those are on open nodes.
    bool frees_room = false;
  };

  // By column: one over what is free on all nodes. Any positive weights give true answers, but
  // these decide more of them.
  static std::vector<double> WeightsFor(const Trial& trial);

  // The references must outlive this.
  Prospects(Trial& trial, const std::vector<double>& weights, Premises premises);

  // For a class that is coming in the cohort at that position.
  Fate Of(ClassId id, size_t cohort);
  // For the pod that a class of `one_a_node` has for this node. kNoneFits holds only if no room is
  // freed there.
  Fate OnNode(ClassId id, Slot slot);
  // True if the class is the only one that can be placed, and every order places as many of it.
  bool HasFixedCount(ClassId id, ShouldStop should_stop);

 private:
  // What a class's rules come to while the other pods arrive.
  struct Threats {
    // How many of those pods can each shut one more node.
    int64_t to_nodes = 0;
    // The one division into zones or the like that matters, and how many of them must stay open.
    const DomainRule* divider = nullptr;
    int64_t domains_needed = 1;
  };

  bool IsHopeless(ClassId id);
  // With pods on other nodes or with other claims, which the bounds on columns do not see.
  bool CompetesForDevices(ClassId id) const;
  // Two ways to measure what a pod takes from class `id`: by the weights of the resources, and by
  // how many pods of that class it can displace. The second is sharper where pods are alike.
  enum class Measure : uint8_t { kWeight, kPlaces };
  double SizeOf(ClassId other, ClassId id, Measure measure) const;
  // Of all other pods that can have a node while one of the class, in that cohort, waits for good.
  double SizeOfOthers(ClassId id, size_t cohort, Measure measure) const;
  bool IsSure(ClassId id, size_t cohort, const Threats& threats, Measure measure);
  // The pods to come that one of the rules counts, apart from one of the class itself.
  int64_t Counted(ClassId id, absl::Span<const DomainRule* const> rules) const;
  std::optional<Threats> ThreatsTo(ClassId id);
  bool StaysAllowed(const std::vector<DomainRule>& rules, Slot slot) const;
  // The least size of other pods that leaves the node without room for one of the class.
  double SizeToShut(ClassId id, Slot slot, Measure measure) const;
  void AddToMostOnNode(ClassId id, double pods);

  Trial& trial_;
  const std::vector<double>& weights_;
  const bool frees_room_;
  absl::flat_hash_set<const DomainRule*> counts_leaving_;
  absl::flat_hash_set<ClassId> hopeless_;
  // Without the hopeless classes. Those of `one_a_node` are one more, the last.
  std::vector<Cohort> cohorts_;
  // All their pods, by class.
  std::vector<Wanted> coming_;
  // By column: the most that all of them can put on one node.
  std::vector<double> most_on_node_;
};

}  // namespace plimsoll::internal

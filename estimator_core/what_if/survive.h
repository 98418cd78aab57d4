// Which pods would be left without a node if some nodes were lost.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "estimator_core/simulation/victims.h"
#include "estimator_core/what_if/loss.h"
#include "estimator_core/what_if/suggestions.h"

namespace plimsoll::internal {

// It points into the snapshot.
struct LossOutcome {
  struct Workload {
    WorkloadName name;
    int64_t pods = 0;
    int64_t serving_before = 0;
    Reason reason;
    // One of those pods, if it has a replacement that waits for room or for quota.
    const StoredPod* waiting = nullptr;
  };

  int64_t displaced = 0;
  int64_t stranded = 0;
  int64_t blocked = 0;
  bool exact = false;
  // Those that lose all their replicas come first, and then those that lose the most.
  std::vector<Workload> workloads;
  // Those with pods that a drain cannot evict.
  std::vector<Workload> blockers;
  Victims victims;
};

struct SurviveAnswer {
  // In the order of the question's losses.
  std::vector<LossOutcome> outcomes;
  std::set<std::string> not_modelled;
  std::set<std::string> warnings;
};

// Tries each of `losses` by itself. A loss is a list of nodes, in order of slot. The only error is
// DEADLINE_EXCEEDED, after `should_stop`. Much work is shared among up to `threads` threads, which
// call that one at a time. Their number makes no difference to the answer.
absl::StatusOr<SurviveAnswer> Survive(const Snapshot& snapshot,
                                      absl::Span<const std::vector<Slot>> losses, HowLost how,
                                      ShouldStop should_stop, int threads = 1);

// What would leave no pod of `workload`, which is one of the outcome's, stranded, and no more of
// the others. A change to the workload is tried on its replacements alone.
std::vector<Suggestion> SuggestForLoss(const Snapshot& snapshot, const std::vector<Slot>& nodes,
                                       HowLost how, const LossOutcome& outcome,
                                       const LossOutcome::Workload& workload,
                                       ShouldStop should_stop);

// The options for a population that has the pods of these nodes, and those that are pending.
Population::Options OptionsForLosses(const Snapshot& snapshot,
                                     absl::Span<const std::vector<Slot>> losses,
                                     int32_t victims_below);

}  // namespace plimsoll::internal

// Every workload that has unschedulable pods, and why.
#pragma once

#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "estimator_core/estimate/unschedulable.h"
#include "estimator_core/what_if/suggestions.h"

namespace plimsoll::internal {

// It points into the snapshot.
struct PendingWorkload {
  WorkloadName name;
  // The longest stuck first.
  std::vector<const StuckPod*> pods;
};

// Those with the most pods first.
std::vector<PendingWorkload> FindPendingWorkloads(const Snapshot& snapshot);

// Why the workload's pods do not all fit, if they had the cluster's room to themselves. Unset if
// they do. After `should_stop` the result is of no use.
std::optional<Reason> WhyPending(const Snapshot& snapshot, const PendingWorkload& workload,
                                 ShouldStop should_stop);

// Requires: they do not all fit.
std::vector<Suggestion> SuggestForPending(const Snapshot& snapshot, const PendingWorkload& workload,
                                          ShouldStop should_stop);

}  // namespace plimsoll::internal

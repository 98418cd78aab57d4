#pragma once

#include <vector>

#include "estimator_core/estimate/fit/fit.h"
#include "estimator_core/estimate/unschedulable.h"

namespace plimsoll::internal {

struct WorkloadHeadroom {
  WorkloadName name;
  // Bound or unschedulable.
  int64_t pods = 0;
  // For more pods like its newest, if it had the cluster's room to itself.
  FitAnswer more;
};

// For each controller that has pods, apart from DaemonSets and Jobs. Those with the least come
// first. The only error is DEADLINE_EXCEEDED, after `should_stop`. See InParallel for `threads`.
absl::StatusOr<std::vector<WorkloadHeadroom>> SurveyWorkloads(const Snapshot& snapshot,
                                                              ShouldStop should_stop, int threads);

}  // namespace plimsoll::internal

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "estimator_core/estimate/fit/fit.h"

namespace plimsoll {

struct TogetherAnswer {
  int64_t pods = 0;
  // Those that found no node. Quotas have no part in this number.
  int64_t unplaced = 0;
  // Unset if all fit.
  std::optional<Reason> limited_by;
};

// Whether all replicas of many workloads fit at once, judged by one placement that kube-scheduler
// could make. It suits thousands of workloads, as Fit does not. The only error is
// DEADLINE_EXCEEDED.
absl::StatusOr<TogetherAnswer> FitTogether(const Snapshot& snapshot,
                                           std::vector<FitWorkload> workloads,
                                           ShouldStop should_stop);

}  // namespace plimsoll

#pragma once

#include "estimator_core/what_if/rollout/workload_controller.h"

namespace plimsoll::internal {

// True if it can be shown that every course of the rollout leaves each workload with as many pods
// serving. Call it before playing.
bool RolloutHasOneOutcome(Simulation& simulation, absl::Span<WorkloadController* const> controllers,
                          ShouldStop should_stop);

}  // namespace plimsoll::internal

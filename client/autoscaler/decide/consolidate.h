// When to start a step of a consolidation, and when its drains may begin.
#pragma once

#include <string>
#include <vector>

#include "client/autoscaler/decide/shrink.h"

namespace plimsoll::autoscaler {

// Whether to ask for a plan now: nothing has been under way for --scale-down-unneeded-time.
// `is_busy` says that pods await room or nodes are being removed.
bool IsTimeToConsolidate(const Assessment& assessment, const Shrinkage& shrinkage, bool is_busy,
                         const Policy& policy, absl::Time now, ConsolidationMemory& memory);

// Whether to take the plan's first step. If the last one has left the cluster no cheaper, as when
// the scheduler needed more nodes than the plan, it waits four times as long each time.
bool TakesFirstStep(const v1::PlanConsolidationResponse& plan, const Policy& policy, absl::Time now,
                    ConsolidationMemory& memory);

// OK once the step's new nodes can take pods, and UNAVAILABLE until then. Any other error is why it
// cannot go on.
absl::Status CheckNewNodes(const Assessment& assessment, const Policy& policy, absl::Time now,
                           const ConsolidationMemory::Step& step);

// The step's nodes that are to be drained next, by a plan to remove all that it has left. An error
// says why they cannot all go after all, and is RESOURCE_EXHAUSTED if they only wait for a budget.
absl::StatusOr<std::vector<Departure>> NextDrains(const Assessment& assessment,
                                                  const v1::PlanScaleDownResponse& plan,
                                                  const Policy& policy, const Memory& memory);

}  // namespace plimsoll::autoscaler

#pragma once

#include <vector>

#include "estimator_core/scaling/consolidate/consolidate.h"

namespace plimsoll::internal {

// One step that has the effect of `first` and then `second`. A node that the one adds and the other
// drains is left out, and a pod that both move is moved once.
ConsolidationPlan::Step Joined(const ConsolidationPlan::Step& first,
                               const ConsolidationPlan::Step& second);

}  // namespace plimsoll::internal

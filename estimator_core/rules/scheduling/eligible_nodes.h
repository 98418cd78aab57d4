#pragma once

#include "estimator_core/base/should_stop.h"
#include "estimator_core/model/node_constraints.h"
#include "estimator_core/snapshot/node_index.h"

namespace plimsoll {

// The nodes that the pod may use if they have room.
NodeSet EligibleNodes(const NodeIndex& index, const NodeConstraints& constraints,
                      ShouldStop should_stop = internal::NeverStop);

}  // namespace plimsoll

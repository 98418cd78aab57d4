#pragma once

#include "estimator_core/base/should_stop.h"
#include "estimator_core/model/node_constraints.h"
#include "estimator_core/snapshot/node_index.h"

namespace plimsoll {

// The nodes that match both the node selector and the required node affinity. After
// `should_stop` the result is of no use.
NodeSet NodesMatchingAffinity(const NodeIndex& index, const NodeConstraints& constraints,
                              ShouldStop should_stop = internal::NeverStop);

}  // namespace plimsoll

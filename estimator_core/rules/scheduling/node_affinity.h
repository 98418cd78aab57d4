#pragma once

#include "estimator_core/model/node_constraints.h"
#include "estimator_core/snapshot/node_index.h"

namespace plimsoll {

// The nodes that match both the node selector and the required node affinity.
NodeSet NodesMatchingAffinity(const NodeIndex& index, const NodeConstraints& constraints);

}  // namespace plimsoll

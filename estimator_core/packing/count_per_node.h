#pragma once

#include <cstdint>

#include "absl/types/span.h"
#include "estimator_core/snapshot/node_set.h"

namespace plimsoll {

// One resource that a pod asks for.
struct Demand {
  // A column with an entry for every slot of the node set's blocks. None is negative.
  const int64_t* free = nullptr;
  // Positive.
  int64_t amount = 0;
};

// Returns how many pods with all of `demands` fit on `nodes`. Each node's count is exact for any
// amounts, and clamped to int32. If `per_node` is not null it gets one count a slot, 0 outside
// `nodes`. Runs the widest vector code that this processor has.
int64_t CountPerNode(absl::Span<const Demand> demands, const NodeSet& nodes, int32_t* per_node);

}  // namespace plimsoll

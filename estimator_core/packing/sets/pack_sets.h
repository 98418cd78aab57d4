// How many copies of a set of different pods fit. This is vector bin packing, so no quick method is
// always best: the answer is the most that any of methods.h reaches. It is never more than can be
// placed, and it is the optimum for one class of pod or where the exhaustive search finishes.
#pragma once

#include <cstdint>

#include "absl/types/span.h"
#include "estimator_core/base/should_stop.h"
#include "estimator_core/packing/room.h"

namespace plimsoll {

// At most `limit`. After `should_stop`, the best found so far. Requires: each class has replicas.
int32_t PackSets(const Room& room, absl::Span<const PodClass> classes, int32_t limit,
                 ShouldStop should_stop);

}  // namespace plimsoll

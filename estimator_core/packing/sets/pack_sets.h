// How many copies of a set of different pods fit. This is vector bin packing, so no quick method is
// always best: the answer is the most that any of methods.h reaches. It is never more than can be
// placed, and it is the optimum for one class of pod or where the exhaustive search finishes.
#pragma once

#include <cstdint>
#include <optional>

#include "absl/types/span.h"
#include "estimator_core/base/should_stop.h"
#include "estimator_core/packing/room.h"

namespace plimsoll {

// At most `limit`. After `should_stop`, the best found so far. Requires: each class has replicas.
int32_t PackSets(const Room& room, absl::Span<const PodClass> classes, int32_t limit,
                 ShouldStop should_stop);

namespace internal {
// As PackSets, and calls place(position in `classes`, slot, pods) for a packing of those sets. With
// `sets_to_place` it places exactly that many, or none if fewer fit. It no longer reads `room` by
// then.
using PlacePods = absl::FunctionRef<void(size_t, Slot, int64_t)>;
int32_t PackAndPlaceSets(const Room& room, absl::Span<const PodClass> classes, int32_t limit,
                         ShouldStop should_stop, std::optional<int32_t> sets_to_place,
                         PlacePods place);
}  // namespace internal

}  // namespace plimsoll

#pragma once

#include <cstdint>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "estimator_core/base/should_stop.h"
#include "estimator_core/model/pod_shape.h"
#include "estimator_core/packing/room.h"
#include "estimator_core/snapshot/snapshot.h"

namespace plimsoll {

// Places the pods as CountSets places its `assumed`.
void PlaceAssumed(const Snapshot& snapshot, absl::Span<const PodSet> assumed, Room& room,
                  ShouldStop should_stop);

// How many copies of `wanted` the nodes hold and the quotas admit. Replicas of one pod are a set of
// one. A set with no pods gives kMaxCount.
//
// Nominated pods come first, unless all of `wanted` outranks them. Then the `assumed` pods take the
// room that they find, and are charged in full to their quotas. The order of sets and components
// makes no difference. The only error is DEADLINE_EXCEEDED, after `should_stop`.
absl::StatusOr<int32_t> CountSets(const Snapshot& snapshot, const PodSet& wanted,
                                  absl::Span<const PodSet> assumed, ShouldStop should_stop);

}  // namespace plimsoll

#pragma once

#include <cstdint>

#include "absl/types/span.h"
#include "estimator_core/model/pod_shape.h"
#include "estimator_core/snapshot/snapshot.h"

namespace plimsoll {

// How many copies of `wanted` its namespace's ResourceQuotas admit, after the `assumed` pods of
// that namespace. kMaxCount if none limits it.
int32_t SetsAllowedByQuotas(const Snapshot& snapshot, const PodSet& wanted,
                            absl::Span<const PodSet> assumed);

}  // namespace plimsoll

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/types/span.h"
#include "estimator_core/model/pod_shape.h"
#include "estimator_core/model/reason.h"
#include "estimator_core/snapshot/snapshot.h"

namespace plimsoll {

// What one entry of one ResourceQuota leaves for a set of pods.
struct QuotaRoom {
  std::string quota;
  std::string entry;
  Quantity hard;
  // Never negative.
  Quantity left;
  Quantity per_set;
  int32_t sets = 0;
  // Set if admission refuses the pods however much is left.
  std::string refusal;
};

Reason ReasonFor(const QuotaRoom& quota);

// The entries that `wanted` adds to or is refused by, after the `assumed` pods of its namespace.
std::vector<QuotaRoom> QuotaRooms(const Snapshot& snapshot, const PodSet& wanted,
                                  absl::Span<const PodSet> assumed);

namespace internal {
// The same once the pods of `gone`, which the quotas count now, have been deleted.
std::vector<QuotaRoom> QuotaRoomsWithout(const Snapshot& snapshot, const PodSet& wanted,
                                         absl::Span<const PodSet> assumed, const PodSet& gone);
}  // namespace internal

// How many copies of `wanted` its namespace's ResourceQuotas admit, after the `assumed` pods of
// that namespace. kMaxCount if none limits it.
int32_t SetsAllowedByQuotas(const Snapshot& snapshot, const PodSet& wanted,
                            absl::Span<const PodSet> assumed);

}  // namespace plimsoll

// Vector code that ranks nodes for a pod. It works in floats, which only steer the choice: rounding
// can let a node seem to have room that it lacks, but never the reverse.
#pragma once

#include <array>
#include <cstddef>
#include <limits>

#include "absl/container/inlined_vector.h"
#include "absl/types/span.h"
#include "estimator_core/snapshot/node_set.h"

namespace plimsoll {

// Not minus infinity, which Highway's emulated vectors never give as a maximum.
inline constexpr float kNoRoom = std::numeric_limits<float>::lowest();

// The columns have an entry for every slot.
struct RoughDemand {
  const float* free = nullptr;
  float amount = 0;
  // For a scored resource: one over the allocatable amount.
  const float* share = nullptr;
};

// A node's rating is its emptiness once the pod is there, or kNoRoom.
struct RoughPod {
  std::array<RoughDemand, 2> scored;
  absl::InlinedVector<RoughDemand, 2> others;
  NodeSet nodes;
};

// Writes the best rating in each block.
void RateBlocks(const RoughPod& pod, float* best_in_block);
// Writes the ratings of one block's nodes.
void RateNodes(const RoughPod& pod, size_t block, float* ratings);

// The position of the first of the largest. Requires: a positive multiple of kRatingsAtOnce.
inline constexpr size_t kRatingsAtOnce = 16;
size_t FindBest(absl::Span<const float> ratings);

}  // namespace plimsoll

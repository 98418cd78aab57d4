#include "estimator_core/packing/rate_nodes.h"

#include <cstdint>

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "estimator_core/packing/rate_nodes.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace plimsoll::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, kRatingsAtOnce>;

constexpr std::array<uint32_t, 32> kBitOfLane = [] {
  std::array<uint32_t, 32> bits{};
  for (size_t i = 0; i < bits.size(); ++i) bits[i] = uint32_t{1} << i;
  return bits;
}();

// Calls take(position in the block, ratings) for each vector of the block's nodes.
template <bool kHasOthers, typename Take>
HWY_INLINE void Rate(const RoughPod& pod, size_t block, Take take) {
  const Floats floats;
  const hn::RebindToUnsigned<Floats> words;
  const auto& [first, second] = pod.scored;
  const uint64_t members = pod.nodes.words()[block];
  const auto left = [&](const RoughDemand& demand, size_t slot) HWY_ATTR {
    return hn::Sub(hn::LoadU(floats, demand.free + slot), hn::Set(floats, demand.amount));
  };
#pragma GCC unroll 8
  for (size_t i = 0; i < kSlotsPerBlock; i += hn::Lanes(floats)) {
    const size_t slot = block * kSlotsPerBlock + i;
    const auto first_left = left(first, slot);
    const auto second_left = left(second, slot);
    auto least = hn::Min(first_left, second_left);
    if constexpr (kHasOthers) {
      for (const RoughDemand& other : pod.others) least = hn::Min(least, left(other, slot));
    }
    const auto is_member =
        hn::TestBit(hn::Set(words, static_cast<uint32_t>(members >> i / 32 * 32)),
                    hn::LoadU(words, &kBitOfLane[i % 32]));
    take(i,
         hn::IfThenElse(hn::And(hn::RebindMask(floats, is_member), hn::Ge(least, hn::Zero(floats))),
                        hn::Add(hn::Mul(first_left, hn::LoadU(floats, first.share + slot)),
                                hn::Mul(second_left, hn::LoadU(floats, second.share + slot))),
                        hn::Set(floats, kNoRoom)));
  }
}

void RateEachBlock(const RoughPod& pod, float* HWY_RESTRICT best_in_block) {
  const Floats floats;
  for (size_t block = 0; block < pod.nodes.words().size(); ++block) {
    auto best = hn::Set(floats, kNoRoom);
    const auto take = [&](size_t /*i*/, auto ratings) HWY_ATTR { best = hn::Max(best, ratings); };
    pod.others.empty() ? Rate<false>(pod, block, take) : Rate<true>(pod, block, take);
    best_in_block[block] = hn::GetLane(hn::MaxOfLanes(floats, best));
  }
}

void RateEachNode(const RoughPod& pod, size_t block, float* HWY_RESTRICT out) {
  Rate<true>(pod, block,
             [&](size_t i, auto ratings) HWY_ATTR { hn::StoreU(ratings, Floats(), out + i); });
}

size_t FindFirstLargest(absl::Span<const float> ratings) {
  const Floats floats;
  auto best = hn::Set(floats, kNoRoom);
  for (size_t i = 0; i < ratings.size(); i += hn::Lanes(floats))
    best = hn::Max(best, hn::LoadU(floats, &ratings[i]));
  best = hn::MaxOfLanes(floats, best);
  for (size_t i = 0;; i += hn::Lanes(floats)) {
    const intptr_t lane = hn::FindFirstTrue(floats, hn::Eq(best, hn::LoadU(floats, &ratings[i])));
    if (lane >= 0) return i + lane;
  }
}

}  // namespace
}  // namespace plimsoll::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace plimsoll {

HWY_EXPORT(RateEachBlock);
HWY_EXPORT(RateEachNode);
HWY_EXPORT(FindFirstLargest);

void RateBlocks(const RoughPod& pod, float* best_in_block) {
  HWY_DYNAMIC_DISPATCH(RateEachBlock)(pod, best_in_block);
}

void RateNodes(const RoughPod& pod, size_t block, float* ratings) {
  HWY_DYNAMIC_DISPATCH(RateEachNode)(pod, block, ratings);
}

size_t FindBest(absl::Span<const float> ratings) {
  return HWY_DYNAMIC_DISPATCH(FindFirstLargest)(ratings);
}

}  // namespace plimsoll
#endif

// No vector unit divides 64-bit integers, so this divides doubles. That is exact below 2^52: for
// a / b to round up to the next integer q + 1, b * (q + 1) would have to reach 2^53, and it is at
// most 2a (or the quotient is below one half). A block with a larger amount uses integers instead.

#include "estimator_core/packing/count_per_node.h"

#include <algorithm>
#include <array>

#include "estimator_core/resources/saturating.h"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "estimator_core/packing/count_per_node.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace plimsoll::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr uint64_t kExactBelow = uint64_t{1} << 52;

constexpr std::array<uint64_t, kSlotsPerBlock> kBitOfSlot = [] {
  std::array<uint64_t, kSlotsPerBlock> bits{};
  for (size_t i = 0; i < bits.size(); ++i) bits[i] = uint64_t{1} << i;
  return bits;
}();

int64_t CountBlockWithIntegers(absl::Span<const Demand> demands, size_t first, uint64_t members,
                               int32_t* counts) {
  int64_t total = 0;
  for (size_t i = 0; i < kSlotsPerBlock; ++i) {
    int64_t count = (members & kBitOfSlot[i]) != 0 ? kMaxCount : 0;
    for (const Demand& demand : demands) {
      count = std::min(count, demand.free[first + i] / demand.amount);
    }
    counts[i] = static_cast<int32_t>(count);
    total += count;
  }
  return total;
}

int64_t CountBlock(absl::Span<const Demand> demands, size_t first, uint64_t members,
                   int32_t* counts) {
  const hn::CappedTag<double, kSlotsPerBlock> reals;
  const hn::RebindToUnsigned<decltype(reals)> words;
  const hn::Rebind<int32_t, decltype(reals)> narrow;
  const auto two_to_52 = hn::Set(reals, static_cast<double>(kExactBelow));

  auto all_bits = hn::Zero(words);
  auto total = hn::Zero(reals);
  for (size_t i = 0; i < kSlotsPerBlock; i += hn::Lanes(reals)) {
    const auto is_member = hn::TestBit(hn::Set(words, members), hn::LoadU(words, &kBitOfSlot[i]));
    auto count = hn::IfThenElseZero(hn::RebindMask(reals, is_member), hn::Set(reals, kMaxCount));
    for (const Demand& demand : demands) {
      const auto bits =
          hn::LoadU(words, reinterpret_cast<const uint64_t*>(demand.free) + first + i);
      all_bits = hn::Or(all_bits, bits);
      // An integer below 2^52, written into the mantissa of 2^52, is that much more than 2^52.
      const auto mantissa = hn::BitCast(reals, hn::And(bits, hn::Set(words, kExactBelow - 1)));
      const auto free = hn::Sub(hn::Or(mantissa, two_to_52), two_to_52);
      count =
          hn::Min(count, demand.amount == 1
                             ? free
                             : hn::Div(free, hn::Set(reals, static_cast<double>(demand.amount))));
    }
    count = hn::Floor(count);
    hn::StoreU(hn::DemoteTo(narrow, count), narrow, counts + i);
    total = hn::Add(total, count);
  }
  if (!hn::AllTrue(words, hn::Eq(hn::ShiftRight<52>(all_bits), hn::Zero(words)))) {
    return CountBlockWithIntegers(demands, first, members, counts);
  }
  return static_cast<int64_t>(hn::GetLane(hn::SumOfLanes(reals, total)));
}

int64_t CountAllBlocks(absl::Span<const Demand> demands, const NodeSet& nodes, int32_t* per_node) {
  std::array<int32_t, kSlotsPerBlock> unwanted_counts{};
  int64_t total = 0;
  size_t first = 0;
  for (const uint64_t members : nodes.words()) {
    int32_t* counts = per_node != nullptr ? per_node + first : unwanted_counts.data();
    if (members != 0) {
      total += CountBlock(demands, first, members, counts);
    } else if (per_node != nullptr) {
      std::fill_n(counts, kSlotsPerBlock, 0);
    }
    first += kSlotsPerBlock;
  }
  return total;
}

}  // namespace
}  // namespace plimsoll::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace plimsoll {

HWY_EXPORT(CountAllBlocks);

int64_t CountPerNode(absl::Span<const Demand> demands, const NodeSet& nodes, int32_t* per_node) {
  return HWY_DYNAMIC_DISPATCH(CountAllBlocks)(demands, nodes, per_node);
}

}  // namespace plimsoll
#endif

#include "estimator_core/packing/count_per_node.h"

#include <hwy/targets.h>

#include <algorithm>

#include "estimator_core/resources/saturating.h"
#include "test/harness/property.h"

namespace plimsoll::test {
namespace {

// Compares with plain division, on every instruction set that this processor has.
bool AgreesWithDivision(const std::vector<Demand>& demands, const NodeSet& nodes) {
  std::vector<int32_t> want;
  int64_t want_total = 0;
  for (Slot slot = 0; slot < nodes.words().size() * kSlotsPerBlock; ++slot) {
    int64_t count = nodes.Contains(slot) ? kMaxCount : 0;
    for (const Demand& demand : demands) count = std::min(count, demand.free[slot] / demand.amount);
    want.push_back(static_cast<int32_t>(count));
    want_total += count;
  }
  bool agrees = true;
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    std::vector<int32_t> got(want.size(), -1);
    agrees = agrees && CountPerNode(demands, nodes, got.data()) == want_total && got == want &&
             CountPerNode(demands, nodes, nullptr) == want_total;
  }
  hwy::SetSupportedTargetsForTest(0);
  return agrees;
}

TEST(CountPerNode, IsExactAroundEveryPowerOfTwo) {
  std::vector<int64_t> edges = {kMaxAmount - 1, kMaxAmount};
  for (int bit = 1; bit < 63; ++bit) {
    for (const int offset : {-1, 0, 1}) edges.push_back((int64_t{1} << bit) + offset);
  }
  NodeSet one_node(kSlotsPerBlock);
  one_node.Insert(5);
  std::vector<int64_t> column(kSlotsPerBlock);
  for (const int64_t free : edges) {
    column[5] = free;
    for (const int64_t amount : edges) {
      ASSERT_TRUE(AgreesWithDivision({{column.data(), amount}}, one_node))
          << free << " / " << amount;
    }
  }
}

PROPERTY(CountPerNode, AgreesWithDivisionNextToMultiples) {
  const size_t slots = kSlotsPerBlock * Between(0, 3);
  NodeSet nodes(slots);
  for (Slot slot = 0, end = static_cast<Slot>(Between(0, 200)); slot < slots && slot < end;
       ++slot) {
    if (Between(0, 3) > 0) nodes.Insert(slot);
  }
  std::vector<std::vector<int64_t>> columns(Between(1, 3));
  std::vector<Demand> demands;
  for (std::vector<int64_t>& column : columns) {
    const int64_t largest = OneOf<int64_t>({1000, (int64_t{1} << 52) - 2, kMaxAmount - 1});
    const int64_t amount = Between(1, std::max<int64_t>(1, largest >> Between(0, 40)));
    while (column.size() < slots) {
      column.push_back(
          std::max<int64_t>(0, Between(0, largest / amount) * amount + Between(-1, 1)));
    }
    demands.push_back({column.data(), amount});
  }
  RC_ASSERT(AgreesWithDivision(demands, nodes));
}

}  // namespace
}  // namespace plimsoll::test

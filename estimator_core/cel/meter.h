#pragma once

#include <cstdint>

#include "estimator_core/cel/value.h"

namespace plimsoll::internal::cel {

// The two budgets of one evaluation. Cost follows Kubernetes' tally, and too much is an error there
// too. But that tally bounds neither time nor memory: replace() pays only for its input, and `==`
// nothing for nested lists. So work counts the bytes read or made, and too much is not modelled.
class Meter {
 public:
  static constexpr uint64_t kMaxCost = 1'000'000;
  static constexpr uint64_t kMaxWork = uint64_t{128} << 20;

  // Both are false once either budget is spent. The caller may then return any value.
  bool AddCost(uint64_t cost) {
    if (ok()) cost_ += cost;
    return ok();
  }
  bool AddWork(uint64_t bytes) {
    if (ok()) work_ += bytes;
    return ok();
  }
  bool ok() const { return cost_ <= kMaxCost && work_ <= kMaxWork; }

  // Requires: !ok().
  Value Failure() const {
    return cost_ > kMaxCost ? Value::Error("the cost limit is exceeded")
                            : Value::NotModelled("an evaluation that handles so much data");
  }

 private:
  uint64_t cost_ = 0;
  uint64_t work_ = 0;
};

}  // namespace plimsoll::internal::cel

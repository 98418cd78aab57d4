#pragma once

#include "estimator_core/scaling/board/board.h"
#include "estimator_core/search/first_fit.h"

namespace plimsoll::scaling {

struct Placed {
  size_t batch;
  Slot slot;
  int64_t count;
};

// See internal::FirstFit.
class FirstFit : public internal::FirstFit {
 public:
  using internal::FirstFit::FirstFit;

  int64_t Place(int64_t wanted, std::vector<Placed>& log) {
    std::vector<internal::Placement> placed;
    const int64_t pods = internal::FirstFit::Place(wanted, placed, internal::NeverStop);
    for (const auto& [batch, slot, count] : placed) log.push_back({batch, slot, count});
    return pods;
  }
};

}  // namespace plimsoll::scaling

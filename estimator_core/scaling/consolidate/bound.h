#pragma once

#include <vector>

#include "estimator_core/scaling/consolidate/estate.h"

namespace plimsoll::internal {

// The problem whose cheapest cover bounds what the estate could cost: its pods that may move, on
// new nodes, on the nodes that may go, and in the room of those that must stay.
class EstateBound {
 public:
  // Its cost is a bound only before any pod is placed on the estate's trial.
  explicit EstateBound(Estate& estate);

  struct Result {
    double cost = 0;
    // By class: what one more such pod costs.
    std::vector<double> worths;
  };
  // `room_kept` says for each of the estate's `room_to_keep` how many of its pods fit.
  Result Solve(const std::vector<int64_t>& room_kept, ShouldStop should_stop);

 private:
  Estate& estate_;
  CoverProblem problem_;
  // The classes of the items. Those of `room_to_keep` come first.
  std::vector<Wanted> wanted_;
  double cost_of_kept_ = 0;
  double cost_of_minimums_ = 0;
};

}  // namespace plimsoll::internal

#pragma once

#include "estimator_core/base/should_stop.h"
#include "estimator_core/cost/cover.h"

namespace plimsoll::internal {

// The cheapest cover that it finds, among those that leave out the fewest items. It does a fixed
// amount of work, and after `should_stop` gives the best so far, which may not be whole.
Cover CheapestCover(const CoverProblem& problem, ShouldStop should_stop);

struct CostBound {
  // No cover of all the demand costs less.
  double cost = 0;
  // By item: no filling of any bin that there is plenty of is worth much more than its price.
  Worths worths;
};

// After `should_stop` the bound is true all the same, but may be lower.
CostBound BoundOnCost(const CoverProblem& problem, ShouldStop should_stop);

}  // namespace plimsoll::internal

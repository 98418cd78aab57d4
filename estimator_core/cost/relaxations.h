// Two linear programmes for what is left of a cover. Neither asks for whole bins.
#pragma once

#include <set>
#include <vector>

#include "estimator_core/base/should_stop.h"
#include "estimator_core/cost/cover.h"

namespace plimsoll::internal {

// The worths if items could be poured into the bins like a fluid. It is quick at any size.
Worths FluidWorths(const Cover& cover);

struct Mix {
  Worths worths;
  // The fillings in use, and how many bins of each.
  std::vector<std::pair<Filled, double>> amounts;
  // With the penalties for what it leaves out.
  double cost = 0;
};

// The cheapest mix of whole fillings that it finds by column generation: a knapsack for each bin
// makes the fillings that the present worths call for. They are added to `known`, with which it
// starts. After `should_stop` it gives the mix so far.
Mix CheapestMix(const Cover& cover, std::set<Filled>& known, ShouldStop should_stop);

}  // namespace plimsoll::internal

#include "estimator_core/cost/greedy.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "estimator_core/cost/knapsack.h"
#include "estimator_core/cost/relaxations.h"

namespace plimsoll::internal {
namespace {

// An item that a programme gives no worth must be taken along all the same, and of equals the large
// ones should go first, since the small ones fill the gaps. So each gets a little for its size.
void AddWorthOfSize(const Cover& cover, std::vector<double>& worths) {
  constexpr double kShare = 0.03;
  const CoverProblem& problem = cover.problem();
  for (size_t item = 0; item < worths.size(); ++item) {
    double least = problem.Penalty() / 100;
    for (const CoverProblem::Bin& bin : problem.bins) {
      const int64_t most = cover.left()[item] > 0 && bin.price > 0 ? problem.MostIn(bin, item) : 0;
      if (most > 0) least = std::min(least, bin.price / static_cast<double>(most));
    }
    worths[item] += kShare * least;
  }
}

bool Holds(const CoverProblem& problem, const CoverProblem::Bin& bin, const Filled& filled) {
  std::vector<double> room = bin.room;
  for (const auto& [item, count] : filled.contents) {
    if (count > bin.most_of[item]) return false;
    for (size_t i = 0; i < room.size(); ++i)
      room[i] -= problem.items[item].needs[i] * static_cast<double>(count);
  }
  return std::ranges::min(room) >= 0;
}

Cover InCheapestBins(const Cover& cover) {
  const CoverProblem& problem = cover.problem();
  std::vector<size_t> by_price(problem.bins.size());
  std::iota(by_price.begin(), by_price.end(), 0);
  std::ranges::sort(by_price, {},
                    [&](size_t bin) { return std::pair(problem.bins[bin].price, bin); });
  Cover moved(problem);
  for (const auto& [filled, copies] : cover.bins()) {
    const auto cheapest =
        std::ranges::find_if(by_price, [&, &own = filled, &wanted = copies](size_t bin) {
          return bin == own.bin ||
                 (problem.bins[bin].price < problem.bins[own.bin].price &&
                  std::min(cover.Available(bin), moved.Available(bin)) >= wanted &&
                  Holds(problem, problem.bins[bin], own));
        });
    moved.Add({*cheapest, filled.contents}, copies);
  }
  return moved.Beats(cover) ? moved : cover;
}

// Returns once no more than `until` is left to cover. False if no bin takes any of that.
bool AddBestFillings(Cover& cover, const Worths& worths, int64_t until, ShouldStop should_stop) {
  // Fillings only get worse as items run out. So a bin's last ratio bounds its next, and only the
  // leader needs another look.
  constexpr double kAsGood = 0.998;
  const CoverProblem& problem = cover.problem();
  std::vector<double> ratios(problem.bins.size(), std::numeric_limits<double>::infinity());
  while (cover.uncovered() > until && !should_stop()) {
    const auto leader = std::ranges::max_element(ratios);
    if (leader == ratios.end() || *leader == 0) return false;
    const size_t bin = leader - ratios.begin();
    if (cover.Available(bin) == 0) {
      *leader = 0;
      continue;
    }
    Knapsack knapsack(problem, bin, worths.of_items, cover.left());
    knapsack.FillGreedily();
    const double price = problem.bins[bin].price;
    // A bin that costs nothing comes first, however scarce it is.
    *leader =
        knapsack.worth() / (price > 0 ? price + worths.surcharges[bin] : problem.Penalty() * 1e-12);
    if (*leader >= std::ranges::max(ratios) * kAsGood) cover.Add(knapsack.best(), INT64_MAX);
  }
  return !should_stop();
}

}  // namespace

Cover CoverGreedily(Cover cover, Worths worths, bool reprices, ShouldStop should_stop) {
  constexpr int64_t kFewItems = 32;
  while (cover.uncovered() > 0) {
    AddWorthOfSize(cover, worths.of_items);
    const int64_t until = reprices && cover.uncovered() > kFewItems ? cover.uncovered() / 2 : 0;
    if (!AddBestFillings(cover, worths, until, should_stop)) break;
    if (reprices) worths = FluidWorths(cover);
  }
  return InCheapestBins(cover);
}

}  // namespace plimsoll::internal

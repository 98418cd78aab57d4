// The search and its bound, held to brute force.

#include <algorithm>
#include <limits>

#include "estimator_core/cost/cheapest.h"
#include "test/harness/property.h"

namespace plimsoll::test {
namespace {

using internal::CoverProblem;

CoverProblem AnyCoverProblem() {
  const auto amount = [](int64_t low, int64_t high) {
    return static_cast<double>(Between(low, high));
  };
  CoverProblem problem{.limits = static_cast<size_t>(Between(0, 1))};
  for (int64_t i = Between(1, 3); i > 0; --i)
    problem.items.push_back({{amount(1, 6), amount(0, 6)}, Between(1, 3)});
  if (problem.items.size() > 1 && Maybe()) {
    problem.items[0].conflicts = {1};
    problem.items[1].conflicts = {0};
  }
  for (int64_t i = Between(1, 3); i > 0; --i) {
    CoverProblem::Bin& bin = problem.bins.emplace_back();
    bin = {{amount(4, 14), amount(4, 14)}, amount(0, 20) / 4, OneOf({1, 2, 9, 9})};
    for (size_t item = 0; item < problem.items.size(); ++item)
      bin.most_of.push_back(OneOf({0, 1, 9, 9, 9}));
    bin.shares_of_limits.assign(problem.limits, 1 / amount(3, 8));
  }
  return problem;
}

// A bin, and how many it holds of each item.
using OpenBin = std::pair<size_t, std::vector<int64_t>>;

bool IsAllowed(const CoverProblem& problem, const std::vector<OpenBin>& open) {
  std::vector<int64_t> used(problem.bins.size());
  double limit = 0;
  for (const auto& [number, counts] : open) {
    const CoverProblem::Bin& bin = problem.bins[number];
    std::vector<double> room = bin.room;
    for (size_t item = 0; item < counts.size(); ++item) {
      if (counts[item] > bin.most_of[item]) return false;
      for (const size_t i : {0, 1})
        room[i] -= problem.items[item].needs[i] * static_cast<double>(counts[item]);
    }
    ++used[number];
    limit += problem.limits > 0 ? bin.shares_of_limits[0] : 0;
    const bool clashes = !problem.items[0].conflicts.empty() && counts[0] > 0 && counts[1] > 0;
    if (clashes || std::ranges::min(room) < 0 || used[number] > bin.most) return false;
  }
  return limit <= 1 + 1e-9;
}

// Puts each of the items in each bin, open or new, and lowers `best` to the cost of any that works.
void TryAll(const CoverProblem& problem, absl::Span<const size_t> items, std::vector<OpenBin>& open,
            double cost, double& best) {
  if (cost >= best || !IsAllowed(problem, open)) return;
  if (items.empty()) {
    best = cost;
    return;
  }
  const auto put_in = [&](size_t position, double price) {
    ++open[position].second[items[0]];
    TryAll(problem, items.subspan(1), open, cost + price, best);
    --open[position].second[items[0]];
  };
  for (size_t i = 0; i < open.size(); ++i) put_in(i, 0);
  for (size_t bin = 0; bin < problem.bins.size(); ++bin) {
    open.emplace_back(bin, std::vector<int64_t>(problem.items.size()));
    put_in(open.size() - 1, problem.bins[bin].price);
    open.pop_back();
  }
}

// Infinite if there is no cover.
double LeastCostOf(const CoverProblem& problem) {
  std::vector<size_t> items;
  for (size_t item = 0; item < problem.items.size(); ++item)
    items.insert(items.end(), problem.items[item].demand, item);
  std::vector<OpenBin> open;
  double best = std::numeric_limits<double>::infinity();
  TryAll(problem, items, open, 0, best);
  return best;
}

PROPERTY(Covers, AreAllowedAndNoneCostsLessThanTheBound) {
  for (int round = 0; round < 5; ++round) {
    const CoverProblem problem = AnyCoverProblem();
    const internal::Cover cover = CheapestCover(problem, internal::NeverStop);
    std::vector<OpenBin> open;
    for (const auto& [filled, copies] : cover.bins()) {
      OpenBin bin{filled.bin, std::vector<int64_t>(problem.items.size())};
      for (const auto& [item, count] : filled.contents) bin.second[item] = count;
      open.insert(open.end(), copies, bin);
    }
    RC_ASSERT(IsAllowed(problem, open));
    const double least = LeastCostOf(problem);
    RC_ASSERT(BoundOnCost(problem, internal::NeverStop).cost <= least);
    RC_ASSERT(BoundOnCost(problem, [] { return true; }).cost <= least);
    if (cover.uncovered() == 0) RC_ASSERT(cover.cost() >= least);
  }
}

// A bound of 0 would be true too.
TEST(Covers, TheBoundKnowsThatAnItemCannotBeSplit) {
  const CoverProblem problem{.items = {{{6}, 10}}, .bins = {{{10}, 1, 100, {100}}}};
  EXPECT_NEAR(BoundOnCost(problem, internal::NeverStop).cost, 10, 1e-6);
}

}  // namespace
}  // namespace plimsoll::test

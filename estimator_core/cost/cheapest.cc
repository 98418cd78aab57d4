#include "estimator_core/cost/cheapest.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "estimator_core/cost/greedy.h"
#include "estimator_core/cost/knapsack.h"
#include "estimator_core/cost/relaxations.h"

namespace plimsoll::internal {
namespace {

// Column generation takes many rounds with more different items than this.
constexpr int64_t kMostItemsToMix = 100;

int64_t ItemsLeftIn(const Cover& cover) {
  return std::ranges::count_if(cover.left(), [](int64_t left) { return left > 0; });
}

// Rounds mixes to whole bins. It takes the whole part of a mix, or else one bin of a filling that
// the mix has much of, and then mixes what is left again.
class Diver {
 public:
  Diver(Cover& best, ShouldStop should_stop) : best_(best), should_stop_(should_stop) {
    for (const auto& [filled, copies] : best.bins()) known_.insert(filled);
  }

  // It may take another filling than the first `detours` times on its way down.
  void Dive(const Cover& cover, int detours) {
    if (cover.Beats(best_)) best_ = cover;
    if (cover.uncovered() == 0 || mixes_left_ == 0 || should_stop_()) return;
    --mixes_left_;
    Mix mix = CheapestMix(cover, known_, should_stop_);
    // Less than this is not worth the search.
    constexpr double kLeastGain = 1 + 2e-3;
    const double penalties = cover.problem().Penalty() * static_cast<double>(best_.uncovered());
    if ((cover.cost() + mix.cost) * kLeastGain >= best_.cost() + penalties) return;

    Cover whole_part = cover;
    bool has_whole_part = false;
    for (const auto& [filled, amount] : mix.amounts)
      has_whole_part |= whole_part.Add(filled, static_cast<int64_t>(amount + 1e-6));
    // It takes no time to speak of, and must not be cut short with the rest.
    const Cover completed = CoverGreedily(whole_part, mix.worths, /*reprices=*/false, NeverStop);
    if (completed.Beats(best_)) best_ = completed;
    if (has_whole_part) {
      Dive(whole_part, detours);
      return;
    }
    std::ranges::sort(mix.amounts, [](const auto& a, const auto& b) {
      return std::tie(b.second, a.first) < std::tie(a.second, b.first);
    });
    for (int i = 0; i <= detours && i < std::ssize(mix.amounts); ++i) {
      Cover next = cover;
      if (next.Add(mix.amounts[i].first, 1)) Dive(next, detours - i);
    }
  }

 private:
  Cover& best_;
  ShouldStop should_stop_;
  std::set<Filled> known_;
  int mixes_left_ = 40;
};

// The cover without its bins that are worth least for their price, as many as leave few enough
// items to mix.
Cover WithoutWorstBins(const Cover& cover, const Worths& worths) {
  const CoverProblem& problem = cover.problem();
  std::vector<std::pair<double, size_t>> by_yield;
  for (const auto& [filled, copies] : cover.bins()) {
    double worth = 0;
    for (const auto& [item, count] : filled.contents)
      worth += worths.of_items[item] * static_cast<double>(count);
    by_yield.emplace_back(worth / (problem.bins[filled.bin].price + 1e-300), by_yield.size());
  }
  std::ranges::sort(by_yield);
  std::set<uint32_t> items;
  for (uint32_t item = 0; item < problem.items.size(); ++item) {
    if (cover.left()[item] > 0) items.insert(item);
  }
  Cover rest(problem);
  for (const auto& [yield, position] : by_yield) {
    const auto& [filled, copies] = cover.bins()[position];
    for (const auto& [item, count] : filled.contents) {
      if (std::ssize(items) <= kMostItemsToMix) items.insert(item);
    }
    if (std::ssize(items) > kMostItemsToMix) rest.Add(filled, copies);
  }
  return rest;
}

// Whatever the worths, a cover pays for all that its items are worth, less what each bin holds
// beyond its price. That stays true if all worths are scaled, so this takes the best scale.
double BoundFrom(const Cover& empty, const Worths& duals, int steps, ShouldStop should_stop) {
  const std::vector<double>& worths = duals.of_items;
  const CoverProblem& problem = empty.problem();
  double total = 0;
  for (size_t item = 0; item < worths.size(); ++item)
    total += worths[item] * static_cast<double>(empty.left()[item]);
  std::vector<double> most_worth;
  std::vector<double> scales = {1};
  for (size_t bin = 0; bin < problem.bins.size(); ++bin) {
    Knapsack knapsack(problem, bin, worths, empty.left());
    const bool searches = steps > 0 && !should_stop();
    if (searches) knapsack.FillGreedily();
    most_worth.push_back(knapsack.Search(searches ? steps : 0));
    if (!duals.most_in_bins.empty())
      most_worth.back() = std::min(most_worth.back(), duals.most_in_bins[bin]);
    if (most_worth.back() > 0) scales.push_back(problem.bins[bin].price / most_worth.back());
  }
  double best = 0;
  for (const double scale : scales) {
    double bound = scale * total;
    for (size_t bin = 0; bin < problem.bins.size(); ++bin) {
      const auto stock = static_cast<double>(std::min(empty.Available(bin), empty.uncovered()));
      bound -= stock * std::max(scale * most_worth[bin] - problem.bins[bin].price, 0.0);
    }
    // The difference of two large sums is no more exact than they are.
    best = std::max(best, bound - scale * total * 1e-9);
  }
  return best;
}

}  // namespace

Cover CheapestCover(const CoverProblem& problem, ShouldStop should_stop) {
  const Cover empty(problem);
  const Worths worths = FluidWorths(empty);
  Cover best = CoverGreedily(empty, worths, /*reprices=*/true, should_stop);
  const Cover start = WithoutWorstBins(best, worths);
  constexpr int kDetours = 2;
  if (ItemsLeftIn(start) <= kMostItemsToMix) Diver(best, should_stop).Dive(start, kDetours);
  return best;
}

CostBound BoundOnCost(const CoverProblem& problem, ShouldStop should_stop) {
  constexpr int kSteps = 50'000;
  const Cover empty(problem);
  CostBound bound{.worths = FluidWorths(empty)};
  bound.cost = BoundFrom(empty, bound.worths, 0, should_stop);
  if (empty.uncovered() == 0 || ItemsLeftIn(empty) > kMostItemsToMix || should_stop()) return bound;
  std::set<Filled> known;
  const Cover start = CoverGreedily(empty, bound.worths, /*reprices=*/false, should_stop);
  for (const auto& [filled, copies] : start.bins()) known.insert(filled);
  const Mix mix = CheapestMix(empty, known, should_stop);
  bound.cost = std::max(bound.cost, BoundFrom(empty, mix.worths, kSteps, should_stop));
  return bound;
}

}  // namespace plimsoll::internal

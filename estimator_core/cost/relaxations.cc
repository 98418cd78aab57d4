#include "estimator_core/cost/relaxations.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "estimator_core/cost/knapsack.h"
#include "estimator_core/cost/programme.h"

namespace plimsoll::internal {
namespace {

// Both programmes start with a row for each bin's stock and for each limit. Costs are in units of
// the dearest bin, which suits the solver's tolerances in any currency.
class BinRows {
 public:
  explicit BinRows(const Cover& cover) : cover_(cover), problem_(cover.problem()) {}

  double unit() const { return problem_.Penalty() / 100; }
  int size() const { return static_cast<int>(problem_.bins.size() + problem_.limits); }

  std::vector<double> Least() const {
    std::vector<double> least;
    least.reserve(size());
    for (size_t bin = 0; bin < problem_.bins.size(); ++bin)
      least.push_back(-static_cast<double>(cover_.Available(bin)));
    for (size_t i = 0; i < problem_.limits; ++i)
      least.push_back(-std::max(cover_.LeftOfLimit(i), 0.0));
    return least;
  }

  LinearProgramme::Entries EntriesOf(size_t bin) const {
    LinearProgramme::Entries entries = {{bin, -1}};
    const std::vector<double>& shares = problem_.bins[bin].shares_of_limits;
    for (size_t i = 0; i < shares.size(); ++i) {
      if (shares[i] > 0) entries.emplace_back(problem_.bins.size() + i, -shares[i]);
    }
    return entries;
  }

  std::vector<double> Surcharges(const LinearProgramme& solved) const {
    std::vector<double> surcharges(problem_.bins.size());
    for (size_t bin = 0; bin < surcharges.size(); ++bin) {
      for (const auto& [row, amount] : EntriesOf(bin))
        surcharges[bin] -= amount * solved.DualOf(row) * unit();
    }
    return surcharges;
  }

 private:
  const Cover& cover_;
  const CoverProblem& problem_;
};

// Items that the same bins can take, and whose needs are in about the same proportion, pour alike.
struct Blend {
  std::vector<uint32_t> items;
  std::vector<double> needs;
  double count = 0;
};
// For each bin whether it takes the items, and then their proportions.
using Blends = std::map<std::string, Blend>;

Blends BlendsOf(const Cover& cover) {
  constexpr double kProportions = 24;
  const CoverProblem& problem = cover.problem();
  const size_t resources = problem.items[0].needs.size();
  std::vector<double> largest(resources, 1);
  for (const CoverProblem::Bin& bin : problem.bins) {
    if (bin.price > 0) std::ranges::transform(largest, bin.room, largest.begin(), std::ranges::max);
  }
  Blends blends;
  std::string key;
  std::vector<double> shares(resources);
  for (uint32_t item = 0; item < problem.items.size(); ++item) {
    if (cover.left()[item] == 0) continue;
    const std::vector<double>& needs = problem.items[item].needs;
    key.clear();
    for (size_t bin = 0; bin < problem.bins.size(); ++bin)
      key.push_back(cover.Available(bin) > 0 && problem.MostIn(problem.bins[bin], item) > 0 ? 1
                                                                                            : 0);
    std::ranges::transform(needs, largest, shares.begin(), std::divides());
    const double sum = std::accumulate(shares.begin(), shares.end(), 1e-300);
    for (const double share : shares) key.push_back(static_cast<char>(kProportions * share / sum));
    Blend& blend = blends[key];
    const auto count = static_cast<double>(cover.left()[item]);
    blend.items.push_back(item);
    blend.needs.resize(resources);
    for (size_t i = 0; i < resources; ++i) blend.needs[i] += needs[i] * count;
    blend.count += count;
  }
  return blends;
}

// After those of BinRows it has a row for each resource of each bin, and then for each blend.
class Fluid {
 public:
  explicit Fluid(const Cover& cover)
      : problem_(cover.problem()),
        bin_rows_(cover),
        blends_(BlendsOf(cover)),
        resources_(problem_.items[0].needs.size()),
        programme_(Least()) {}

  Worths Solve() {
    for (size_t bin = 0; bin < problem_.bins.size(); ++bin) {
      LinearProgramme::Entries entries = bin_rows_.EntriesOf(bin);
      for (size_t i = 0; i < resources_; ++i) entries.emplace_back(RowOf(bin, i), 1);
      programme_.AddColumn(problem_.bins[bin].price / bin_rows_.unit(), entries);
    }
    int row = RowOf(problem_.bins.size(), 0);
    for (const auto& [key, blend] : blends_) AddColumns(key, blend, row++);
    programme_.Solve();

    Worths worths{std::vector<double>(problem_.items.size()), bin_rows_.Surcharges(programme_)};
    for (const auto& [key, blend] : blends_) {
      for (const uint32_t item : blend.items) worths.of_items[item] = WorthOf(item, key);
    }
    // No item is worth more than its needs cost in any bin that takes it.
    for (size_t bin = 0; bin < problem_.bins.size(); ++bin) {
      double& most = worths.most_in_bins.emplace_back();
      for (size_t i = 0; i < resources_; ++i)
        most += programme_.DualOf(RowOf(bin, i)) * bin_rows_.unit();
    }
    return worths;
  }

 private:
  int RowOf(size_t bin, size_t resource) const {
    return bin_rows_.size() + static_cast<int>(bin * resources_ + resource);
  }

  std::vector<double> Least() const {
    std::vector<double> least = bin_rows_.Least();
    least.resize(RowOf(problem_.bins.size(), 0));
    for (const auto& [key, blend] : blends_) least.push_back(blend.count);
    return least;
  }

  void AddColumns(const std::string& takes, const Blend& blend, int row) {
    programme_.AddColumn(problem_.Penalty() / bin_rows_.unit(), {{row, 1}});
    for (size_t bin = 0; bin < problem_.bins.size(); ++bin) {
      if (takes[bin] == 0) continue;
      LinearProgramme::Entries entries = {{row, 1}};
      for (size_t i = 0; i < resources_; ++i) {
        if (blend.needs[i] > 0)
          entries.emplace_back(RowOf(bin, i),
                               -blend.needs[i] / blend.count / problem_.bins[bin].room[i]);
      }
      programme_.AddColumn(0, entries);
    }
  }

  // What its needs cost in the bin where they cost least.
  double WorthOf(uint32_t item, const std::string& takes) const {
    const std::vector<double>& needs = problem_.items[item].needs;
    double least = problem_.Penalty() / bin_rows_.unit();
    for (size_t bin = 0; bin < problem_.bins.size(); ++bin) {
      if (takes[bin] == 0) continue;
      double cost = 0;
      for (size_t i = 0; i < resources_; ++i) {
        if (needs[i] > 0)
          cost += programme_.DualOf(RowOf(bin, i)) * needs[i] / problem_.bins[bin].room[i];
      }
      least = std::min(least, cost);
    }
    return least * bin_rows_.unit();
  }

  const CoverProblem& problem_;
  const BinRows bin_rows_;
  const Blends blends_;
  const size_t resources_;
  LinearProgramme programme_;
};

// After those of BinRows it has a row for each item that is left, and a column for leaving it out.
class Master {
 public:
  explicit Master(const Cover& cover)
      : cover_(cover), problem_(cover.problem()), bin_rows_(cover), programme_(Least()) {
    for (const auto& [item, row] : row_of_)
      programme_.AddColumn(problem_.Penalty() / bin_rows_.unit(), {{row, 1}});
  }

  // False if it has the filling already.
  bool Add(const Filled& whole) {
    const auto [filled, is_new] = distinct_.insert(cover_.Clipped(whole));
    if (!is_new || filled->contents.empty() || cover_.Available(whole.bin) == 0) return false;
    LinearProgramme::Entries entries = bin_rows_.EntriesOf(whole.bin);
    for (const auto& [item, count] : filled->contents)
      entries.emplace_back(row_of_.at(item), count);
    programme_.AddColumn(problem_.bins[whole.bin].price / bin_rows_.unit(), entries);
    columns_.push_back(&*filled);
    return true;
  }

  Mix Solve() {
    programme_.Solve();
    Mix mix{{std::vector<double>(problem_.items.size()), bin_rows_.Surcharges(programme_)},
            {},
            programme_.cost() * bin_rows_.unit()};
    for (const auto& [item, row] : row_of_)
      mix.worths.of_items[item] = programme_.DualOf(row) * bin_rows_.unit();
    for (size_t i = 0; i < columns_.size(); ++i) {
      const double amount = programme_.AmountOf(static_cast<int>(row_of_.size() + i));
      if (amount > 1e-6) mix.amounts.emplace_back(*columns_[i], amount);
    }
    return mix;
  }

 private:
  std::vector<double> Least() {
    std::vector<double> least = bin_rows_.Least();
    for (uint32_t item = 0; item < problem_.items.size(); ++item) {
      if (cover_.left()[item] == 0) continue;
      row_of_[item] = static_cast<int>(least.size());
      least.push_back(static_cast<double>(cover_.left()[item]));
    }
    return least;
  }

  const Cover& cover_;
  const CoverProblem& problem_;
  const BinRows bin_rows_;
  std::map<uint32_t, int> row_of_;
  LinearProgramme programme_;
  std::set<Filled> distinct_;
  std::vector<const Filled*> columns_;
};

// Adds each bin's best filling, if it is worth more than it costs. True if there is any.
bool AddBetterFillings(const Cover& cover, const Worths& worths, int steps, Master& master,
                       std::set<Filled>& known) {
  // The last hundredths of a percent would take as many rounds as all the rest.
  constexpr double kLeastGain = 1 + 5e-4;
  bool has_added = false;
  for (size_t bin = 0; bin < cover.problem().bins.size(); ++bin) {
    if (cover.Available(bin) == 0) continue;
    const double cost = (cover.problem().bins[bin].price + worths.surcharges[bin]) * kLeastGain;
    Knapsack knapsack(cover.problem(), bin, worths.of_items, cover.left());
    knapsack.FillGreedily();
    if (steps > 0 && knapsack.worth() <= cost) knapsack.Search(steps);
    if (knapsack.worth() <= cost || !master.Add(knapsack.best())) continue;
    known.insert(knapsack.best());
    has_added = true;
  }
  return has_added;
}

}  // namespace

Worths FluidWorths(const Cover& cover) {
  if (cover.uncovered() > 0) return Fluid(cover).Solve();
  return {std::vector<double>(cover.problem().items.size()),
          std::vector<double>(cover.problem().bins.size())};
}

Mix CheapestMix(const Cover& cover, std::set<Filled>& known, ShouldStop should_stop) {
  constexpr int kMostRounds = 200;
  constexpr int kSteps = 2'000;
  Master master(cover);
  for (const Filled& filled : known) master.Add(filled);
  Mix mix = master.Solve();
  for (int round = 0; round < kMostRounds && !should_stop(); ++round) {
    if (!AddBetterFillings(cover, mix.worths, 0, master, known) &&
        !AddBetterFillings(cover, mix.worths, kSteps, master, known)) {
      break;
    }
    mix = master.Solve();
  }
  return mix;
}

}  // namespace plimsoll::internal

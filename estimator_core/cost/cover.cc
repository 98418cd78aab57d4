#include "estimator_core/cost/cover.h"

#include <algorithm>
#include <cmath>

namespace plimsoll::internal {

int64_t CoverProblem::MostIn(const Bin& bin, size_t item) const {
  auto most = static_cast<double>(bin.most_of[item]);
  const std::vector<double>& needs = items[item].needs;
  for (size_t i = 0; i < needs.size() && most > 0; ++i) {
    if (needs[i] * most > bin.room[i]) most = std::floor(bin.room[i] / needs[i]);
  }
  return static_cast<int64_t>(most);
}

double CoverProblem::Penalty() const {
  double dearest = 0;
  for (const Bin& bin : bins) dearest = std::max(dearest, bin.price);
  return dearest > 0 ? 100 * dearest : 1;
}

Cover::Cover(const CoverProblem& problem) : problem_(&problem), limits_left_(problem.limits, 1) {
  for (const CoverProblem::Item& item : problem.items) {
    left_.push_back(item.demand);
    uncovered_ += item.demand;
  }
  for (const CoverProblem::Bin& bin : problem.bins) bins_left_.push_back(bin.most);
}

bool Cover::Beats(const Cover& other) const {
  return uncovered_ != other.uncovered_ ? uncovered_ < other.uncovered_
                                        : cost_ < other.cost_ * (1 - 1e-9);
}

int64_t Cover::Available(size_t bin) const {
  auto most = static_cast<double>(bins_left_[bin]);
  const std::vector<double>& shares = problem_->bins[bin].shares_of_limits;
  for (size_t i = 0; i < shares.size(); ++i) {
    if (shares[i] > 0) most = std::min(most, std::floor(limits_left_[i] / shares[i] + 1e-9));
  }
  return std::max<int64_t>(static_cast<int64_t>(most), 0);
}

Filled Cover::Clipped(Filled filled) const {
  for (auto& [item, count] : filled.contents) count = std::min(count, left_[item]);
  std::erase_if(filled.contents, [](const auto& each) { return each.second == 0; });
  return filled;
}

bool Cover::Add(const Filled& filled, int64_t copies) {
  Filled clipped = Clipped(filled);
  copies = std::min(copies, Available(filled.bin));
  if (copies <= 0 || clipped.contents.empty()) return false;
  for (const auto& [item, count] : clipped.contents) copies = std::min(copies, left_[item] / count);
  for (const auto& [item, count] : clipped.contents) {
    left_[item] -= count * copies;
    uncovered_ -= count * copies;
  }
  const CoverProblem::Bin& bin = problem_->bins[filled.bin];
  bins_left_[filled.bin] -= copies;
  for (size_t i = 0; i < bin.shares_of_limits.size(); ++i)
    limits_left_[i] -= bin.shares_of_limits[i] * static_cast<double>(copies);
  cost_ += bin.price * static_cast<double>(copies);
  bins_.emplace_back(std::move(clipped), copies);
  return true;
}

}  // namespace plimsoll::internal

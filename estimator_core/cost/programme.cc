#include "estimator_core/cost/programme.h"

#include <ClpSimplex.hpp>
#include <algorithm>

namespace plimsoll::internal {

LinearProgramme::LinearProgramme(const std::vector<double>& least_by_row)
    : solver_(std::make_unique<ClpSimplex>()) {
  solver_->setLogLevel(0);
  // The callers' numbers are of like size, and scaling them anew for each solution is slow.
  solver_->scaling(0);
  solver_->resize(static_cast<int>(least_by_row.size()), 0);
  for (int row = 0; row < solver_->numberRows(); ++row)
    solver_->setRowBounds(row, least_by_row[row], COIN_DBL_MAX);
}

LinearProgramme::~LinearProgramme() = default;

void LinearProgramme::AddColumn(double cost, const Entries& entries) {
  costs_.push_back(cost);
  for (const auto& [row, amount] : entries) {
    rows_.push_back(row);
    amounts_.push_back(amount);
  }
  starts_.push_back(static_cast<int>(rows_.size()));
}

bool LinearProgramme::Solve() {
  // It bounds the time between two looks at a deadline, and needs no clock.
  constexpr int kMostIterations = 5'000;
  const bool is_first = solver_->numberColumns() == 0;
  solver_->addColumns(static_cast<int>(costs_.size()), nullptr, nullptr, costs_.data(),
                      starts_.data(), rows_.data(), amounts_.data());
  costs_.clear();
  starts_ = {0};
  rows_.clear();
  amounts_.clear();
  solver_->setMaximumIterations(kMostIterations);
  is_first ? solver_->dual() : solver_->primal();
  return solver_->isProvenOptimal();
}

double LinearProgramme::cost() const { return solver_->objectiveValue(); }

double LinearProgramme::AmountOf(int column) const { return solver_->getColSolution()[column]; }

double LinearProgramme::DualOf(int row) const { return std::max(solver_->getRowPrice()[row], 0.0); }

}  // namespace plimsoll::internal

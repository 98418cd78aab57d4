#pragma once

#include <memory>
#include <utility>
#include <vector>

class ClpSimplex;

namespace plimsoll::internal {

// A linear programme for COIN-OR CLP: the cheapest amounts of some columns, none negative, whose
// sum in each row is at least that row's amount. Columns can be added between solutions.
class LinearProgramme {
 public:
  // Rows, and the column's amount in each.
  using Entries = std::vector<std::pair<int, double>>;

  explicit LinearProgramme(const std::vector<double>& least_by_row);
  ~LinearProgramme();

  void AddColumn(double cost, const Entries& entries);
  // False if it gives up. The results are then of some point on the way.
  bool Solve();

  double cost() const;
  double AmountOf(int column) const;
  // What one more unit of the row would cost. Never negative.
  double DualOf(int row) const;

 private:
  std::unique_ptr<ClpSimplex> solver_;
  // The columns that the solver does not have yet.
  std::vector<double> costs_;
  std::vector<int> starts_ = {0};
  std::vector<int> rows_;
  std::vector<double> amounts_;
};

}  // namespace plimsoll::internal

#pragma once

#include <vector>

#include "absl/types/span.h"
#include "estimator_core/cost/cover.h"

namespace plimsoll::internal {

// Fills one bin with the items that are worth most together.
class Knapsack {
 public:
  // `worths` and `left` are by item.
  Knapsack(const CoverProblem& problem, size_t bin, absl::Span<const double> worths,
           absl::Span<const int64_t> left);

  // Finds a good filling quickly.
  void FillGreedily();
  // Looks for a better one for that many steps, and returns a worth that no filling exceeds.
  double Search(int steps);

  double worth() const { return best_worth_; }
  Filled best() const;

 private:
  // An item that the bin can take.
  struct Choice {
    uint32_t item;
    double worth;
    int64_t most;
    int64_t count = 0;
    // How many of the items in the bin it conflicts with.
    int blocked = 0;
    // For Search: its needs as one number.
    double weight = 0;
  };

  const double* NeedsOf(const Choice& choice) const {
    return &needs_[(&choice - choices_.data()) * room_.size()];
  }
  // How many more of it fit.
  int64_t RoomFor(const Choice& choice) const;
  void Put(Choice& choice, int64_t count);
  void KeepIfBest();
  void TopUp();
  bool SwapOne();
  // Sets the weights and `order_`, and returns the best worth if items could be split and only
  // their weight counted.
  double Weigh(absl::Span<const double> scarcity, std::vector<double>& used);
  void Descend(size_t depth, double weight_left);

  const CoverProblem& problem_;
  const size_t bin_;
  std::vector<Choice> choices_;
  // Those of each choice in turn.
  std::vector<double> needs_;
  std::vector<double> room_;
  double worth_ = 0;
  double best_worth_ = 0;
  std::vector<int64_t> best_counts_;
  // The most worth for their weight first.
  std::vector<Choice*> order_;
  int steps_left_ = 0;
};

}  // namespace plimsoll::internal

#include "estimator_core/cost/knapsack.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <tuple>

namespace plimsoll::internal {
namespace {

// A filling must be worth this many times another to be better, so that rounding decides nothing.
constexpr double kClearlyMore = 1 + 1e-9;

}  // namespace

Knapsack::Knapsack(const CoverProblem& problem, size_t bin, absl::Span<const double> worths,
                   absl::Span<const int64_t> left)
    : problem_(problem), bin_(bin), room_(problem.bins[bin].room) {
  for (uint32_t item = 0; item < worths.size(); ++item) {
    if (left[item] == 0 || worths[item] <= 0) continue;
    const int64_t most = std::min(left[item], problem.MostIn(problem.bins[bin], item));
    if (most == 0) continue;
    choices_.push_back({item, worths[item], most});
    needs_.insert(needs_.end(), problem.items[item].needs.begin(), problem.items[item].needs.end());
  }
  best_counts_.resize(choices_.size());
}

int64_t Knapsack::RoomFor(const Choice& choice) const {
  if (choice.blocked > 0) return 0;
  const double* needs = NeedsOf(choice);
  for (size_t i = 0; i < room_.size(); ++i) {
    if (needs[i] > room_[i]) return 0;
  }
  auto most = static_cast<double>(choice.most - choice.count);
  for (size_t i = 0; i < room_.size(); ++i) {
    if (needs[i] * most > room_[i]) most = std::floor(room_[i] / needs[i]);
  }
  return static_cast<int64_t>(most);
}

void Knapsack::Put(Choice& choice, int64_t count) {
  const bool was_in = choice.count > 0;
  choice.count += count;
  worth_ += choice.worth * static_cast<double>(count);
  const double* needs = NeedsOf(choice);
  for (size_t i = 0; i < room_.size(); ++i) room_[i] -= needs[i] * static_cast<double>(count);
  if (was_in == (choice.count > 0) || !problem_.bins[bin_].heeds_conflicts) return;
  for (const uint32_t item : problem_.items[choice.item].conflicts) {
    const auto other = std::ranges::lower_bound(choices_, item, {}, &Choice::item);
    if (other != choices_.end() && other->item == item) other->blocked += was_in ? -1 : 1;
  }
}

void Knapsack::KeepIfBest() {
  if (worth_ <= best_worth_ * kClearlyMore) return;
  best_worth_ = worth_;
  std::ranges::transform(choices_, best_counts_.begin(), &Choice::count);
}

// Takes the item with the most worth for its share of what is left, so that the resources run out
// together.
void Knapsack::TopUp() {
  std::vector<double> scarcity(room_.size());
  while (true) {
    std::ranges::transform(room_, scarcity.begin(), [](double room) { return 1 / (room + 1); });
    Choice* best = nullptr;
    double best_ratio = 0;
    for (Choice& choice : choices_) {
      if (choice.count == choice.most) continue;
      const double share =
          std::inner_product(scarcity.begin(), scarcity.end(), NeedsOf(choice), 0.0);
      if (choice.worth <= best_ratio * share || RoomFor(choice) == 0) continue;
      best = &choice;
      best_ratio = choice.worth / share;
    }
    if (best == nullptr) return;
    constexpr int64_t kPartsOfRoom = 8;
    Put(*best, std::max<int64_t>(RoomFor(*best) / kPartsOfRoom, 1));
  }
}

// Puts as many of one item as fit in the place of one of another, if that gains anything.
bool Knapsack::SwapOne() {
  Choice* best_out = nullptr;
  Choice* best_in = nullptr;
  double best_gain = worth_ * (kClearlyMore - 1);
  for (Choice& out : choices_) {
    if (out.count == 0) continue;
    Put(out, -1);
    for (Choice& in : choices_) {
      if (in.worth * static_cast<double>(in.most - in.count) <= best_gain + out.worth) continue;
      const double gain = in.worth * static_cast<double>(RoomFor(in)) - out.worth;
      if (gain > best_gain) std::tie(best_out, best_in, best_gain) = std::tuple(&out, &in, gain);
    }
    Put(out, 1);
  }
  if (best_in == nullptr) return false;
  Put(*best_out, -1);
  Put(*best_in, RoomFor(*best_in));
  return true;
}

void Knapsack::FillGreedily() {
  constexpr int kMostSwaps = 6;
  TopUp();
  for (int i = 0; i < kMostSwaps && SwapOne(); ++i) TopUp();
  KeepIfBest();
  for (Choice& choice : choices_) Put(choice, -choice.count);
  worth_ = 0;
}

double Knapsack::Weigh(absl::Span<const double> scarcity, std::vector<double>& used) {
  order_.clear();
  for (Choice& choice : choices_) {
    choice.weight = std::inner_product(scarcity.begin(), scarcity.end(), NeedsOf(choice),
                                       std::numeric_limits<double>::min());
    order_.push_back(&choice);
  }
  std::ranges::sort(order_, {}, [](const Choice* each) {
    return std::pair(each->weight / each->worth, each->item);
  });
  used.assign(room_.size(), 0);
  double weight_left = std::inner_product(scarcity.begin(), scarcity.end(), room_.begin(), 0.0);
  double worth = 0;
  for (const Choice* choice : order_) {
    const double count = std::min(static_cast<double>(choice->most), weight_left / choice->weight);
    if (count <= 0) break;
    weight_left -= count * choice->weight;
    worth += count * choice->worth;
    for (size_t i = 0; i < used.size(); ++i) used[i] += count * NeedsOf(*choice)[i];
  }
  return worth;
}

void Knapsack::Descend(size_t depth, double weight_left) {
  KeepIfBest();
  for (; depth < order_.size() && steps_left_ >= 0; ++depth) {
    Choice& choice = *order_[depth];
    if (worth_ + weight_left * choice.worth / choice.weight <= best_worth_ * kClearlyMore) return;
    --steps_left_;
    const int64_t most = RoomFor(choice);
    Put(choice, most);
    for (; choice.count > 0 && steps_left_ >= 0; Put(choice, -1))
      Descend(depth + 1, weight_left - static_cast<double>(choice.count) * choice.weight);
    Put(choice, -choice.count);
  }
}

// Any way to weigh the resources against each other gives a true bound. A resource that the split
// items overfill is weighed more in the next round, which tightens it.
double Knapsack::Search(int steps) {
  constexpr int kRounds = 12;
  std::vector<double> scarcity(room_.size());
  std::ranges::transform(room_, scarcity.begin(), [](double room) { return 1 / (room + 1); });
  std::vector<double> best_scarcity = scarcity;
  std::vector<double> used;
  double bound = std::numeric_limits<double>::infinity();
  for (int round = 0; round < kRounds; ++round) {
    const double worth = Weigh(scarcity, used);
    if (worth < bound) std::tie(bound, best_scarcity) = std::pair(worth, scarcity);
    for (size_t i = 0; i < used.size(); ++i) {
      const double excess = std::clamp(used[i] / (room_[i] + 1) - 1, -1.0, 1.0);
      scarcity[i] *= 1 + excess * std::min(0.95, 3.0 / (round + 1));
    }
  }
  if (steps == 0) return bound * kClearlyMore;
  Weigh(best_scarcity, used);
  steps_left_ = steps;
  Descend(0, std::inner_product(room_.begin(), room_.end(), best_scarcity.begin(), 0.0));
  return (steps_left_ >= 0 ? best_worth_ : bound) * kClearlyMore * kClearlyMore;
}

Filled Knapsack::best() const {
  Filled filled{bin_};
  for (size_t i = 0; i < choices_.size(); ++i) {
    if (best_counts_[i] > 0) filled.contents.emplace_back(choices_[i].item, best_counts_[i]);
  }
  return filled;
}

}  // namespace plimsoll::internal

#include "estimator_core/packing/sets/pack_sets.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "estimator_core/packing/sets/methods.h"
#include "estimator_core/resources/saturating.h"

namespace plimsoll {
namespace {

// A few milliseconds' worth.
constexpr int64_t kSearchSteps = 200'000;

// The most sets, from `known` to `bound`, that bisection finds `packs` to accept.
int64_t Improve(int64_t known, int64_t bound, absl::FunctionRef<bool(int64_t)> packs,
                ShouldStop should_stop) {
  // One more comes first, so that a method with nothing to add costs a single attempt.
  for (int64_t sets = known + 1; known < bound && !should_stop(); sets = (known + bound + 1) / 2) {
    if (packs(sets)) {
      known = sets;
    } else {
      bound = sets - 1;
    }
  }
  return known;
}

// Classes that nodes cannot tell apart are packed as one, in an order that the caller's has no
// part in. `positions` gets, for each of `classes`, the merged class that it went into.
std::vector<PodClass> Merged(absl::Span<const PodClass> classes, std::vector<size_t>& positions) {
  const auto is_less = [&](size_t a, size_t b) {
    const PodClass& first = classes[a];
    const PodClass& second = classes[b];
    return first.footprint != second.footprint ? first.footprint < second.footprint
                                               : first.eligible.words() < second.eligible.words();
  };
  std::vector<size_t> order(classes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, is_less);
  std::vector<PodClass> merged;
  positions.resize(classes.size());
  for (size_t i = 0; i < order.size(); ++i) {
    if (i == 0 || is_less(order[i - 1], order[i])) {
      merged.push_back(classes[order[i]]);
    } else {
      merged.back().replicas += classes[order[i]].replicas;
    }
    positions[order[i]] = merged.size() - 1;
  }
  return merged;
}

struct BestPacking {
  int64_t sets = 0;
  // Runs the method that reached them once more.
  std::function<void(const SetProblem&, int64_t)> repeat;

  void Offer(int64_t reached, decltype(repeat) method) {
    if (reached > sets) *this = {reached, std::move(method)};
  }
};

BestPacking TryAllMethods(const SetProblem& problem, ShouldStop should_stop) {
  const int64_t bound = problem.upper_bound;
  BestPacking best;
  for (const PartOrder order : {PartOrder::kHardestFirst, PartOrder::kEasiestFirst}) {
    if (best.sets == bound) return best;
    best.Offer(FirstFitSets(problem, order, should_stop),
               [=](const SetProblem& same, int64_t) { FirstFitSets(same, order, should_stop); });
  }
  const auto pro_rata = [&](int64_t sets) { return PacksProRata(problem, sets); };
  best.Offer(Improve(best.sets, bound, pro_rata, should_stop), PacksProRata);
  if (best.sets < bound && !should_stop()) {
    const HardestFirst hardest_first(problem);
    const auto packs = [&](int64_t sets) { return hardest_first.Packs(sets); };
    best.Offer(Improve(best.sets, bound, packs, should_stop),
               [](const SetProblem& same, int64_t sets) { HardestFirst(same).Packs(sets); });
  }
  int64_t steps_left = kSearchSteps;
  while (best.sets < bound && !should_stop() && PacksBySearch(problem, best.sets + 1, steps_left)) {
    best.Offer(best.sets + 1, [](const SetProblem& same, int64_t sets) {
      int64_t steps = kSearchSteps;
      PacksBySearch(same, sets, steps);
    });
  }
  return best;
}

}  // namespace

int32_t PackSets(const Room& room, absl::Span<const PodClass> classes, int32_t limit,
                 ShouldStop should_stop) {
  if (classes.empty() || limit == 0) return limit;
  if (classes.size() == 1)
    return std::min(limit, ClampToCount(room.Count(classes[0]) / classes[0].replicas));
  return internal::PackAndPlaceSets(room, classes, limit, should_stop, 0, [](auto...) {});
}

int32_t internal::PackAndPlaceSets(const Room& room, absl::Span<const PodClass> classes,
                                   int32_t limit, ShouldStop should_stop,
                                   std::optional<int32_t> sets_to_place, PlacePods place) {
  std::vector<size_t> positions;
  SetProblem problem = MakeSetProblem(room, Merged(classes, positions));
  problem.upper_bound = std::min<int64_t>(problem.upper_bound, limit);
  const BestPacking best = TryAllMethods(problem, should_stop);
  const int64_t sets = sets_to_place.value_or(best.sets);
  if (sets == 0 || sets > best.sets) return static_cast<int32_t>(best.sets);

  const size_t nodes = problem.slots.size();
  std::vector<int64_t> tally(problem.parts.size() * nodes);
  problem.free.TallyIn(tally.data());
  best.repeat(problem, best.sets);
  for (size_t i = 0; i < classes.size(); ++i) {
    int64_t left = classes[i].replicas * sets;
    for (size_t node = 0; node < nodes && left > 0; ++node) {
      int64_t& packed = tally[positions[i] * nodes + node];
      const int64_t pods = std::min(left, packed);
      if (pods > 0) place(i, problem.slots[node], pods);
      packed -= pods;
      left -= pods;
    }
  }
  return static_cast<int32_t>(best.sets);
}

}  // namespace plimsoll

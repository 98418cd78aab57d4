#include "estimator_core/packing/sets/pack_sets.h"

#include <algorithm>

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

}  // namespace

int32_t PackSets(const Room& room, absl::Span<const PodClass> classes, int32_t limit,
                 ShouldStop should_stop) {
  if (classes.empty() || limit == 0) return limit;
  if (classes.size() == 1) {
    return std::min(limit, ClampToCount(room.Count(classes[0]) / classes[0].replicas));
  }

  SetProblem problem = MakeSetProblem(room, classes);
  const int64_t bound = problem.upper_bound = std::min<int64_t>(problem.upper_bound, limit);
  int64_t best = 0;
  for (const PartOrder order : {PartOrder::kHardestFirst, PartOrder::kEasiestFirst}) {
    if (best < bound) best = std::max(best, FirstFitSets(problem, order, should_stop));
  }
  best =
      Improve(best, bound, [&](int64_t sets) { return PacksProRata(problem, sets); }, should_stop);
  if (best < bound && !should_stop()) {
    const HardestFirst hardest_first(problem);
    best =
        Improve(best, bound, [&](int64_t sets) { return hardest_first.Packs(sets); }, should_stop);
  }
  int64_t steps_left = kSearchSteps;
  while (best < bound && !should_stop() && PacksBySearch(problem, best + 1, steps_left)) ++best;
  return static_cast<int32_t>(best);
}

}  // namespace plimsoll

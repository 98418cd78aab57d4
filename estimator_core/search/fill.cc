#include "estimator_core/search/fill.h"

#include <numeric>
#include <set>

#include "estimator_core/packing/sets/pack_sets.h"
#include "estimator_core/packing/sets/set_problem.h"
#include "estimator_core/resources/saturating.h"
#include "estimator_core/search/emptiest_first.h"

namespace plimsoll::internal {
namespace {

// As many as the Fit call takes in one set.
constexpr size_t kMostClassesInSet = 64;

// Packing sees nothing but what each pod takes.
bool CanBePacked(const Trial& trial, absl::Span<const Candidates> classes) {
  return std::ranges::all_of(classes, [&](const Candidates& each) {
    return each.rules.empty() && !trial[each.id].has_shared_uses &&
           !trial.HasTangledDevices(each.id);
  });
}

std::vector<PodClass> PodsOf(absl::Span<const Candidates> classes) {
  std::vector<PodClass> pods;
  for (const Candidates& each : classes) pods.push_back(each.pods);
  return pods;
}

int32_t PlacePacked(Trial& trial, absl::Span<const Candidates> classes, int32_t limit,
                    std::optional<int32_t> sets_to_place, ShouldStop should_stop,
                    std::vector<Placement>& log) {
  return PackAndPlaceSets(
      trial.room(), PodsOf(classes), limit, should_stop, sets_to_place,
      [&](size_t i, Slot slot, int64_t pods) {
        log.push_back({classes[i].id, slot, trial.Place(classes[i].id, slot, pods)});
      });
}

// Places all of `sets` copies, or nothing.
bool PlaceWholeSets(Trial& trial, absl::Span<const Candidates> classes, int32_t sets,
                    ShouldStop should_stop, std::vector<Placement>& log) {
  if (CanBePacked(trial, classes)) {
    // The packing methods are heuristics, so a search without a limit may find what this one
    // missed.
    return PlacePacked(trial, classes, sets, sets, should_stop, log) >= sets ||
           PlacePacked(trial, classes, kMaxCount, sets, should_stop, log) >= sets;
  }
  Trial::Checkpoint checkpoint(trial);
  std::vector<Placement> placed;
  if (PlaceEmptiestFirst(trial, classes, sets, should_stop, &placed).sets < sets) return false;
  checkpoint.Keep();
  log.insert(log.end(), placed.begin(), placed.end());
  return true;
}

// The numbers of equal sets into which the pods can be divided, the largest first.
std::set<int32_t, std::greater<>> WaysToDivide(absl::Span<const Wanted> wanted) {
  int64_t common = 0;
  for (const Wanted& each : wanted) common = std::gcd(common, each.pods);
  std::set<int32_t, std::greater<>> ways;
  for (int64_t sets = 1; sets * sets <= common && common <= kMaxCount; ++sets) {
    if (common % sets == 0) ways.insert({ClampToCount(sets), ClampToCount(common / sets)});
  }
  return ways;
}

}  // namespace

Filling FillWithSets(Trial& trial, absl::Span<const Candidates> classes, int32_t limit,
                     int32_t most_to_place, ShouldStop should_stop) {
  if (limit == 0) return {.exact = true};
  if (classes.size() == 1) {
    const int64_t per_set = classes[0].pods.replicas;
    if (auto filling = trial.Count(classes[0], ClampToCount(absl::int128(limit) * per_set))) {
      filling->sets = static_cast<int32_t>(filling->sets / per_set);
      return *std::move(filling);
    }
  } else if (CanBePacked(trial, classes)) {
    std::vector<Placement> log;
    Filling filling{.sets = PlacePacked(trial, classes, limit, std::nullopt, should_stop, log)};
    if (filling.sets < limit)
      filling.obstacles = PlaceEmptiestFirst(trial, classes, 1, should_stop).obstacles;
    return filling;
  }
  Filling filling = PlaceEmptiestFirst(trial, classes, std::min(limit, most_to_place), should_stop);
  if (filling.sets == most_to_place && most_to_place < limit) {
    filling.exact = false;
    filling.stopped_by = Reason{"countLimit", "", "where counting stopped; more may fit"};
  }
  return filling;
}

void PlaceAsCounted(Trial& trial, std::vector<Wanted> wanted, const NodeSet& nodes,
                    ShouldStop should_stop, std::vector<Placement>& log) {
  std::erase_if(wanted, [&](const Wanted& each) {
    return each.pods == 0 || trial[each.pod_class].impossible;
  });
  if (wanted.empty() || wanted.size() > kMostClassesInSet) return;
  if (wanted.size() == 1 && trial.RulesOf(wanted[0].pod_class).empty()) return;
  // Most plans are for pods that have no room, which this finds out in a few microseconds.
  for (const auto& [id, pods] : wanted) {
    PodClass anywhere{trial[id].footprint, trial[id].eligible};
    anywhere.eligible.Grow(trial.room().slots());
    anywhere.eligible.KeepOnly(nodes);
    if (trial.room().Count(anywhere) < (wanted.size() == 1 ? 1 : pods)) return;
  }

  std::vector<Candidates> classes = trial.CandidatesFor(wanted, should_stop);
  for (Candidates& each : classes) each.pods.eligible.KeepOnly(nodes);
  if (should_stop()) return;
  if (classes.size() == 1) {
    // Where arithmetic gives the count, every order reaches it.
    if (!trial.Count(classes[0], ClampToCount(wanted[0].pods)))
      PlaceEmptiestFirst(trial, classes, 1, should_stop, &log);
    return;
  }
  if (MakeSetProblem(trial.room(), PodsOf(classes)).upper_bound == 0) return;
  for (const int32_t sets : WaysToDivide(wanted)) {
    for (size_t i = 0; i < classes.size(); ++i) classes[i].pods.replicas = wanted[i].pods / sets;
    if (should_stop() || PlaceWholeSets(trial, classes, sets, should_stop, log)) return;
  }
}

}  // namespace plimsoll::internal

#include <algorithm>
#include <vector>

#include "estimator_core/packing/sets/methods.h"

namespace plimsoll {
namespace {

// Room only shrinks, so a part never goes back to a node that it has passed.
struct Cursor {
  const SetPart* part = nullptr;
  size_t node = 0;
};

bool PlaceOneSet(std::vector<Cursor>& cursors, FreeTable& free) {
  for (auto& [part, node] : cursors) {
    int64_t left = part->per_set;
    while ((left -= free.Fill(*part, node, left)) > 0) {
      if (++node == free.nodes()) return false;
    }
  }
  return true;
}

// Places the sets that fit with no cursor moving, up to `limit`, and returns their number.
// `load` is scratch space shaped like `free`, and zero between calls.
int64_t PlaceRun(const std::vector<Cursor>& cursors, int64_t limit, FreeTable& free,
                 FreeTable& load) {
  int64_t sets = limit;
  for (const auto& [part, node] : cursors) {
    sets = std::min(sets, part->alone[node] / part->per_set);
    for (const auto& [resource, amount] : part->needs) {
      int64_t& per_set = load.At(node, resource);
      if (sets == 0 || amount * part->per_set > free.At(node, resource) - per_set) {
        sets = 0;
        break;
      }
      per_set += amount * part->per_set;
      sets = std::min(sets, free.At(node, resource) / per_set);
    }
  }
  for (const auto& [part, node] : cursors) {
    for (const auto& need : part->needs) load.At(node, need.resource) = 0;
    free.Place(*part, node, sets * part->per_set);
  }
  return sets;
}

}  // namespace

int64_t FirstFitSets(const SetProblem& problem, PartOrder order, ShouldStop should_stop) {
  std::vector<Cursor> cursors;
  cursors.reserve(problem.parts.size());
  for (const SetPart& part : problem.parts) cursors.push_back({.part = &part});
  if (order == PartOrder::kEasiestFirst) std::ranges::reverse(cursors);

  FreeTable free = problem.free;
  FreeTable load(free.nodes(), free.resources());
  int64_t sets = 0;
  for (int64_t round = 1; sets < problem.upper_bound && PlaceOneSet(cursors, free); ++round) {
    ++sets;
    sets += PlaceRun(cursors, problem.upper_bound - sets, free, load);
    constexpr int64_t kRoundsBetweenChecks = 256;
    if (round % kRoundsBetweenChecks == 0 && should_stop()) break;
  }
  return sets;
}

}  // namespace plimsoll

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "estimator_core/packing/sets/methods.h"

namespace plimsoll {
namespace {

struct Progress {
  const SetPart* part = nullptr;
  int64_t pods_left = 0;
  // The part's capacity on this node and the ones after it.
  int64_t capacity_left = 0;
  // The pods that this node owes the part, going by its share of that capacity.
  double share = 0;
};

// Sets each part's share, and returns the factor by which all shares together just fill the node.
double ShareOut(std::vector<Progress>& parts, const FreeTable& free, size_t node,
                std::vector<double>& load) {
  std::ranges::fill(load, 0);
  for (Progress& each : parts) {
    const int32_t alone = each.part->alone[node];
    each.share = alone == 0 ? 0
                            : static_cast<double>(each.pods_left) * alone /
                                  static_cast<double>(each.capacity_left);
    for (const auto& [resource, amount] : each.part->needs) {
      load[resource] += each.share * static_cast<double>(amount);
    }
  }
  double factor = std::numeric_limits<double>::max();
  for (size_t resource = 0; resource < load.size(); ++resource) {
    if (load[resource] > 0) {
      factor = std::min(factor, static_cast<double>(free.At(node, resource)) / load[resource]);
    }
  }
  return factor;
}

}  // namespace

bool PacksProRata(const SetProblem& problem, int64_t sets) {
  std::vector<Progress> parts;
  parts.reserve(problem.parts.size());
  for (const SetPart& part : problem.parts) {
    parts.push_back({&part, part.per_set * sets, part.capacity});
  }
  FreeTable free = problem.free;
  std::vector<double> load(free.resources());
  for (size_t node = 0; node < free.nodes(); ++node) {
    // Doubles only steer the mix. What fits is decided in integers.
    const double factor = ShareOut(parts, free, node, load);
    for (Progress& each : parts) {
      const double wanted =
          std::min(std::floor(each.share * factor + 0.5), static_cast<double>(each.pods_left));
      each.pods_left -=
          free.Fill(*each.part, node, std::min(static_cast<int64_t>(wanted), each.pods_left));
    }
    for (Progress& each : parts) {
      each.pods_left -= free.Fill(*each.part, node, each.pods_left);
      each.capacity_left -= each.part->alone[node];
      if (each.pods_left > each.capacity_left) return false;
    }
  }
  return true;
}

}  // namespace plimsoll

#include <algorithm>
#include <utility>
#include <vector>

#include "estimator_core/packing/sets/methods.h"

namespace plimsoll {

HardestFirst::HardestFirst(const SetProblem& problem)
    : problem_(problem), node_order_(problem.parts.size()) {
  // What each node is worth to the later parts, a scarce part counting for more.
  std::vector<double> worth(problem.free.nodes());
  std::vector<std::pair<double, uint32_t>> cost_per_pod;
  for (size_t i = problem.parts.size(); i-- > 0;) {
    const SetPart& part = problem.parts[i];
    const double scarcity = static_cast<double>(part.per_set) / static_cast<double>(part.capacity);
    cost_per_pod.clear();
    for (uint32_t node = 0; node < worth.size(); ++node) {
      if (part.alone[node] == 0) continue;
      cost_per_pod.emplace_back(worth[node] / part.alone[node], node);
      worth[node] += scarcity * part.alone[node];
    }
    std::ranges::sort(cost_per_pod);
    for (const auto& [cost, node] : cost_per_pod) node_order_[i].push_back(node);
  }
}

bool HardestFirst::Packs(int64_t sets) const {
  FreeTable free = problem_.free;
  for (size_t i = 0; i < problem_.parts.size(); ++i) {
    const SetPart& part = problem_.parts[i];
    int64_t left = part.per_set * sets;
    for (const uint32_t node : node_order_[i]) {
      left -= free.Fill(part, node, left);
      if (left == 0) break;
    }
    if (left > 0) return false;
  }
  return true;
}

}  // namespace plimsoll

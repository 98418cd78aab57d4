#include "estimator_core/scaling/consolidate/steps.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"

namespace plimsoll::internal {

ConsolidationPlan::Step Joined(const ConsolidationPlan::Step& first,
                               const ConsolidationPlan::Step& second) {
  ConsolidationPlan::Step joined{first.added, first.drained, {}, first.saving + second.saving};
  joined.added.insert(joined.added.end(), second.added.begin(), second.added.end());
  for (const size_t node : second.drained) {
    if (std::erase(joined.added, node) == 0) joined.drained.push_back(node);
  }
  absl::flat_hash_map<const StoredPod*, size_t> first_home;
  for (const ConsolidationPlan::Move& move : first.moves) {
    if (std::ranges::count(second.drained, move.to) > 0) {
      first_home[move.pod] = move.from;
    } else {
      joined.moves.push_back(move);
    }
  }
  for (const auto& [pod, from, to] : second.moves)
    joined.moves.push_back({pod, first_home.try_emplace(pod, from).first->second, to});
  return joined;
}

}  // namespace plimsoll::internal

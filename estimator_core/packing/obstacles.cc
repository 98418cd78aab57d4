#include "estimator_core/packing/obstacles.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace plimsoll::internal {
namespace {

// The obstacles on one node, as positions in the footprint and among the rules.
struct Blockage {
  std::vector<size_t> unoffered;
  std::vector<size_t> short_of;
  std::vector<size_t> rules;

  size_t resources() const { return unoffered.size() + short_of.size(); }
  auto operator<=>(const Blockage&) const = default;
};

std::map<Blockage, int> NodesByBlockage(const PodClass& pods,
                                        absl::Span<const DomainRule* const> rules, const Room& room,
                                        absl::Span<const int32_t> placed) {
  std::vector<absl::Span<const int64_t>> free;
  std::vector<absl::Span<const int64_t>> allocatable;
  for (const auto& [resource, amount] : pods.footprint) {
    free.push_back(room.Free(resource));
    allocatable.push_back(room.Allocatable(resource));
  }
  std::map<Blockage, int> nodes;
  Blockage here;
  pods.eligible.ForEach([&](Slot slot) {
    for (auto* positions : {&here.unoffered, &here.short_of, &here.rules}) positions->clear();
    for (size_t i = 0; i < free.size(); ++i) {
      const int64_t amount = pods.footprint[i].second;
      if (free[i].empty() || (!allocatable[i].empty() && allocatable[i][slot] == 0)) {
        here.unoffered.push_back(i);
      } else if (free[i][slot] - (placed.empty() ? 0 : amount * placed[slot]) < amount) {
        here.short_of.push_back(i);
      }
    }
    for (size_t i = 0; i < rules.size(); ++i) {
      if (!rules[i]->Allows(slot)) here.rules.push_back(i);
    }
    ++nodes[here];
  });
  return nodes;
}

}  // namespace

Obstacles FindObstacles(const PodClass& pods, absl::Span<const DomainRule* const> rules,
                        const Room& room, absl::Span<const int32_t> placed) {
  const std::map<Blockage, int> nodes = NodesByBlockage(pods, rules, room, placed);
  if (nodes.empty()) return {};
  const Blockage& nearest =
      std::ranges::min_element(nodes, {}, [](const auto& each) {
        const Blockage& blockage = each.first;
        return std::tuple(!blockage.unoffered.empty(), blockage.resources() > 0,
                          blockage.resources() + blockage.rules.size(), -each.second);
      })->first;
  Obstacles obstacles;
  for (const size_t i : nearest.rules) obstacles.rules.push_back(rules[i]->reason);
  for (const auto* positions : {&nearest.unoffered, &nearest.short_of}) {
    for (const size_t i : *positions) obstacles.resources.push_back(pods.footprint[i].first);
  }
  return obstacles;
}

}  // namespace plimsoll::internal

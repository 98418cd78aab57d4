#include "estimator_core/packing/room.h"

#include <algorithm>

#include "absl/container/inlined_vector.h"
#include "estimator_core/packing/count_per_node.h"
#include "estimator_core/rules/scheduling/eligible_nodes.h"

namespace plimsoll {

PodClass Classify(const Snapshot& snapshot, const Component& component) {
  return {.footprint = PodFootprint(component.shape.requests),
          .eligible = EligibleNodes(*snapshot.nodes, component.shape.constraints),
          .replicas = component.replicas};
}

absl::Span<const int64_t> Room::Free(absl::string_view resource) const {
  if (const auto column = changed_.find(resource); column != changed_.end()) return column->second;
  const auto columns = snapshot_.resources.find(resource);
  if (columns == snapshot_.resources.end()) return {};
  return *columns->second.free;
}

absl::Span<const int64_t> Room::Allocatable(absl::string_view resource) const {
  const auto columns = snapshot_.resources.find(resource);
  if (columns == snapshot_.resources.end()) return {};
  return *columns->second.allocatable;
}

int64_t Room::Count(const PodClass& pods, std::vector<int32_t>* per_node) const {
  if (per_node != nullptr) per_node->assign(snapshot_.nodes->slots, 0);
  absl::InlinedVector<Demand, 4> demands;
  for (const auto& [resource, amount] : pods.footprint) {
    const absl::Span<const int64_t> free = Free(resource);
    if (free.empty()) return 0;
    demands.push_back({free.data(), amount});
  }
  return CountPerNode(demands, pods.eligible, per_node != nullptr ? per_node->data() : nullptr);
}

void Room::Place(const PodClass& pods, Slot slot, int64_t count) {
  for (const auto& [resource, amount] : pods.footprint) Editable(resource)[slot] -= amount * count;
}

void Room::Reserve(const Amounts& footprint, Slot slot) {
  for (const auto& [resource, amount] : footprint) {
    if (Free(resource).empty()) continue;
    int64_t& free = Editable(resource)[slot];
    free -= std::min(free, amount);
  }
}

Column& Room::Editable(const std::string& resource) {
  Column& column = changed_[resource];
  if (column.empty()) column = *snapshot_.resources.at(resource).free;
  return column;
}

}  // namespace plimsoll

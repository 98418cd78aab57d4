#include "estimator_core/packing/room.h"

#include <algorithm>

#include "absl/container/inlined_vector.h"
#include "estimator_core/packing/count_per_node.h"

namespace plimsoll {

// The three that most pods need come first, so that a search seldom goes further.
Room::Room(const Snapshot& snapshot) : slots_(snapshot.nodes->slots) {
  resources_.reserve(snapshot.resources.size());
  for (const auto& [name, columns] : snapshot.resources)
    resources_.push_back({name, *columns.allocatable, *columns.free});
  std::ranges::partition(resources_, [](const Resource& each) {
    return each.name == kCpu || each.name == kMemory || each.name == kPods;
  });
}

size_t Room::PositionOf(absl::string_view resource) const {
  return std::ranges::find_if(resources_,
                              [&](const Resource& each) { return each.name == resource; }) -
         resources_.begin();
}

absl::Span<const int64_t> Room::Free(absl::string_view resource) const {
  const size_t i = PositionOf(resource);
  if (i == resources_.size()) return {};
  return resources_[i].free.empty() ? resources_[i].free_in_snapshot : resources_[i].free;
}

absl::Span<const int64_t> Room::Allocatable(absl::string_view resource) const {
  const size_t i = PositionOf(resource);
  return i == resources_.size() ? absl::Span<const int64_t>() : resources_[i].allocatable;
}

int64_t Room::Count(const PodClass& pods, std::vector<int32_t>* per_node) const {
  if (per_node != nullptr) per_node->assign(slots(), 0);
  return Count(pods.footprint, pods.eligible, per_node != nullptr ? per_node->data() : nullptr);
}

double Room::RoughCount(const PodClass& pods) const {
  constexpr size_t kBlocks = 2;
  NodeSet sample = pods.eligible;
  const double scale = sample.Thin(kBlocks);
  return scale * static_cast<double>(Count(pods.footprint, sample, nullptr));
}

int64_t Room::Count(const Amounts& footprint, const NodeSet& nodes, int32_t* per_node) const {
  absl::InlinedVector<Demand, 4> demands;
  for (const auto& [resource, amount] : footprint) {
    const absl::Span<const int64_t> free = Free(resource);
    if (free.empty()) return 0;
    demands.push_back({free.data(), amount});
  }
  return CountPerNode(demands, nodes, per_node);
}

void Room::Reserve(const Amounts& footprint, Slot slot) {
  for (const auto& [resource, amount] : footprint) {
    const absl::Span<int64_t> free = Editable(resource);
    if (!free.empty()) free[slot] -= std::min(free[slot], amount);
  }
}

absl::Span<int64_t> Room::Editable(absl::string_view resource) {
  const size_t i = PositionOf(resource);
  if (i == resources_.size()) return {};
  Resource& found = resources_[i];
  if (found.free.empty())
    found.free.assign(found.free_in_snapshot.begin(), found.free_in_snapshot.end());
  return absl::MakeSpan(found.free);
}

void Room::AddResource(const std::string& resource, Column free) {
  const size_t i = PositionOf(resource);
  if (i == resources_.size()) resources_.push_back({resource});
  resources_[i].free = std::move(free);
}

}  // namespace plimsoll

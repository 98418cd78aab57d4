#include "estimator_core/packing/room.h"

#include <algorithm>

#include "absl/container/inlined_vector.h"
#include "estimator_core/constraints/shortage.h"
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
  if (i == resources_.size()) return {};
  const Resource& found = resources_[i];
  return found.own_allocatable.empty() ? found.allocatable : found.own_allocatable;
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

void Room::AddResource(const std::string& resource, Column free, Reason shortage) {
  AddResource(resource, std::move(free));
  shortages_.emplace_back(resource, std::move(shortage));
}

void Room::Offer(const std::string& resource, const Column& allocatable, const Column& free) {
  if (PositionOf(resource) == resources_.size()) resources_.push_back({resource});
  Resource& own = resources_[PositionOf(resource)];
  Editable(resource);
  if (own.own_allocatable.empty())
    own.own_allocatable.assign(own.allocatable.begin(), own.allocatable.end());
  own.free.resize(slots_);
  own.own_allocatable.resize(slots_);
  for (Slot slot = 0; slot < allocatable.size(); ++slot) {
    if (allocatable[slot] == 0) continue;
    own.own_allocatable[slot] = allocatable[slot];
    own.free[slot] = free[slot];
  }
}

Reason Room::ShortageOf(const std::string& resource) const {
  for (const auto& [name, shortage] : shortages_) {
    if (name == resource) return shortage;
  }
  return plimsoll::ShortageOf(resource);
}

void Room::Grow(size_t slots) {
  slots_ = slots;
  for (Resource& each : resources_) {
    if (each.free.empty())
      each.free.assign(each.free_in_snapshot.begin(), each.free_in_snapshot.end());
    if (each.own_allocatable.empty())
      each.own_allocatable.assign(each.allocatable.begin(), each.allocatable.end());
    each.free.resize(slots);
    if (!each.own_allocatable.empty()) each.own_allocatable.resize(slots);
  }
}

void Room::SetNode(Slot slot, const Amounts& allocatable, const Amounts& free) {
  for (const auto& [resource, amount] : allocatable) {
    const size_t i = PositionOf(resource);
    if (i == resources_.size())
      resources_.push_back({resource, {}, {}, Column(slots_), Column(slots_)});
    resources_[i].own_allocatable.resize(slots_);
    resources_[i].own_allocatable[slot] = amount;
    resources_[i].free[slot] = AmountOf(free, resource);
  }
}

void Room::CopyNode(Slot from, Slot to) {
  for (Resource& each : resources_) {
    each.free[to] = each.free[from];
    if (!each.own_allocatable.empty()) each.own_allocatable[to] = each.own_allocatable[from];
  }
}

}  // namespace plimsoll

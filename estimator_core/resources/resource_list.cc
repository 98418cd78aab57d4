#include "estimator_core/resources/resource_list.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "estimator_core/resources/saturating.h"

namespace plimsoll {
namespace {

template <typename Entries>
auto LowerBound(Entries& entries, absl::string_view resource) {
  return std::lower_bound(
      entries.begin(), entries.end(), resource,
      [](const auto& entry, absl::string_view name) { return entry.first < name; });
}

}  // namespace

bool IsHugePages(absl::string_view resource) { return absl::StartsWith(resource, "hugepages-"); }

bool IsExtendedResource(absl::string_view resource) {
  return absl::StrContains(resource, '/') && !absl::StrContains(resource, "kubernetes.io/");
}

const Quantity* ResourceList::Find(absl::string_view resource) const {
  const auto entry = LowerBound(entries_, resource);
  return entry != entries_.end() && entry->first == resource ? &entry->second : nullptr;
}

Quantity ResourceList::Get(absl::string_view resource) const {
  const Quantity* quantity = Find(resource);
  return quantity != nullptr ? *quantity : Quantity();
}

Quantity& ResourceList::operator[](absl::string_view resource) {
  // One allocation for CPU, memory and one more.
  entries_.reserve(3);
  auto entry = LowerBound(entries_, resource);
  if (entry == entries_.end() || entry->first != resource) {
    entry = entries_.emplace(entry, std::string(resource), Quantity());
  }
  return entry->second;
}

void ResourceList::Add(const ResourceList& other) {
  if (empty()) {
    entries_ = other.entries_;
    return;
  }
  for (const auto& [resource, quantity] : other) {
    Quantity& sum = (*this)[resource];
    sum = sum + quantity;
  }
}

void ResourceList::RaiseTo(const ResourceList& other) {
  for (const auto& [resource, quantity] : other) {
    Quantity& highest = (*this)[resource];
    highest = std::max(highest, quantity);
  }
}

void ResourceList::FillFrom(const ResourceList& other) {
  for (const auto& [resource, quantity] : other) {
    if (!Has(resource)) (*this)[resource] = quantity;
  }
}

Amounts ToAmounts(const ResourceList& resources) {
  Amounts amounts;
  // With room for a pod slot.
  amounts.reserve(resources.end() - resources.begin() + 1);
  for (const auto& [resource, quantity] : resources) {
    if (!quantity.positive()) continue;
    const absl::int128 millis = quantity.millis();
    amounts.emplace_back(resource,
                         ClampToAmount(resource == kCpu ? millis : (millis + 999) / 1000));
  }
  return amounts;
}

Amounts PodFootprint(const ResourceList& requests) {
  Amounts amounts = ToAmounts(requests);
  auto slot = LowerBound(amounts, kPods);
  if (slot == amounts.end() || slot->first != kPods)
    slot = amounts.emplace(slot, std::string(kPods), 1);
  slot->second = 1;
  return amounts;
}

int64_t AmountOf(const Amounts& amounts, absl::string_view resource) {
  // The list is short, and most names differ in length.
  for (const auto& [name, amount] : amounts) {
    if (name == resource) return amount;
  }
  return 0;
}

}  // namespace plimsoll

#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/string_view.h"
#include "estimator_core/resources/quantity.h"

namespace plimsoll {

inline constexpr absl::string_view kCpu = "cpu";
inline constexpr absl::string_view kMemory = "memory";
inline constexpr absl::string_view kEphemeralStorage = "ephemeral-storage";
inline constexpr absl::string_view kPods = "pods";

bool IsHugePages(absl::string_view resource);
// True for a name in a domain other than kubernetes.io, such as nvidia.com/gpu.
bool IsExtendedResource(absl::string_view resource);

// Quantities by resource name, sorted by name. An explicit zero differs from an absent entry.
class ResourceList {
 public:
  using Entry = std::pair<std::string, Quantity>;

  // Null if absent.
  const Quantity* Find(absl::string_view resource) const;
  bool Has(absl::string_view resource) const { return Find(resource) != nullptr; }
  // Zero if absent.
  Quantity Get(absl::string_view resource) const;
  // Adds a zero entry if absent.
  Quantity& operator[](absl::string_view resource);

  void Add(const ResourceList& other);
  // Raises each entry to at least `other`'s.
  void RaiseTo(const ResourceList& other);
  // Copies the entries of `other` that are absent here.
  void FillFrom(const ResourceList& other);

  bool empty() const { return entries_.empty(); }
  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }

  auto operator<=>(const ResourceList&) const = default;

 private:
  std::vector<Entry> entries_;
};

// What kube-scheduler computes with: millicores for CPU, whole units for the rest. Sorted by name,
// and every amount is positive.
using Amounts = std::vector<std::pair<std::string, int64_t>>;

// Rounds fractions of a unit up, as kube-scheduler does for pods and nodes alike.
Amounts ToAmounts(const ResourceList& resources);

// What a pod with these requests takes from a node: the requests and one pod slot.
Amounts PodFootprint(const ResourceList& requests);

// Zero if absent.
int64_t AmountOf(const Amounts& amounts, absl::string_view resource);

namespace internal {
// An amount of the resource, in the units of `Amounts`, as a quantity.
inline Quantity QuantityOf(absl::string_view resource, absl::int128 amount) {
  return Quantity::FromMillis(resource == kCpu ? amount : amount * 1000);
}
}  // namespace internal

}  // namespace plimsoll

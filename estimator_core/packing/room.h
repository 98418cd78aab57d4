#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/types/span.h"
#include "estimator_core/model/pod_shape.h"
#include "estimator_core/snapshot/snapshot.h"

namespace plimsoll {

// Equal pods, digested for one snapshot.
struct PodClass {
  Amounts footprint;
  NodeSet eligible;
  int64_t replicas = 0;
};

PodClass Classify(const Snapshot& snapshot, const Component& component);

// One request's view of the free resources. It copies a column only to place pods in it.
class Room {
 public:
  // `snapshot` must outlive the room.
  explicit Room(const Snapshot& snapshot) : snapshot_(snapshot) {}

  // Empty if no node offers the resource.
  absl::Span<const int64_t> Free(absl::string_view resource) const;
  absl::Span<const int64_t> Allocatable(absl::string_view resource) const;

  // How many pods of the class fit, whatever its `replicas`. If `per_node` is not null it gets one
  // count a slot.
  int64_t Count(const PodClass& pods, std::vector<int32_t>* per_node = nullptr) const;

  // Requires: that many fit there.
  void Place(const PodClass& pods, Slot slot, int64_t count);

  // Takes a pod's room whether or not it fits.
  void Reserve(const Amounts& footprint, Slot slot);

  // Adds a resource that nodes do not list, such as attachable volumes.
  void AddResource(const std::string& resource, Column free) {
    changed_[resource] = std::move(free);
  }

 private:
  Column& Editable(const std::string& resource);

  const Snapshot& snapshot_;
  absl::flat_hash_map<std::string, Column> changed_;
};

}  // namespace plimsoll

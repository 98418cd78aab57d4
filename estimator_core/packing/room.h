#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/types/span.h"
#include "estimator_core/model/pod_shape.h"
#include "estimator_core/model/reason.h"
#include "estimator_core/snapshot/snapshot.h"

namespace plimsoll {

// Equal pods as the vector code sees them: what each takes, and the nodes that it may use.
struct PodClass {
  Amounts footprint;
  NodeSet eligible;
  int64_t replicas = 0;
};

// The free resources of a trial, a column for each. A column is copied when it is first changed.
class Room {
 public:
  // `snapshot` must outlive the room.
  explicit Room(const Snapshot& snapshot);

  size_t slots() const { return slots_; }

  // Empty if no node offers the resource.
  absl::Span<const int64_t> Free(absl::string_view resource) const;
  absl::Span<const int64_t> Allocatable(absl::string_view resource) const;

  // How many pods of the class fit, whatever its `replicas`. If `per_node` is not null it gets one
  // count a slot.
  int64_t Count(const PodClass& pods, std::vector<int32_t>* per_node = nullptr) const;

  // Count, worked out from a sample of the eligible nodes; exact up to 128 slots.
  double RoughCount(const PodClass& pods) const;

  // For placing pods. It stays valid as long as the room. Empty if no node offers the resource.
  absl::Span<int64_t> Editable(absl::string_view resource);

  // Takes a pod's room whether or not it fits.
  void Reserve(const Amounts& footprint, Slot slot);

  // Adds a resource that nodes do not list, such as attachable volumes.
  void AddResource(const std::string& resource, Column free);
  void AddResource(const std::string& resource, Column free, Reason shortage);
  // Has the nodes with an amount in `allocatable` offer the resource, as if they listed it.
  void Offer(const std::string& resource, const Column& allocatable, const Column& free);
  // Says that the resource has run out.
  Reason ShortageOf(const std::string& resource) const;

  // For nodes that the snapshot lacks. Grow comes first, with a whole number of blocks and no fewer
  // than before. It and SetNode make all spans invalid.
  void Grow(size_t slots);
  void SetNode(Slot slot, const Amounts& allocatable, const Amounts& free);
  void CopyNode(Slot from, Slot to);

 private:
  int64_t Count(const Amounts& footprint, const NodeSet& nodes, int32_t* per_node) const;

  // Past the end if there is none.
  size_t PositionOf(absl::string_view resource) const;

  struct Resource {
    std::string name;
    absl::Span<const int64_t> allocatable;
    absl::Span<const int64_t> free_in_snapshot;
    // These take the place of those two, unless they are empty.
    Column free;
    Column own_allocatable;
  };

  size_t slots_;
  std::vector<Resource> resources_;
  std::vector<std::pair<std::string, Reason>> shortages_;
};

}  // namespace plimsoll

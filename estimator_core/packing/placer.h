#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "absl/container/inlined_vector.h"
#include "estimator_core/packing/room.h"

namespace plimsoll {

// The resources by which kube-scheduler, by default, prefers an emptier node.
inline constexpr std::array kScoredResources = {kCpu, kMemory};

// Puts pods of one footprint on single nodes of a room, which must outlive it.
class Placer {
 public:
  Placer(const Amounts& footprint, Room& room) {
    for (const auto& [resource, amount] : footprint) {
      needs_.push_back({room.Editable(resource), amount});
      is_offered_ = is_offered_ && !needs_.back().free.empty();
    }
    for (const absl::string_view resource : kScoredResources) {
      const absl::Span<const int64_t> allocatable = room.Allocatable(resource);
      if (allocatable.empty()) continue;
      scored_.push_back({room.Editable(resource), AmountOf(footprint, resource), allocatable});
    }
  }

  // False if the pods need a resource that no node has.
  bool is_offered() const { return is_offered_; }

  bool HasRoom(Slot slot) const {
    return is_offered_ && std::ranges::all_of(needs_, [&](const Need& need) {
             return need.free[slot] >= need.amount;
           });
  }

  // How many fit, up to `wanted`. Requires: is_offered.
  int64_t Fits(Slot slot, int64_t wanted) const {
    for (const Need& need : needs_) wanted = std::min(wanted, need.free[slot] / need.amount);
    return wanted;
  }

  // Requires: that many fit.
  void Place(Slot slot, int64_t count) {
    for (const Need& need : needs_) need.free[slot] -= need.amount * count;
  }

  // The free shares of the scored resources, added, once one more pod is on the node.
  double EmptinessAfter(Slot slot) const {
    double emptiness = 0;
    for (const Need& need : scored_) {
      if (need.allocatable[slot] == 0) continue;
      emptiness += static_cast<double>(need.free[slot] - need.amount) /
                   static_cast<double>(need.allocatable[slot]);
    }
    return emptiness;
  }

 private:
  struct Need {
    absl::Span<int64_t> free;
    int64_t amount;
    absl::Span<const int64_t> allocatable;
  };

  absl::InlinedVector<Need, 4> needs_;
  absl::InlinedVector<Need, 2> scored_;
  bool is_offered_ = true;
};

}  // namespace plimsoll

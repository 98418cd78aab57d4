#pragma once

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "estimator_core/model/pod_relations.h"
#include "estimator_core/snapshot/copy_on_write.h"
#include "estimator_core/snapshot/node_set.h"

namespace plimsoll {

// The bound pods that have one profile.
struct PodGroup {
  std::shared_ptr<const PodProfile> profile;
  // Sorted, and no count is zero. A slot's node may be missing.
  std::vector<std::pair<Slot, int32_t>> counts;
};

// Groups by the address of their interned profile.
class PodGroups {
 public:
  template <typename Visitor>
  void ForEach(Visitor visit) const {
    groups_.ForEach([&](const CopyOnWrite<PodGroup>& group) { visit(*group); });
  }
  bool empty() const { return size_ == 0; }

  void Count(Epoch now, const std::shared_ptr<const PodProfile>& profile, Slot slot, int change);

 private:
  SharedMap<CopyOnWrite<PodGroup>, const PodProfile*> groups_;
  size_t size_ = 0;
};

// Every group is under its namespace, and also in each of the others that applies to it.
struct PodIndex {
  SharedMap<PodGroups> by_namespace;
  PodGroups with_anti_affinity;
  PodGroups with_host_ports;
  PodGroups with_claims;

  // `change` is 1 or -1. Equal profiles must be the same object.
  void Count(Epoch now, const std::shared_ptr<const PodProfile>& profile, Slot slot, int change);
};

}  // namespace plimsoll

// A profile is filed in two halves: the pod's identity (labels, claims, whether it is terminating)
// and its demands on other pods (anti-affinity, host ports). Both have the namespace. A
// StatefulSet's pods all differ in the first, but share the second.
#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "estimator_core/model/pod_relations.h"
#include "estimator_core/snapshot/node_set.h"
#include "estimator_core/snapshot/shared_map.h"

namespace plimsoll {

// The bound pods that have one half of a profile in common. Its other half is empty.
struct PodGroup {
  std::shared_ptr<const PodProfile> profile;
  // Sorted, and no count is zero. A slot's node may be missing.
  absl::InlinedVector<std::pair<Slot, int32_t>, 2> counts;
};

// Groups by the address of their interned profile.
class PodGroups {
 public:
  template <typename Visitor>
  void ForEach(Visitor visit) const {
    ForEachThatMayMatch({}, visit);
  }
  // Skips most groups that do not match, without a look at their labels.
  template <typename Visitor>
  void ForEachThatMayMatch(const LabelSelector& selector, Visitor visit) const {
    ForEachWith(BitsRequiredBy(selector), visit);
  }
  template <typename Visitor>
  void ForEachWith(LabelBits required, Visitor visit) const {
    groups_.ForEach([&](const Entry& entry) {
      if ((entry.label_bits & required) == required) visit(*entry.group);
    });
  }
  bool empty() const { return groups_.size() == 0; }

  void Count(Epoch now, const std::shared_ptr<const PodProfile>& profile, Slot slot, int change);

 private:
  struct Entry {
    LabelBits label_bits = 0;
    CopyOnWrite<PodGroup> group;
  };
  SharedMap<Entry, const PodProfile*> groups_;
};

struct PodIndex {
  // Identities.
  SharedMap<PodGroups> by_namespace;
  // With claims, or with disks that need none.
  PodGroups with_claims;
  // Demands.
  PodGroups with_anti_affinity;
  PodGroups with_host_ports;
  // Those with anti-affinity again, by the one namespace that their terms are about, or else "".
  SharedMap<PodGroups> anti_affinity_by_namespace;

  // `change` is 1 or -1. Equal profiles must be the same object.
  void CountIdentity(Epoch now, const std::shared_ptr<const PodProfile>& identity, Slot slot,
                     int change);
  void CountDemands(Epoch now, const std::shared_ptr<const PodProfile>& demands, Slot slot,
                    int change);
};

namespace internal {
// The namespace of the pod, unless one of its anti-affinity terms looks into others. Then "".
std::string ReachOfAntiAffinity(const PodProfile& pod);
}  // namespace internal

}  // namespace plimsoll

#pragma once

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "estimator_core/rules/admission/admit.h"

namespace plimsoll::internal {

// Pods that differ in nothing but their names, such as those of one ReplicaSet.
struct ReplicaGroup {
  // One of them. Null for pods that do not exist yet.
  const StoredPod* sample = nullptr;
  // The position in `SortedPods::pods` of the pod that stands for them.
  size_t pod = 0;
  // Their claims that no other pod uses. The pod that stands for them has only the other claims.
  std::vector<std::string> unshared_claims;
  // False for pods that stay with their node, which rules only count.
  bool is_placed = true;
};

struct SortedPods {
  // No two of the existing pods here look the same to the rules, which run once for each.
  std::vector<AdmittedPod> pods;
  std::vector<ReplicaGroup> groups;
};

// Collects the pods that a trial is to place or evict, and finds those that no rule tells apart.
// Labels that no selector mentions, controllers and unshared claims make no difference.
class PodList {
 public:
  // These return the number of the pod's group. A stored pod must outlive the result of Sort.
  size_t Add(const StoredPod& pod);
  size_t Add(AdmittedPod pod);
  // For a pod like those of `group`, which do not exist yet, with claims that only it uses.
  size_t AddWithClaims(size_t group, std::vector<std::string> claims);
  // For a pending pod in a list whose other stored pods are bound.
  size_t AddUnbound(const StoredPod& pod) {
    unbound_.push_back(&pod);
    return Add(pod);
  }

  // `are_bound` says whether the stored pods are among the snapshot's bound ones.
  SortedPods Sort(const Snapshot& snapshot, bool are_bound) &&;

 private:
  using Key = std::pair<const StoredSpec*, const PodProfile*>;

  absl::flat_hash_map<Key, size_t> group_numbers_;
  // A cache of that map, which is several times faster for many pods of few groups.
  std::array<std::pair<Key, size_t>, 61> recent_{};
  // The number of stored pods in each group.
  std::vector<int64_t> sizes_;
  std::vector<const StoredPod*> unbound_;
  SortedPods sorted_;
};

}  // namespace plimsoll::internal

#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/types/span.h"
#include "estimator_core/rules/admission/admit.h"

namespace plimsoll::scaling {

// Pods that differ in nothing but their names.
struct Lot {
  // Null for pods that do not exist yet.
  const StoredPod* sample = nullptr;
  size_t pod_class = 0;
  // The claims that no other pod uses. Its class has only the others.
  std::vector<std::string> unshared_claims;
  // False for pods that stay with their node, which rules only count.
  bool is_placed = true;
};

// Sorts pods into classes that no rule tells apart, so that each rule is worked out once for a
// class. Labels that no selector mentions, controllers and unshared claims make no difference.
class Classifier {
 public:
  struct Classes {
    std::vector<AdmittedPod> pods;
    std::vector<Amounts> footprints;
    std::vector<Lot> lots;
  };

  // These return the number of the lot. A stored pod must outlive the classes.
  size_t Add(const StoredPod& pod);
  size_t Add(AdmittedPod pod);
  // For one that is not bound, among pods that are.
  size_t AddUnbound(const StoredPod& pod) {
    unbound_.push_back(&pod);
    return Add(pod);
  }

  // `are_bound` says whether the stored pods are among the snapshot's bound ones.
  Classes Finish(const Snapshot& snapshot, bool are_bound) &&;

 private:
  using Key = std::pair<const StoredSpec*, const PodProfile*>;

  absl::flat_hash_map<Key, size_t> lot_numbers_;
  // Some of those, which is several times faster for many pods of few lots.
  std::array<std::pair<Key, size_t>, 61> recent_{};
  // By lot.
  std::vector<int64_t> sizes_;
  std::vector<const StoredPod*> unbound_;
  Classes classes_;
};

}  // namespace plimsoll::scaling

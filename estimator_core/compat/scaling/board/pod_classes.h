#pragma once

#include "estimator_core/trial/pod_list.h"

namespace plimsoll::scaling {

// See internal::ReplicaGroup.
struct Lot {
  const StoredPod* sample = nullptr;
  size_t pod_class = 0;
  std::vector<std::string> unshared_claims;
  bool is_placed = true;
};

// See internal::PodList.
class Classifier {
 public:
  struct Classes {
    std::vector<AdmittedPod> pods;
    std::vector<Amounts> footprints;
    std::vector<Lot> lots;
  };

  Classifier() = default;
  explicit Classifier(internal::PodList list) : list_(std::move(list)) {}

  size_t Add(const StoredPod& pod) { return list_.Add(pod); }
  size_t Add(AdmittedPod pod) {
    pod.footprint = PodFootprint(pod.shape.requests);
    return list_.Add(std::move(pod));
  }

  Classes Finish(const Snapshot& snapshot, bool are_bound) && {
    internal::SortedPods sorted = std::move(list_).Sort(snapshot, are_bound);
    Classes classes{std::move(sorted.pods)};
    for (const AdmittedPod& pod : classes.pods) classes.footprints.push_back(pod.footprint);
    for (const auto& [sample, pod, claims, is_placed] : sorted.groups)
      classes.lots.push_back({sample, pod, claims, is_placed});
    return classes;
  }

 private:
  internal::PodList list_;
};

}  // namespace plimsoll::scaling

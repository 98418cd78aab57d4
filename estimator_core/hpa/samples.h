// Which pods a per-pod metric counts, and with what usage and request.
#pragma once

#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "estimator_core/hpa/proposal.h"

namespace plimsoll::hpa {

struct Sample {
  const ScaledPod* pod;
  Quantity usage;
};

struct SortedPods {
  // Those of pods that are gone included.
  std::vector<Sample> counted;
  std::vector<const ScaledPod*> unready;
  std::vector<const ScaledPod*> missing;
  std::vector<PodsSetAside> set_aside;
};

// Requires: a Resource, ContainerResource or Pods metric that has its values.
SortedPods SortPods(const Metric& metric, Pods pods, const Settings& settings);

// The error says which container lacks a request.
absl::StatusOr<Quantity> RequestOf(const ScaledPod& pod, const Metric& metric);

// True if the metric is about a container that the pod does not have. Its request is then 0.
bool LacksContainer(const ScaledPod& pod, const Metric& metric);

std::vector<ContainerUse> UseByContainer(const Metric& metric, const std::vector<Sample>& samples,
                                         const Settings& settings);

Quantity UnderLoad(Quantity amount, const Settings& settings);

}  // namespace plimsoll::hpa

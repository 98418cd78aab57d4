// The objects that only scaling plans consult.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "estimator_core/model/kind.h"
#include "estimator_core/model/pod_shape.h"

namespace plimsoll {

struct DaemonSet {
  static constexpr Kind kKind = Kind::kDaemonSet;
  std::string name_space;
  std::string name;
  // With the tolerations that its controller adds. Unset if it could not be read.
  std::optional<PodTemplate> pod;

  bool operator==(const DaemonSet&) const = default;
};

struct DisruptionBudget {
  static constexpr Kind kKind = Kind::kPodDisruptionBudget;
  std::string name_space;
  std::string name;
  // Unset, it matches no pod.
  std::optional<LabelSelector> selector;
  int32_t disruptions_allowed = 0;
  // The eviction of a pod that is not ready is granted, and uses none of those.
  bool lets_unready_go = false;
  // Its status is of an earlier spec. It then allows no disruption.
  bool is_stale = false;

  bool operator==(const DisruptionBudget&) const = default;
};

// The only ConfigMap that Plimsoll reads.
struct ExpanderPriorities {
  static constexpr Kind kKind = Kind::kConfigMap;
  static constexpr const char* kName = "cluster-autoscaler-priority-expander";
  std::string name_space;
  std::string name;
  std::string yaml;

  bool operator==(const ExpanderPriorities&) const = default;
};

}  // namespace plimsoll

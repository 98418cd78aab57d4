#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "estimator_core/model/pod_shape.h"
#include "estimator_core/model/reason.h"
#include "estimator_core/snapshot/snapshot.h"

namespace plimsoll {

// A pod as the API server would store it.
struct AdmittedPod {
  PodTemplate spec;
  PodShape shape;
  PodProfile profile;
  int32_t priority = 0;
  // Set if the API server would not store it, quotas apart.
  std::optional<Reason> refusal;
};

// Runs the API server's defaulting, admission plugins and validation, in its order.
AdmittedPod Admit(const Snapshot& snapshot, const std::string& name_space, PodTemplate pod);

}  // namespace plimsoll

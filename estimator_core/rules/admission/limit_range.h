#pragma once

#include <string>

#include "estimator_core/model/pod_shape.h"
#include "estimator_core/snapshot/snapshot.h"

namespace plimsoll::internal {

// For a pod from AdmitFromRequests. If it requests none of a resource then no container does, so it
// gets at least one container's default.
void ApplyLimitRangeDefaults(const Snapshot& snapshot, const std::string& name_space,
                             PodShape& pod);

}  // namespace plimsoll::internal

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "estimator_core/snapshot/snapshot.h"

namespace plimsoll {

struct WorkloadName {
  std::string group;
  std::string kind;
  std::string name_space;
  std::string name;
};

// The workload's unschedulable pods, in no order and valid as long as the snapshot. It may own them
// directly or through objects of kOwnerKinds. Of a Deployment's ReplicaSets only the current one
// counts.
//
// NOT_FOUND if the snapshot lists the workload's kind but knows nothing of it. FAILED_PRECONDITION
// for a Deployment if the snapshot has no list of ReplicaSets.
absl::StatusOr<std::vector<const StuckPod*>> FindUnschedulable(const Snapshot& snapshot,
                                                               const WorkloadName& workload);

// How many of them have been unschedulable since before `cutoff`.
absl::StatusOr<int32_t> CountUnschedulable(const Snapshot& snapshot, const WorkloadName& workload,
                                           absl::Time cutoff);

}  // namespace plimsoll

#pragma once

#include <cstdint>
#include <string>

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

// How many of the workload's pods have been unschedulable since before `cutoff`. It may own them
// directly or through objects of kOwnerKinds. Of a Deployment's
// ReplicaSets only the current one counts.
//
// NOT_FOUND if the snapshot lists the workload's kind but knows nothing of it. FAILED_PRECONDITION
// for a Deployment if the snapshot has no list of ReplicaSets.
absl::StatusOr<int32_t> CountUnschedulable(const Snapshot& snapshot, const WorkloadName& workload,
                                           absl::Time cutoff);

}  // namespace plimsoll

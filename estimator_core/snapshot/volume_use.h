#pragma once

#include <set>
#include <string>
#include <vector>

#include "estimator_core/snapshot/snapshot.h"

namespace plimsoll {

// A claim that has no volume yet counts for its class's provisioner.
Volumes VolumesOf(const Snapshot& snapshot, const std::string& name_space,
                  const std::vector<std::string>& claims);

namespace internal {
// Those of its claims, and its disks.
Volumes VolumesOfPod(const Snapshot& snapshot, const PodProfile& pod);
// Those that count against the node's attach limits. The first call for a snapshot looks at the
// pods of the nodes that have changed since the last such call.
const Volumes& VolumesOn(const Snapshot& snapshot, Slot slot);
}  // namespace internal

// These look at every pod with a claim, once for each snapshot.

// By slot, up to the last that has any.
const std::vector<Volumes>& AttachedVolumes(const Snapshot& snapshot);
// Those that no bound pod uses, as "NAMESPACE/NAME".
const std::set<std::string>& UnusedClaims(const Snapshot& snapshot);

}  // namespace plimsoll

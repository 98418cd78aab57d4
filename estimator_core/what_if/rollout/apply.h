#pragma once

#include <set>
#include <string>

#include "estimator_core/snapshot/amended.h"
#include "estimator_core/what_if/rollout/release.h"

namespace plimsoll::internal {

// Puts all of the release but its workloads into `cluster`, which is made from `before`. A claim
// that will get its volume at once goes to the workloads that name it instead.
void ApplyRelease(const Snapshot& before, Release& release, AmendedSnapshot& cluster,
                  std::set<std::string>& warnings);

}  // namespace plimsoll::internal

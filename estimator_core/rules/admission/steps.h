// The steps of Admit, one to a file. Each returns its refusal, if any.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "estimator_core/model/pod_shape.h"
#include "estimator_core/model/reason.h"
#include "estimator_core/snapshot/snapshot.h"

namespace plimsoll {

using Refusal = std::optional<Reason>;

void ApplyLimitRangeDefaults(const Snapshot& snapshot, const std::string& name_space,
                             PodTemplate& pod);
Refusal CheckLimitRanges(const Snapshot& snapshot, const std::string& name_space,
                         const PodTemplate& pod);

Refusal ApplyPriorityClass(const Snapshot& snapshot, PodTemplate& pod, int32_t& priority);
Refusal ApplyRuntimeClass(const Snapshot& snapshot, PodTemplate& pod);

// Gives claims yet to be made the default class if they name none, and returns what each pod's own
// add to quotas.
ResourceList ApplyStorageClasses(const Snapshot& snapshot, const std::string& name_space,
                                 PodTemplate& pod);

namespace internal {
// See PodShape::replicas_with_claims.
int64_t ReplicasWithClaims(const Snapshot& snapshot, const std::string& name_space,
                           const PodTemplate& pod);
}  // namespace internal

// Folds `matchLabelKeys` and `mismatchLabelKeys` into their selectors.
void ApplyLabelKeys(PodTemplate& pod);

// The checks on resources that defaults can make or break.
Refusal CheckResources(const PodResources& pod);

}  // namespace plimsoll

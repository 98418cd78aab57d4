// What the API server makes of a release's workloads themselves, before any pod is made.
#pragma once

#include <vector>

#include "estimator_core/what_if/rollout/update.h"

namespace plimsoll::internal {

// The entry by which a quota counts objects of the kind, such as "count/deployments.apps".
std::string CountEntryOf(Kind kind);

// Sets the `refusal` of those updates that change an immutable field, or whose new objects a quota
// has no room for.
void AdmitObjects(const Snapshot& cluster, std::vector<Update>& updates, ReleaseNotes& notes);

}  // namespace plimsoll::internal

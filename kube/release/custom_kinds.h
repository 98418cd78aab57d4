// How the objects of custom kinds take part in a rollout.
#pragma once

#include <optional>
#include <string>

#include "absl/status/status.h"
#include "estimator_core/what_if/rollout/release.h"
#include "kube/files/remark.h"
#include "kube/kinds/counted_workload.h"
#include "proto/plimsoll/v1/rollout.pb.h"

namespace plimsoll::internal {

// The type of strategy, for a custom kind only, in which no old pod goes before all new ones serve.
inline constexpr const char* kSideBySide = "SideBySide";

// Sets the workload's `kind` and `custom`, for a kind such as "Rollout.argoproj.io". False if that
// is no custom kind. Requires: its name is set.
bool PlayAsCustomKind(const std::string& kind, ReleasedWorkload& workload);

// Whether its updates are played, and not only its first pods.
bool HasKnownController(const kube::GroupKind& type);

// Adds what an object of the release asks for, in place of an earlier one of its name. `workload`
// is what was read from it.
absl::Status AddCustomToRelease(const kube::KeptObject& object,
                                const kube::CountedWorkload& workload, v1::RolloutRequest& request,
                                kube::Remarks& remarks);

}  // namespace plimsoll::internal

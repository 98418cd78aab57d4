#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "estimator_core/base/should_stop.h"
#include "estimator_core/what_if/rollout/release.h"
#include "proto/plimsoll/v1/rollout.pb.h"

namespace plimsoll::internal {

// As a request names it: such as "Deployment", or for a custom kind "Rollout.argoproj.io".
std::string KindOf(const ReleasedWorkload& workload);
std::string KindOf(absl::string_view api_version, const std::string& kind);

// Fills in the defaults, and refuses what the API server would.
absl::Status ConvertStrategy(Kind kind, const v1::UpdateStrategy& strategy, UpdateStrategy& out);

// The workloads are in the request's order, and say nothing yet of what runs.
absl::StatusOr<Release> ConvertRelease(const v1::RolloutRequest& request, ShouldStop should_stop);

}  // namespace plimsoll::internal

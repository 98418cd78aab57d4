#pragma once

#include "absl/status/statusor.h"
#include "estimator_core/base/should_stop.h"
#include "estimator_core/estimate/fit/fit.h"
#include "proto/plimsoll/v1/estimator.pb.h"
#include "server/handlers/clusters.h"

namespace plimsoll::server {

absl::StatusOr<v1::FitResponse> Fit(const Clusters& clusters, const v1::FitRequest& request,
                                    ShouldStop should_stop);

// For any request that has workloads.
absl::Status AddWorkload(const v1::Workload& workload, std::vector<FitWorkload>& out);

}  // namespace plimsoll::server

#pragma once

#include "absl/status/statusor.h"
#include "estimator_core/base/should_stop.h"
#include "estimator_core/estimate/fit/fit.h"
#include "proto/plimsoll/v1/estimator.pb.h"
#include "server/shared_handlers/clusters.h"

namespace plimsoll::server {

absl::StatusOr<v1::FitResponse> Fit(const Clusters& clusters, const v1::FitRequest& request,
                                    ShouldStop should_stop);

// For any request that has workloads.
absl::StatusOr<std::vector<FitWorkload>> ConvertWorkloads(
    const google::protobuf::RepeatedPtrField<v1::Workload>& workloads, ShouldStop should_stop);

}  // namespace plimsoll::server

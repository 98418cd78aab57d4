#pragma once

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "estimator_core/base/should_stop.h"
#include "proto/plimsoll/v1/scaling.pb.h"
#include "server/shared_handlers/clusters.h"

namespace plimsoll::server {

absl::StatusOr<v1::PlanScaleUpResponse> PlanScaleUp(const Clusters& clusters,
                                                    const v1::PlanScaleUpRequest& request,
                                                    absl::Time now, ShouldStop should_stop);

absl::StatusOr<v1::PlanScaleDownResponse> PlanScaleDown(const Clusters& clusters,
                                                        const v1::PlanScaleDownRequest& request,
                                                        absl::Time now, ShouldStop should_stop);

}  // namespace plimsoll::server

namespace plimsoll::internal {

absl::StatusOr<v1::PlanConsolidationResponse> AnswerConsolidation(
    const server::Clusters& clusters, const v1::PlanConsolidationRequest& request, absl::Time now,
    ShouldStop should_stop);

absl::StatusOr<v1::ListNodeGroupsResponse> AnswerNodeGroups(
    const server::Clusters& clusters, const v1::ListNodeGroupsRequest& request,
    ShouldStop should_stop);

}  // namespace plimsoll::internal

#pragma once

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "estimator_core/base/should_stop.h"
#include "proto/plimsoll/v1/estimator.pb.h"
#include "server/shared_handlers/clusters.h"

namespace plimsoll::internal {

absl::StatusOr<v1::SurviveResponse> AnswerSurvive(const server::Clusters& clusters,
                                                  const v1::SurviveRequest& request, absl::Time now,
                                                  ShouldStop should_stop);

absl::StatusOr<v1::RolloutResponse> AnswerRollout(const server::Clusters& clusters,
                                                  const v1::RolloutRequest& request,
                                                  ShouldStop should_stop);

// ListUnschedulable, for a request with `all_workloads` or without.
absl::StatusOr<v1::ListUnschedulableResponse> AnswerUnschedulable(
    const server::Clusters& clusters, const v1::ListUnschedulableRequest& request, absl::Time now,
    ShouldStop should_stop);

}  // namespace plimsoll::internal

#pragma once

#include "absl/status/statusor.h"
#include "estimator_core/base/should_stop.h"
#include "estimator_core/hpa/report.h"
#include "proto/plimsoll/v1/hpa.pb.h"
#include "server/shared_handlers/clusters.h"

namespace plimsoll::server {

// Reads the autoscalers through the cluster's HpaReader, which may take long.
absl::StatusOr<v1::ExplainHpasResponse> ExplainHpas(const Clusters& clusters,
                                                    const v1::ExplainHpasRequest& request,
                                                    ShouldStop should_stop);

v1::ExplainHpasResponse ResponseFor(const internal::HpaReports& reports);

}  // namespace plimsoll::server

namespace plimsoll::internal {

// For a failed read from an API server. Its word on the estimator must not read as the estimator's
// on its caller.
absl::Status AsOwnFailure(const absl::Status& status);

// For the autoscalers of a namespace, or of all if it is empty. NOT_FOUND if there are none.
absl::StatusOr<LackingReplicas> ReadReplicasToMaximums(const server::Clusters& clusters,
                                                       const std::string& cluster,
                                                       const std::string& name_space,
                                                       ShouldStop should_stop);

}  // namespace plimsoll::internal

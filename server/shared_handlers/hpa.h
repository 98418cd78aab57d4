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

#pragma once

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "proto/plimsoll/v1/estimator.pb.h"
#include "server/shared_handlers/clusters.h"

namespace plimsoll::server {

absl::StatusOr<v1::ListUnschedulableResponse> ListUnschedulable(
    const Clusters& clusters, const v1::ListUnschedulableRequest& request, absl::Time now);

}  // namespace plimsoll::server

// Karmada's requests, of either wire generation, in the core's terms. Errors name the field.
#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "estimator_core/estimate/unschedulable.h"
#include "estimator_core/model/pod_shape.h"
#include "proto/karmada/messages.pb.h"

namespace plimsoll {

namespace karmada = ::github::com::karmada_io::karmada::pkg::estimator::pb;

namespace server {

absl::StatusOr<PodSet> WantedBy(const karmada::MaxAvailableReplicasRequest& request);
absl::StatusOr<PodSet> WantedBy(const karmada::MaxAvailableComponentSetsRequest& request);

// One for each, in their order.
absl::StatusOr<std::vector<PodSet>> ConvertAssumed(
    const google::protobuf::RepeatedPtrField<karmada::AssumedWorkload>& workloads);

absl::StatusOr<WorkloadName> WorkloadOf(const karmada::UnschedulableReplicasRequest& request);

}  // namespace server
}  // namespace plimsoll

#pragma once

#include "absl/status/status.h"
#include "estimator_core/model/pod_shape.h"
#include "proto/plimsoll/v1/workload.pb.h"

namespace plimsoll::internal {

// Node labels that make a domain together.
absl::Status ConvertTopologyKeys(absl::string_view field,
                                 const google::protobuf::RepeatedPtrField<std::string>& keys,
                                 std::vector<std::string>& out);

// The workload's own gangs, or else those that Kueue's annotations on its template ask for. An
// annotation that cannot be followed is noted as not modelled.
absl::Status ConvertGangs(const v1::Workload& workload, PodTemplate& out);

}  // namespace plimsoll::internal

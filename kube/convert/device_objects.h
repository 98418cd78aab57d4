#pragma once

#include "absl/status/status.h"
#include "estimator_core/model/device_objects.h"
#include "proto/k8s/resource.pb.h"

namespace plimsoll::internal {

absl::Status Convert(const k8s::DeviceClass& device_class, DeviceClass& out);
absl::Status Convert(const k8s::ResourceSlice& slice, ResourceSlice& out);
// After an error it still has the devices that the claim holds.
absl::Status Convert(const k8s::ResourceClaim& claim, ResourceClaim& out);
absl::Status Convert(const k8s::ResourceClaimTemplate& claim, ResourceClaimTemplate& out);

// Field names are relative to the spec.
absl::Status ConvertResourceClaims(const k8s::PodSpec& spec, std::vector<PodResourceClaim>& out);

// For objects that are yet to be applied. These also refuse a selector that the API server would,
// and take no status.
absl::Status ConvertNew(const k8s::ResourceClaim& claim, ResourceClaim& out);
absl::Status ConvertNew(const k8s::ResourceClaimTemplate& claim, ResourceClaimTemplate& out);

}  // namespace plimsoll::internal

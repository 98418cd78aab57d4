// The converters in this folder fill their last parameter, and their errors name a field.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "estimator_core/resources/pod_resources.h"
#include "proto/k8s/pod.pb.h"

namespace plimsoll::kube {

using QuantityMap = google::protobuf::Map<std::string, k8s::Quantity>;

// One entry of the resource list named `field`. A negative quantity is an error.
absl::Status ConvertResource(absl::string_view field, const std::string& resource,
                             const k8s::Quantity& quantity, ResourceList& out);
// After an error it has the other entries.
absl::Status ConvertResources(absl::string_view field, const QuantityMap& resources,
                              ResourceList& out);

// Summing a pod's requests takes time that grows with the square of its different resources. Field
// names are relative to the spec.
absl::Status CheckResourceCount(const k8s::PodSpec& spec, const k8s::PodStatus& status = {});

// Field names are relative to the spec.
absl::Status ConvertPodResources(const k8s::PodSpec& spec, PodResources& out);

// Adds what the kubelet reports of in-place resizes. Field names are relative to the status.
absl::Status ConvertResizeStatus(const k8s::PodStatus& status, PodResources& out);

// Null if the pod has no condition of that type.
const k8s::PodStatus::Condition* FindCondition(const k8s::PodStatus& status,
                                               absl::string_view type);

}  // namespace plimsoll::kube

// Errors name fields relative to the pod's spec.
#pragma once

#include "absl/status/status.h"
#include "estimator_core/model/pod_shape.h"
#include "proto/k8s/pod.pb.h"

namespace plimsoll::kube {

// For a pod in the cluster.
absl::Status ConvertProfile(const k8s::Pod& pod, PodProfile& out);

// A template's pod affinity, anti-affinity, spread and host ports.
absl::Status ConvertRelations(const k8s::PodSpec& spec, PodTemplate& out);

bool UsesDefaultScheduler(const k8s::PodSpec& spec);

}  // namespace plimsoll::kube

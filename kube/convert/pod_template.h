#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "estimator_core/model/pod_shape.h"
#include "proto/k8s/pod.pb.h"

namespace plimsoll::kube {

// Field names in errors are relative to the spec.
absl::Status ConvertPodTemplate(const k8s::PodSpec& spec, PodTemplate& out);

// Names each thing in `spec` that could lower the count and that PodTemplate leaves out.
std::vector<std::string> NotModelledIn(const k8s::PodSpec& spec);

}  // namespace plimsoll::kube

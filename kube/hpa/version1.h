#pragma once

#include "absl/status/status.h"
#include "proto/k8s/autoscaling.pb.h"

namespace plimsoll::kube {

// Turns autoscaling/v1's CPU target, and the annotations in which it keeps other metrics and
// `behavior`, into v2's fields. An autoscaler of any version with no metric gets the default one.
absl::Status UpgradeToVersion2(k8s::HorizontalPodAutoscaler& autoscaler);

}  // namespace plimsoll::kube

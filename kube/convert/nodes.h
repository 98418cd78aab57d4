#pragma once

#include "absl/status/status.h"
#include "estimator_core/model/cluster_objects.h"
#include "proto/k8s/core.pb.h"

namespace plimsoll::kube {

absl::Status Convert(const k8s::Node& node, Node& out);

// `ready` is false while it is not Ready, is short of disk or network, or has a start-up taint. A
// written node may have no conditions, and is ready then.
NodeCondition ConditionOf(const k8s::Node& node);

}  // namespace plimsoll::kube

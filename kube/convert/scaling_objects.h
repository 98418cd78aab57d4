#pragma once

#include "absl/status/status.h"
#include "estimator_core/model/scaling_objects.h"
#include "estimator_core/model/stored_pod.h"
#include "proto/k8s/apps.pb.h"
#include "proto/k8s/core.pb.h"
#include "proto/k8s/policy.pb.h"

namespace plimsoll::kube {

// Rules that cannot be read make the pod unplannable, and are no error.
StoredSpec StoredSpecOf(const k8s::Pod& pod);
PodTimes TimesOf(const k8s::Pod& pod);

absl::Status Convert(const k8s::DaemonSet& daemons, DaemonSet& out);
absl::Status Convert(const k8s::PodDisruptionBudget& budget, DisruptionBudget& out);
absl::Status Convert(const k8s::ConfigMap& config, ExpanderPriorities& out);

}  // namespace plimsoll::kube

namespace plimsoll::internal {

// Adds the tolerations that the DaemonSet controller gives a pod made from `spec`.
void AddDaemonTolerations(const k8s::PodSpec& spec, PodTemplate& pod);

}  // namespace plimsoll::internal

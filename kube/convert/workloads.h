#pragma once

#include <array>

#include "absl/status/statusor.h"
#include "estimator_core/model/kind.h"
#include "kube/convert/cluster_objects.h"
#include "proto/plimsoll/v1/estimator.pb.h"

namespace plimsoll::kube {

// The kinds that say what pods to make.
inline constexpr std::array kWorkloadKinds = {
    Kind::kDeployment, Kind::kStatefulSet, Kind::kReplicaSet,           Kind::kJob,
    Kind::kCronJob,    Kind::kPod,         Kind::kReplicationController};

// `replicas` is what the object asks for, and may be 0. Requires: one of kWorkloadKinds, or a
// DaemonSet.
absl::StatusOr<v1::Workload> ReadWorkload(Kind kind, Decode decode);

// How Kueue's topology annotations on a pod template start.
inline constexpr absl::string_view kPodSetPrefix = "kueue.x-k8s.io/podset-";
bool HasPodSetAnnotations(const v1::Workload& workload);
// For a workload whose pods Kueue admits one by one, so that they hold no pods together.
void DropPodSetAnnotations(v1::Workload& workload);

// What ConvertWorkload would refuse, under the field names of the object that it was read from.
absl::Status CheckWorkload(Kind kind, const v1::Workload& workload);

}  // namespace plimsoll::kube

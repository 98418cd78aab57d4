#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "proto/k8s/pod.pb.h"

namespace plimsoll::kube {

struct WorkloadManifest {
  std::string kind;
  std::string name;
  // Empty if the manifest has none.
  std::string name_space;
  k8s::PodTemplateSpec pod_template;
};

// The Pods, Deployments, ReplicaSets, StatefulSets, Jobs and CronJobs of a file, in its order.
// Other kinds are skipped, but a file with none of these is an error.
absl::StatusOr<std::vector<WorkloadManifest>> LoadWorkloadFile(const std::string& path);

}  // namespace plimsoll::kube

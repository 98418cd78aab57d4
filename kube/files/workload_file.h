#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "estimator_core/model/kind.h"
#include "proto/plimsoll/v1/estimator.pb.h"

namespace plimsoll::kube {

struct WorkloadManifest {
  Kind kind;
  // Its namespace is empty if the manifest has none.
  v1::Workload workload;
};

// The Pods, Deployments, ReplicaSets, StatefulSets, Jobs and CronJobs of a file, or of the .yaml,
// .yml and .json files in a directory, in order. Other kinds are skipped.
absl::StatusOr<std::vector<WorkloadManifest>> LoadWorkloads(const std::string& path);

// One workload of a dump. NOT_FOUND if it has none such.
absl::StatusOr<v1::Workload> FindWorkloadInFile(const std::string& path, Kind kind,
                                                const std::string& name_space,
                                                const std::string& name);

}  // namespace plimsoll::kube

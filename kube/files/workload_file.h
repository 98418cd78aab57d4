#pragma once

#include <set>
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
  // `helm test` runs it, and an install does not.
  bool is_helm_test = false;
};

struct WorkloadFiles {
  std::vector<WorkloadManifest> workloads;
  std::vector<k8s::PersistentVolumeClaim> claims;
  // Kinds in the files that would change what fits, and that no count takes in.
  std::set<std::string> skipped_kinds;
};

// Adds the Pods, Deployments, ReplicaSets, StatefulSets, Jobs and CronJobs of a file, or of the
// .yaml, .yml and .json files in a directory, in order.
absl::Status LoadWorkloads(const std::string& path, WorkloadFiles& out);

// One workload of a dump. NOT_FOUND if it has none such.
absl::StatusOr<v1::Workload> FindWorkloadInFile(const std::string& path, Kind kind,
                                                const std::string& name_space,
                                                const std::string& name);

}  // namespace plimsoll::kube

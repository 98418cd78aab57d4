#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "estimator_core/model/kind.h"
#include "kube/files/manifests.h"
#include "kube/files/remark.h"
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
  std::set<std::string> namespaces;
  // Kinds in the files that would change what fits, and that no count takes in.
  std::set<std::string> skipped_kinds;
  Remarks remarks;
  // The file that is being read.
  std::string source;
  std::vector<k8s::ResourceClaim> resource_claims;
  std::vector<k8s::ResourceClaimTemplate> resource_claim_templates;
  // If set, it sees each object first, and says whether it has taken it.
  std::function<absl::StatusOr<bool>(const Manifest&, Remarks&)> take_first;
};

// Adds the DaemonSets and the objects of kWorkloadKinds in a file, or in the manifest files of a
// folder, in order.
absl::Status LoadWorkloads(const std::string& path, WorkloadFiles& out, bool is_recursive = false);

// The same for what `kubectl kustomize` makes of a folder.
absl::Status LoadKustomization(const std::string& folder, WorkloadFiles& out);

// One workload of a dump. NOT_FOUND if it has none such.
absl::StatusOr<v1::Workload> FindWorkloadInDump(absl::Span<const std::string> paths, Kind kind,
                                                const std::string& name_space,
                                                const std::string& name);

}  // namespace plimsoll::kube

namespace plimsoll::internal {

// A workload as a person wrote it, with its fields checked. Requires: a kind that ReadWorkload
// takes.
absl::StatusOr<v1::Workload> ReadAppliedWorkload(Kind kind, const kube::Manifest& manifest,
                                                 kube::Remarks& remarks);

// Adds the objects in the files that its pods need, and that may not exist yet. `home` is the
// namespace of those that name none.
void AddWhatComesWithIt(const kube::WorkloadFiles& files, const std::string& home,
                        v1::Workload& workload);

}  // namespace plimsoll::internal

#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/cluster_source.h"
#include "kube/api/names.h"
#include "kube/files/workload_file.h"

namespace plimsoll::cli {

struct Reference {
  kube::GroupKind type;
  std::string name;
};

// Reads "deployment/web" or "Rollout.argoproj.io/web".
absl::StatusOr<Reference> ParseReference(const std::string& text);

// Which workloads a command is about.
struct WorkloadOptions {
  std::vector<std::string> files;
  // Such as "deployment/web".
  std::vector<std::string> references;
  std::string cpu;
  std::string memory;
  std::string name_space;

  void AddFlags(FlagSet& flags);
  void Validate(Problems& problems) const;

  // Each has its namespace set. Without `ask_kubeconfig`, the default one is "default".
  absl::StatusOr<std::vector<kube::WorkloadManifest>> Load(const ClusterSource& cluster,
                                                           bool ask_kubeconfig) const;
};

}  // namespace plimsoll::cli

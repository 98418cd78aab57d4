#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/cluster_source.h"
#include "client/cli/gate.h"
#include "kube/api/names.h"
#include "kube/files/workload_file.h"

namespace plimsoll::cli {

struct Reference {
  kube::GroupKind type;
  std::string name;
};

// Reads "deployment/web" or "Rollout.argoproj.io/web".
absl::StatusOr<Reference> ParseReference(const std::string& text);

// Turns kubectl's other form, "deployment web db", into "deployment/web" and "deployment/db".
std::vector<std::string> JoinKindAndNames(const std::vector<std::string>& arguments);

// Which workloads a command is about.
struct WorkloadOptions {
  std::vector<std::string> files;
  bool is_recursive = false;
  std::vector<std::string> kustomizations;
  // Such as "deployment/web".
  std::vector<std::string> references;
  std::string cpu;
  std::string memory;
  std::string gpus;
  // Such as "example.com/fpga=1".
  std::vector<std::string> resources;
  std::string name_space;

  void AddFlags(FlagSet& flags);
  // Only those that name files, and -n.
  void AddFileFlags(FlagSet& flags);
  void Validate(Problems& problems) const;
  bool NamesFiles() const { return !files.empty() || !kustomizations.empty(); }
  bool DescribesPod() const {
    return !cpu.empty() || !memory.empty() || !gpus.empty() || !resources.empty();
  }
  bool NamesAny() const { return NamesFiles() || !references.empty() || DescribesPod(); }

  absl::Status ReadFiles(kube::WorkloadFiles& out) const;
  // For a message.
  std::string NamesOfFiles() const;

  // Each has its namespace set. Without `ask_kubeconfig`, the default one is "default". `gate` is
  // told what the files hold that they leave out.
  absl::StatusOr<std::vector<kube::WorkloadManifest>> Load(const ClusterSource& cluster,
                                                           bool ask_kubeconfig, Gate& gate) const;
};

// For a question about all of the workloads at once: leaves out Helm's tests, which an install does
// not run, and says so.
void DropHelmTests(std::vector<kube::WorkloadManifest>& manifests);

}  // namespace plimsoll::cli

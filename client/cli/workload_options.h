#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/cluster_source.h"
#include "client/cli/gate.h"
#include "client/cli/kinds_option.h"
#include "kube/api/names.h"
#include "kube/files/workload_file.h"
#include "kube/kinds/counted_workload.h"

namespace plimsoll::cli {

struct Reference {
  kube::GroupKind type;
  std::string name;
};

// Reads "deployment/web" or "Rollout.argoproj.io/web", and "ro/web" for a kind in the table.
// FAILED_PRECONDITION if several of those have the name.
absl::StatusOr<Reference> ParseReference(
    const std::string& text, const kube::KindTable& table = *kube::KindTable::BuiltIn());

// Turns kubectl's other form, "deployment web db", into "deployment/web" and "deployment/db".
std::vector<std::string> JoinKindAndNames(
    const std::vector<std::string>& arguments,
    const kube::KindTable& table = *kube::KindTable::BuiltIn());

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
  KindsOption kinds;

  void AddFlags(FlagSet& flags);
  // Only those that name files, and -n.
  void AddFileFlags(FlagSet& flags);
  void Validate(Problems& problems) const;
  bool NamesFiles() const { return !files.empty() || !kustomizations.empty(); }
  bool DescribesPod() const {
    return !cpu.empty() || !memory.empty() || !gpus.empty() || !resources.empty();
  }
  bool NamesAny() const { return NamesFiles() || !references.empty() || DescribesPod(); }

  // Requires: DescribesPod.
  v1::Workload DescribedPod() const;
  absl::Status ReadFiles(kube::WorkloadFiles& out) const;
  // For a message.
  std::string NamesOfFiles() const;

  // There is at least one, and each has its namespace and a part. Without `ask_kubeconfig`, the
  // default namespace is "default", and nothing is looked up in `cluster`. `gate` is told what the
  // files hold that they leave out.
  absl::StatusOr<std::vector<kube::CountedWorkload>> Load(const ClusterSource& cluster,
                                                          bool ask_kubeconfig, Gate& gate) const;
};

// An estimator from before gangs would pass over something in these, and so promise too much.
bool NeedsGangs(const google::protobuf::RepeatedPtrField<v1::Workload>& workloads);
inline constexpr const char* kTooOldForGangs =
    "this estimator is too old for --within, DaemonSets and pods that are placed in groups";

// For a question about all of the workloads at once: leaves out Helm's tests, which an install does
// not run, and says so.
void DropHelmTests(std::vector<kube::CountedWorkload>& workloads);

}  // namespace plimsoll::cli

#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "kube/api/kubeconfig.h"
#include "kube/hpa/read_live.h"
#include "kube/kinds/objects.h"
#include "kube/release/deployed.h"
#include "kube/watch/kind_collection.h"
#include "kube/watch/object_sink.h"
#include "proto/plimsoll/v1/workload.pb.h"
#include "support/flags/flag_set.h"

namespace plimsoll::cli {

// What a command needs of a cluster. By default, all that bears on what fits.
struct Needs {
  static std::vector<Kind> KindsForFit();
  // For a question that moves pods, and so needs their controllers and budgets too.
  static std::vector<Kind> KindsForWhatIf();

  std::vector<Kind> kinds = KindsForFit();
  // Narrows what a live cluster is asked for.
  kube::Scope scope;
  std::optional<kube::HpaScope> hpas;
  // If those cannot be read, only the questions about them fail.
  bool hpas_are_optional = false;
  // The answer is about the nodes that there are, so a dump with none is suspect.
  bool needs_nodes = true;
  // The namespaces whose workloads' templates are needed. Empty for all.
  std::optional<std::set<std::string>> deployed;
  // If set, a dump's objects of these kinds are kept, with those that they may refer to.
  std::shared_ptr<const kube::KindTable> custom_kinds;
};

// What a command has read beside the objects of a snapshot.
struct Extras {
  kube::HpaObjects hpas;
  absl::Status why_no_hpas;
  kube::ObjectStore custom;
  std::shared_ptr<const internal::Deployed> deployed = std::make_shared<internal::Deployed>();
};

absl::Status ReadLive(const kube::Connection& connection, const Needs& needs,
                      kube::ObjectSink& sink, Extras& extras);

// Where a command reads objects: a dump, or else the kubeconfig's cluster.
struct ClusterSource {
  // Files and folders that together are one dump.
  std::vector<std::string> snapshot_files;
  kube::KubeconfigOptions kubeconfig;

  void AddFlags(FlagSet& flags);
  void Validate(Problems& problems) const;
  bool NamesKubeconfig() const { return !kubeconfig.path.empty() || !kubeconfig.context.empty(); }

  // The kubeconfig context's, or "default".
  absl::StatusOr<std::string> DefaultNamespace() const;
  absl::Status Read(const Needs& needs, kube::ObjectSink& sink, Extras& extras) const;
  // Requires: valid names.
  absl::StatusOr<v1::Workload> FindWorkload(Kind kind, const std::string& name_space,
                                            const std::string& name) const;
  // It reaches for the cluster only once it is asked something.
  std::unique_ptr<kube::ObjectSource> Objects(std::shared_ptr<const kube::KindTable> table) const;
  // In its place, for a command that asks an estimator or many clusters. It says so to each query.
  static std::unique_ptr<kube::ObjectSource> NoObjects();
};

}  // namespace plimsoll::cli

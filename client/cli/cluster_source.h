#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "client/library/estimator_client.h"
#include "kube/api/kubeconfig.h"
#include "kube/hpa/read_live.h"
#include "kube/watch/kind_collection.h"
#include "kube/watch/object_sink.h"
#include "support/flags/flag_set.h"

namespace plimsoll::cli {

// What a command needs of a cluster. By default, all that bears on what fits.
struct Needs {
  static std::vector<Kind> KindsForFit();

  std::vector<Kind> kinds = KindsForFit();
  // Narrows what a live cluster is asked for.
  kube::Scope scope;
  std::optional<kube::HpaScope> hpas;
};

// Where a command reads objects: a dump, or else the kubeconfig's cluster.
struct ClusterSource {
  std::string snapshot_file;
  kube::KubeconfigOptions kubeconfig;

  void AddFlags(FlagSet& flags);
  void Validate(Problems& problems) const;
  bool NamesKubeconfig() const { return !kubeconfig.path.empty() || !kubeconfig.context.empty(); }

  // The kubeconfig context's, or "default".
  absl::StatusOr<std::string> DefaultNamespace() const;
  absl::Status Read(const Needs& needs, kube::ObjectSink& sink, kube::HpaObjects& hpas) const;
  // Requires: valid names.
  absl::StatusOr<v1::Workload> FindWorkload(Kind kind, const std::string& name_space,
                                            const std::string& name) const;
};

// The server's handlers in this process, for the cluster that `read` supplies. `name` may be empty.
absl::StatusOr<std::unique_ptr<client::Estimator>> OpenLocally(
    const std::string& name, absl::Span<const Kind> kinds,
    absl::FunctionRef<absl::Status(kube::ObjectSink&, kube::HpaObjects&)> read);

// Where a command gets its answers: a running estimator, or else the server's handlers in this
// process.
struct EstimatorSource {
  std::string address;
  // May be empty for an estimator that serves one cluster.
  std::string cluster_name;
  client::ClientOptions client;

  void AddFlags(FlagSet& flags);
  absl::StatusOr<std::unique_ptr<client::Estimator>> Open(const ClusterSource& cluster,
                                                          const Needs& needs = {}) const;

  // For a command that reads nothing but through Open.
  void ValidateAsOnlySource(const ClusterSource& cluster, Problems& problems) const;
  // `given`, or if that is empty the namespace that such a command is about.
  absl::StatusOr<std::string> NamespaceOr(const std::string& given,
                                          const ClusterSource& cluster) const;
};

}  // namespace plimsoll::cli

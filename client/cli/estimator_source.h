#pragma once

#include <memory>
#include <string>

#include "absl/types/span.h"
#include "client/cli/cluster_source.h"
#include "client/library/estimator_client.h"

namespace plimsoll::cli {

// The server's handlers in this process, for the cluster that `read` supplies. `name` may be empty.
absl::StatusOr<std::unique_ptr<client::Estimator>> OpenLocally(
    const std::string& name, bool needs_nodes,
    absl::FunctionRef<absl::Status(kube::ObjectSink&, Extras&)> read);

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

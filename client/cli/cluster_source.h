#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "client/library/estimator_client.h"
#include "kube/api/kubeconfig.h"
#include "support/flags/flag_set.h"

namespace plimsoll::cli {

// Where a command gets its answers: an estimator, a dump, or else the kubeconfig's cluster.
struct ClusterSource {
  struct Opened {
    std::unique_ptr<client::Estimator> estimator;
    // For a manifest that names none.
    std::string default_namespace = "default";
  };

  std::string estimator_address;
  // May be empty for an estimator that serves one cluster.
  std::string cluster_name;
  client::ClientOptions client;
  std::string snapshot_file;
  kube::KubeconfigOptions kubeconfig;

  void AddFlags(FlagSet& flags);
  void Validate(Problems& problems) const;

  // Without an estimator's address, loads the cluster and runs the server's handlers here.
  absl::StatusOr<Opened> Open() const;
};

}  // namespace plimsoll::cli

#pragma once

#include <set>
#include <string>

#include "absl/status/statusor.h"
#include "proto/k8s/kubeconfig.pb.h"

namespace plimsoll::kube {

struct KubeconfigOptions {
  // --kubeconfig. If empty: the files in KUBECONFIG, or ~/.kube/config, or the service account.
  std::string path;
  // --context
  std::string context;
  // --master, which replaces the cluster's server.
  std::string server;
  std::string service_account_dir = "/var/run/secrets/kubernetes.io/serviceaccount";
};

// How to reach one API server. Paths are absolute, the server has a scheme and no final slash, and
// the CA is in `certificate_authority_data`.
struct Connection {
  k8s::Kubeconfig::Cluster cluster;
  // Empty for a server without TLS, to which kubectl sends no credentials either.
  k8s::Kubeconfig::User user;
  // The context's; may be empty.
  std::string name_space;
};

// The names of the contexts. `path` is as in KubeconfigOptions.
absl::StatusOr<std::set<std::string>> ContextsIn(const std::string& path);

// Follows kubectl's rules. Runs no exec plugin, and reads no credential file.
absl::StatusOr<Connection> LoadKubeconfig(const KubeconfigOptions& options);

}  // namespace plimsoll::kube

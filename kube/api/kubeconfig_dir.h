#pragma once

#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "kube/api/kubeconfig.h"

namespace plimsoll::kube {

struct ClusterFile {
  std::string file_name;
  absl::StatusOr<Connection> connection;
};
// By the cluster's name: the file's, less an ending such as ".kubeconfig" or ".yaml".
using ClusterFiles = std::map<std::string, ClusterFile>;

// Loads each file of `dir` as a kubeconfig. It passes over folders, hidden files (a mounted
// Secret's "..data" among them), editors' backups, and certificates, keys and tokens.
absl::StatusOr<ClusterFiles> LoadKubeconfigDir(const std::string& dir);

}  // namespace plimsoll::kube

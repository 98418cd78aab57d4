#pragma once

#include <string>
#include <vector>

#include "client/autoscaler/providers/cluster_api.h"
#include "kube/scaling/node_groups.h"
#include "support/flags/flag_set.h"

namespace plimsoll::autoscaler {

inline constexpr const char* kClusterApi = "clusterapi";
inline constexpr const char* kExternalGrpc = "externalgrpc";
// For answering ProvisioningRequests alone.
inline constexpr const char* kNoProvider = "none";

// Where the node groups come from.
struct ProviderOptions {
  std::string name;
  std::string cloud_config;
  bool cloud_config_is_authoritative = false;
  std::vector<std::string> auto_discovery;
  kube::NodeGroups nodes;
  std::string node_groups_file;

  // Set by Complete.
  bool dry_run = false;
  std::vector<GroupFilter> filters;

  void AddFlags(FlagSet& flags);
  // Adds the flags that this provider has no use for to `without_effect`.
  void Complete(bool is_dry_run, std::vector<std::string>& without_effect);
  void Validate(Problems& problems) const;

  bool UsesListedGroups() const {
    return dry_run && name != kNoProvider && (!nodes.empty() || !node_groups_file.empty());
  }
  absl::StatusOr<kube::NodeGroups> ListedGroups() const;
  // Where Cluster API's objects are. `workload` is the cluster that is scaled.
  kube::KubeconfigOptions ManagementCluster(const kube::KubeconfigOptions& workload) const;
};

}  // namespace plimsoll::autoscaler

#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "client/autoscaler/providers/provider.h"
#include "kube/api/json_client.h"

namespace plimsoll::autoscaler {

// The name of its Cluster.
std::string ClusterOf(const kube::ApiJson& scalable);

// One use of --node-group-auto-discovery. What is empty matches anything.
struct GroupFilter {
  std::string name_space;
  std::string cluster;
  Labels labels;

  // Reads "clusterapi:namespace=NAME,clusterName=NAME,LABEL=VALUE".
  static absl::StatusOr<GroupFilter> Parse(absl::string_view text);
  bool Matches(const kube::ApiJson& scalable) const;
};

// MachineDeployments, MachineSets of their own and MachinePools that have a maximum size and match
// any of `filters`, if there are some. `api` is the management cluster's.
std::unique_ptr<Provider> NewClusterApi(std::unique_ptr<kube::JsonApi> api,
                                        std::vector<GroupFilter> filters);

}  // namespace plimsoll::autoscaler

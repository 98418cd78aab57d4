#pragma once

#include <memory>
#include <string>

#include "client/cli/estimator_source.h"
#include "client/cli/terminal.h"
#include "client/scaling/aks_profile.h"
#include "client/scaling/plan_options.h"
#include "estimator_core/base/errors.h"
#include "kube/scaling/node_groups.h"

namespace plimsoll::cli {

// Asks which groups the nodes' labels suggest, and says so on standard error. It fails if they
// suggest none.
absl::StatusOr<kube::NodeGroups> InferNodeGroups(client::Estimator& estimator,
                                                 const std::string& cluster,
                                                 const internal::PriceList& prices);

// What the commands for plans have in common.
struct PlanCommand {
  std::string node_groups_file;
  std::string output;
  bool strict = false;
  client::PlanOptions plan;
  ClusterSource cluster;
  EstimatorSource estimator;

  void AddFirstFlags(FlagSet& flags) {
    flags.Add("--node-groups", node_groups_file,
              "A YAML or JSON file with the node groups. Default: as the nodes' labels suggest");
    plan.AddPricesFlag(flags);
    flags.Add("-o,--output", output, "json or yaml, for programs");
    flags.Add("--strict", strict, "Exit with 2 if the plan leaves anything out");
    client::AddProfileFlag(flags);
  }

  void AddLastFlags(FlagSet& flags) {
    plan.AddLimitFlags(flags);
    plan.AddTaintFlags(flags);
    cluster.AddFlags(flags);
    estimator.AddFlags(flags);
  }

  void Validate(Problems& problems) const {
    ValidateOutput(output, problems);
    plan.Validate(problems);
    estimator.ValidateAsOnlySource(cluster, problems);
  }

  // Adds the cluster's name and the groups to the request, and all kinds to `needs`.
  absl::StatusOr<std::unique_ptr<client::Estimator>> OpenFor(auto& request, Needs needs) const {
    request.set_cluster(estimator.cluster_name);
    kube::NodeGroups& groups = *request.mutable_node_groups();
    if (!node_groups_file.empty()) {
      PLIMSOLL_ASSIGN_OR_RETURN(groups, kube::LoadNodeGroups(node_groups_file));
    }
    needs.kinds = {kAllKinds.begin(), kAllKinds.end()};
    PLIMSOLL_ASSIGN_OR_RETURN(std::unique_ptr<client::Estimator> opened,
                              estimator.Open(cluster, needs));
    if (node_groups_file.empty()) {
      PLIMSOLL_ASSIGN_OR_RETURN(groups,
                                InferNodeGroups(*opened, estimator.cluster_name, plan.prices));
    }
    return opened;
  }
};

}  // namespace plimsoll::cli

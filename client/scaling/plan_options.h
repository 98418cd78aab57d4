#pragma once

#include <string>
#include <vector>

#include "absl/time/time.h"
#include "kube/scaling/price_list.h"
#include "proto/plimsoll/v1/scaling.pb.h"
#include "support/flags/flag_set.h"

namespace plimsoll::client {

// For a flag that may be repeated. It also takes the form "[A B]" of Cluster Autoscaler's log.
FlagSet::Take ForEachLogged(FlagSet::Take take);

// Cluster Autoscaler's flags that shape a plan, with its names and defaults.
struct PlanOptions {
  int max_nodes_total = 0;
  v1::TotalLimits ranges;
  int expendable_pods_priority_cutoff = -10;
  v1::TaintKeys taints;

  std::string expander = "least-waste";
  bool balance_similar_node_groups = false;
  std::vector<std::string> balancing_ignore_labels;
  absl::Duration new_pod_scale_up_delay;
  bool enforce_node_group_min_size = false;

  double utilization_threshold = 0.5;
  double gpu_utilization_threshold = 0.5;
  bool scale_down_unready_enabled = true;
  bool ignore_daemonsets_utilization = false;
  bool ignore_mirror_pods_utilization = false;
  bool skip_nodes_with_system_pods = true;
  bool skip_nodes_with_local_storage = true;
  bool skip_nodes_with_custom_controller_pods = true;
  int min_replica_count = 0;

  // These are not Cluster Autoscaler's.
  bool cheapest = false;
  // Zero for the estimator's default.
  absl::Duration time_limit;
  internal::PriceList prices;
  // For a consolidation. Negative for any number.
  int max_evictions = -1;
  double min_saving = 0;

  void AddPricesFlag(FlagSet& flags);
  void AddTimeLimitFlag(FlagSet& flags, const std::string& help);
  void AddChurnFlags(FlagSet& flags);
  // The part of AddScaleDownFlags that is not about utilization.
  void AddDrainRuleFlags(FlagSet& flags);
  void AddLimitFlags(FlagSet& flags);
  void AddTaintFlags(FlagSet& flags);
  void AddScaleUpFlags(FlagSet& flags);
  void AddScaleDownFlags(FlagSet& flags);
  void Validate(Problems& problems) const;

  // They lack the cluster and the groups.
  v1::PlanScaleUpRequest ScaleUpRequest() const;
  v1::PlanScaleDownRequest ScaleDownRequest() const;
  v1::PlanConsolidationRequest ConsolidationRequest() const;
};

}  // namespace plimsoll::client

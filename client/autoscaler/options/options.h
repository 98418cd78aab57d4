#pragma once

#include <string>
#include <vector>

#include "client/autoscaler/decide/policy.h"
#include "client/autoscaler/options/provider_options.h"
#include "client/autoscaler/providers/external_grpc.h"
#include "client/autoscaler/provisioning/request.h"
#include "client/autoscaler/remove/pods_on_node.h"
#include "client/autoscaler/report/liveness.h"
#include "client/autoscaler/report/reporter.h"
#include "client/library/client_options.h"
#include "client/scaling/plan_options.h"
#include "kube/api/api_options.h"
#include "kube/write/election_options.h"
#include "support/flags/host_port.h"
#include "support/flags/log_options.h"

namespace plimsoll::autoscaler {

// Cluster Autoscaler's.
inline constexpr const char* kSharedLease = "cluster-autoscaler";

// Use in the order AddFlags, FlagSet::Parse, Complete, Validate.
struct Options {
  absl::Duration scan_interval = absl::Seconds(10);
  bool dry_run = false;
  ProviderOptions provider;
  client::PlanOptions plan;
  Policy policy;
  DrainOptions drain;
  ProvisioningOptions provisioning;

  std::string estimator_address = "localhost";
  // May be empty for an estimator that serves one cluster.
  std::string cluster_name;
  client::ClientOptions estimator;

  kube::ApiOptions api{.qps = 50, .burst = 100};
  // Its namespace defaults to --namespace.
  kube::ElectionOptions election{.name = kSharedLease};

  HostPort address{.port = 8085};
  bool profiling = false;
  ReportOptions report;
  LivenessOptions liveness;
  LogOptions logs;

  // Each is worth a warning.
  std::vector<std::string> flags_without_effect;

  void AddFlags(FlagSet& flags);
  // Fills in the values that follow from others.
  void Complete();
  // Every bad value, files that cannot be used included.
  Problems Validate() const;

  GroupDefaults Defaults() const {
    return {plan.utilization_threshold,
            plan.gpu_utilization_threshold,
            plan.ignore_daemonsets_utilization,
            policy.unneeded_time,
            policy.unready_time,
            policy.max_node_provision_time};
  }
};

}  // namespace plimsoll::autoscaler

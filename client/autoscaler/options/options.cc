#include "client/autoscaler/options/options.h"

#include "client/autoscaler/options/foreign_flags.h"
#include "client/scaling/aks_profile.h"
#include "estimator_core/base/errors.h"
#include "estimator_core/scaling/up/expanders.h"

namespace plimsoll::autoscaler {
namespace {

void AddGrowthFlags(FlagSet& flags, Policy& policy) {
  flags.Add("--scale-up-from-zero", policy.scale_up_from_zero, "Also act while no node is ready");
  flags.AddNotNegative("--max-node-provision-time", policy.max_node_provision_time,
                       "How long a new node may take to be ready, before its group is backed off");
  flags.AddNotNegative("--max-node-startup-time", policy.max_node_startup_time,
                       "How long after it registers an unready node still counts as on its way");
  flags.AddNotNegative("--initial-node-group-backoff-duration", policy.initial_backoff,
                       "How long a group is passed over after its first failure");
  flags.AddNotNegative("--max-node-group-backoff-duration", policy.max_backoff,
                       "That time doubles up to this");
  flags.AddNotNegative("--node-group-backoff-reset-timeout", policy.backoff_reset,
                       "It starts over this long after the last failure");
  flags.Add("--max-total-unready-percentage", policy.max_unready_percentage,
            "Halt while more than this percentage of the nodes is unready");
  flags.AddNotNegative("--ok-total-unready-count", policy.ok_unready_count,
                       "So many unready nodes never cause a halt");
}

void AddShrinkageFlags(FlagSet& flags, Policy& policy) {
  flags.Add("--scale-down-enabled", policy.scale_down_enabled, "Remove nodes. On unless =false");
  flags.AddNotNegative("--scale-down-unneeded-time", policy.unneeded_time,
                       "How long a node must be unneeded before it goes");
  flags.AddNotNegative("--scale-down-unready-time", policy.unready_time,
                       "The same for an unready node");
  flags.AddNotNegative("--scale-down-delay-after-add", policy.delay_after_add,
                       "How long after an order no removal starts");
  flags.AddNotNegative("--scale-down-delay-after-delete", policy.delay_after_delete,
                       "The same after a removal");
  flags.AddNotNegative("--scale-down-delay-after-failure", policy.delay_after_failure,
                       "The same after a removal that failed");
  flags.Add("--scale-down-delay-type-local", policy.delays_are_local,
            "Those three delays hold only for the group concerned");
  flags.AddNotNegative("--unremovable-node-recheck-timeout", policy.unremovable_recheck,
                       "How long a node is left alone after its removal failed");
  flags.AddNotNegative("--max-scale-down-parallelism,--max-empty-bulk-delete", policy.max_removals,
                       "The most nodes that are removed at once");
  flags.AddNotNegative("--max-drain-parallelism", policy.max_drains,
                       "The most of those that are not empty");
  flags.AddNotNegative("--max-bulk-soft-taint-count", policy.max_soft_taints,
                       "The most unneeded nodes that get a PreferNoSchedule taint in a round");
}

void AddDrainFlags(FlagSet& flags, DrainOptions& drain) {
  flags.Section("Draining");
  flags.Add("--cordon-node-before-terminating", drain.cordons,
            "Cordon a node as well as tainting it. On unless =false");
  flags.AddNotNegative("--node-delete-delay-after-taint", drain.delay_after_taint,
                       "The pause between tainting a node and checking it again");
  flags.AddNotNegative("--max-pod-eviction-time", drain.max_eviction_time,
                       "How long a refused eviction is tried again");
  flags.AddNotNegative("--max-graceful-termination-sec", drain.max_grace_seconds,
                       "The longest that an evicted pod may take to end");
  flags.AddNotNegative("--node-deletion-delay-timeout", drain.max_deletion_delay,
                       "The longest wait for a node's delay-deletion annotations to go");
  flags.Add("--daemonset-eviction-for-empty-nodes", drain.evicts_daemons_of_empty_nodes,
            "Evict DaemonSets' pods from a node that has no others");
  flags.Add("--daemonset-eviction-for-occupied-nodes", drain.evicts_daemons_of_occupied_nodes,
            "Evict them from a node that was drained. On unless =false");
}

void AddReportFlags(FlagSet& flags, Options& options) {
  flags.Section("Status");
  flags.AddEach(
      "--address", "HOST:PORT=:8085",
      [&options](const std::string& text) {
        PLIMSOLL_ASSIGN_OR_RETURN(options.address, HostPort::Parse(text));
        return absl::OkStatus();
      },
      "Where /metrics and /health-check are served");
  flags.Add("--profiling", options.profiling, "Also serve /debug/pprof/profile there");
  flags.Add("--namespace", options.report.name_space,
            "Of the Lease, the status ConfigMap and the priority expander's");
  flags.Add("--write-status-configmap", options.report.writes_status, "On unless =false");
  flags.Add("--status-config-map-name", options.report.status_name, "That ConfigMap's name");
  flags.AddNotNegative("--max-inactivity", options.liveness.max_inactivity,
                       "/health-check fails if no round has run for this long");
  flags.AddNotNegative("--max-failing-time", options.liveness.max_failing_time,
                       "It also fails if none has succeeded for this long");
  flags.AddNotNegative("--max-startup-time", options.liveness.max_startup_time,
                       "In place of both, until a round has succeeded");
}

absl::Status RequireBinpacking(const std::string& text) {
  return text == "binpacking" ? absl::OkStatus()
                              : absl::InvalidArgumentError(Quoted(text) + " is not binpacking");
}

}  // namespace

void Options::AddFlags(FlagSet& flags) {
  flags.Section("Autoscaling");
  flags.Add("--scan-interval", scan_interval, "The pause between rounds");
  flags.Add("--dry-run", dry_run, "Log each decision. Change nothing, and take no Lease");
  client::AddProfileFlag(flags);
  provider.AddFlags(flags);

  flags.Section("Estimator");
  flags.Add("--estimator-address", estimator_address, "HOST or HOST:PORT of plimsoll-estimator");
  flags.Add("--cluster-name", cluster_name, "Needed if it serves more than one cluster");
  estimator.AddFlags(flags);
  flags.Ignore("--estimator", &RequireBinpacking);

  plan.AddLimitFlags(flags);
  plan.AddTaintFlags(flags);
  plan.AddScaleUpFlags(flags);
  AddGrowthFlags(flags, policy);
  plan.AddScaleDownFlags(flags);
  AddShrinkageFlags(flags, policy);
  flags.Section("Cost");
  plan.AddPricesFlag(flags);
  flags.Add("--consolidate", policy.consolidates,
            "Replace nodes by fewer or cheaper ones, one step at a time");
  plan.AddChurnFlags(flags);
  AddDrainFlags(flags, drain);
  flags.Section("ProvisioningRequests");
  flags.Add("--enable-provisioning-requests", provisioning.enabled, "Answer them, as for Kueue");
  flags.Add("--check-capacity-processor-instance", provisioning.instance,
            "Answer only those of the check-capacity class that have this processorInstance");
  flags.AddNotNegative("--provisioning-request-patience", provisioning.patience,
                       "How long later requests may take the nodes that one is waiting for");

  flags.Section("The cluster's API server");
  api.AddFlags(flags);
  flags.Add("--kubernetes", api.kubeconfig.server, "The same as --master");
  flags.Add("--kube-client-qps", api.qps, "The same as --kube-api-qps");
  flags.Add("--kube-client-burst", api.burst, "The same as --kube-api-burst");
  election.AddFlags(flags);
  flags.Add("--lease-resource-name", election.name, "The same as --leader-elect-resource-name");

  AddReportFlags(flags, *this);
  logs.AddFlags(flags);
  AddForeignFlags(flags, flags_without_effect);
}

void Options::Complete() {
  api.Complete();
  provider.Complete(dry_run, flags_without_effect);
  policy.taints = kube::ConvertTaintKeys(plan.taints).value_or(internal::TaintKeys());
  if (election.name_space.empty()) election.name_space = report.name_space;
  const bool has_provider = provider.name != kNoProvider;
  provisioning.serves_atomic = has_provider && provisioning.instance.empty();
  if (!provisioning.enabled && !provisioning.instance.empty())
    flags_without_effect.emplace_back("--check-capacity-processor-instance");
  // With no provider it runs beside an autoscaler, and must not take that one's Lease.
  if (!has_provider && election.name == kSharedLease) election.name = "plimsoll-provisioning";
  // A dry run that held the Lease would stop the real autoscaler.
  if (dry_run) election.enabled = false;
}

Problems Options::Validate() const {
  Problems problems;
  const auto require = [&](bool holds, const char* problem) {
    if (!holds) problems.emplace_back(problem);
  };
  require(scan_interval > absl::ZeroDuration(), "--scan-interval: must be positive");
  require(policy.max_node_provision_time != absl::ZeroDuration(),
          "--max-node-provision-time: must be positive");
  require(policy.max_unready_percentage >= 0 && policy.max_unready_percentage <= 100,
          "--max-total-unready-percentage: must be from 0 to 100");
  provider.Validate(problems);
  plan.Validate(problems);
  const auto chain = scaling::ParseExpanders(plan.expander);
  require(!chain.ok() || std::ranges::count(*chain, scaling::Expander::kPrice) == 0 ||
              !provider.node_groups_file.empty() || !plan.prices.empty(),
          "--expander: price needs the prices of --node-groups or --prices, since no provider "
          "gives any");
  require(!policy.consolidates || policy.scale_down_enabled,
          "--consolidate: cannot go with --scale-down-enabled=false");
  require(provider.name != kNoProvider || provisioning.enabled,
          "--cloud-provider: none needs --enable-provisioning-requests");
  require(!estimator_address.empty(), "--estimator-address: is required");
  estimator.ValidateWithFiles(problems);
  api.Validate(problems);
  election.Validate(problems);
  kube::RequireName("--namespace", report.name_space, problems);
  kube::RequireName("--status-config-map-name", report.status_name, problems);
  logs.Validate(problems);
  return problems;
}

}  // namespace plimsoll::autoscaler

#include "client/autoscaler/options/foreign_flags.h"

#include <algorithm>
#include <array>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"

namespace plimsoll::autoscaler {
namespace {

// Those of releases 1.13 to 1.36.
constexpr auto kForeignFlags = std::to_array<ForeignFlag>({

    {"--check-capacity-provisioning-request-batch-timebox"},
    {"--check-capacity-provisioning-request-max-batch-size"},
    {"--cloud-provider-gce-lb-src-cidrs"},
    {"--cloud-provider-gce-l7lb-src-cidrs"},
    {"--cluster-snapshot-parallelism"},
    {"--gce-concurrent-refreshes"},
    {"--gce-mig-instances-min-refresh-wait-time"},
    {"--gke-api-endpoint"},
    {"--kube-api-content-type"},
    {"--leader-elect-resource-lock"},
    {"--max-autoprovisioned-node-group-count"},
    {"--max-binpacking-time"},
    {"--max-bulk-soft-taint-time"},
    {"--max-nodegroup-binpacking-duration"},
    {"--max-nodes-per-scaleup"},
    {"--node-deletion-batcher-interval"},
    {"--node-deletion-candidate-ttl"},
    {"--node-info-cache-expire-time"},
    {"--pod-injection-limit"},
    {"--predicate-parallelism"},
    {"--provisioning-request-initial-backoff-time"},
    {"--provisioning-request-max-backoff-cache-size"},
    {"--provisioning-request-max-backoff-time"},
    {"--salvo-scale-up-budget"},
    {"--scale-down-candidates-pool-min-count"},
    {"--scale-down-candidates-pool-ratio"},
    {"--scale-down-non-empty-candidates-count"},
    {"--scale-down-simulation-timeout"},
    {"--user-agent"},
    {"--feature-gates"},
    {"--aws-use-static-instance-list", "either"},
    {"--bulk-mig-instances-listing-enabled", "either"},
    {"--capacity-buffer-pod-dry-run-enabled", "either"},
    {"--check-capacity-batch-processing", "either"},
    {"--debugging-snapshot-enabled", "either"},
    {"--dynamic-node-delete-delay-after-taint-enabled", "either"},
    {"--emit-per-nodegroup-metrics", "either"},
    {"--enable-csi-node-aware-scheduling", "either"},
    {"--enable-dynamic-resource-allocation", "either"},
    {"--fastpath-binpacking-enabled", "either"},
    {"--filter-out-schedulable-pods-uses-packing", "either"},
    {"--force-ds", "either"},
    {"--frequent-loops-enabled", "either"},
    {"--gce-expander-ephemeral-storage-support", "either"},
    {"--max-node-skip-eval-time-tracker-enabled", "either"},
    {"--node-removal-latency-tracking-enabled", "either"},
    {"--parallel-drain", "either"},
    {"--parallel-scale-up", "either"},
    {"--record-duplicated-events", "either"},
    {"--regional", "either"},
    {"--salvo-scale-up", "either"},
    {"--scale-from-unschedulable", "either"},
    {"--scaleup-simulation-for-skipped-node-groups-enabled", "either"},
    {"--async-node-groups", "false"},
    {"--capacity-buffer-controller-enabled", "false"},
    {"--capacity-buffer-pod-injection-enabled", "false"},
    {"--capacity-quotas-enabled", "false"},
    {"--enable-proactive-scaleup", "false"},

    {"--force-delete-failed-nodes", "false"},
    {"--force-delete-unregistered-nodes", "false"},
    {"--node-autoprovisioning-enabled", "false"},
    {"--allowed-scheduler-names", ""},
    {"--balancing-label", ""},
    {"--bypassed-scheduler-names", ""},
    {"--drain-priority-config", ""},
    {"--grpc-expander-cert", ""},
    {"--grpc-expander-url", ""},
    {"--scheduler-config-file", ""},
    {"--blocking-system-pod-distruption-timeout", "1h"},
    {"--max-allocatable-difference-ratio", "0.05"},
    {"--max-free-difference-ratio", "0.05"},
    {"--memory-difference-ratio", "0.015"},
});

bool IsHarmless(const ForeignFlag& flag, const std::string& value) {
  if (flag.harmless == nullptr) return true;
  const absl::string_view harmless = flag.harmless;
  if (bool is_on = false; flag.IsSwitch())
    return absl::SimpleAtob(value, &is_on) && (!is_on || harmless == "either");
  absl::Duration given;
  absl::Duration wanted;
  if (absl::ParseDuration(value, &given) && absl::ParseDuration(harmless, &wanted))
    return given == wanted;
  // An empty list, as the log prints it.
  return value == harmless || (harmless.empty() && value == "[]");
}

}  // namespace

bool ForeignFlag::IsSwitch() const {
  const absl::string_view value = absl::NullSafeStringView(harmless);
  return value == "false" || value == "either";
}

std::span<const ForeignFlag> ForeignFlags() { return kForeignFlags; }

void AddForeignFlags(FlagSet& flags, std::vector<std::string>& without_effect) {
  for (const ForeignFlag& flag : kForeignFlags) {
    const auto take = [&flag, &without_effect](const std::string& value) {
      if (!IsHarmless(flag, value)) {
        return absl::InvalidArgumentError(absl::StrCat(
            Quoted(value), " asks for what plimsoll-autoscaler cannot do; leave the flag out"));
      }
      if (std::ranges::count(without_effect, flag.name) == 0)
        without_effect.emplace_back(flag.name);
      return absl::OkStatus();
    };
    flag.IsSwitch() ? flags.IgnoreSwitch(flag.name, take) : flags.Ignore(flag.name, take);
  }
}

}  // namespace plimsoll::autoscaler

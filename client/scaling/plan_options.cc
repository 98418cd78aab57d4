#include "client/scaling/plan_options.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "estimator_core/base/errors.h"
#include "estimator_core/scaling/up/expanders.h"
#include "kube/scaling/node_groups.h"

namespace plimsoll::client {
namespace {

absl::Status ParseRange(const std::string& text, v1::TotalLimits::Range& out) {
  const std::pair<std::string, std::string> parts = absl::StrSplit(text, absl::MaxSplits(':', 1));
  int64_t min = 0;
  int64_t max = 0;
  if (!absl::SimpleAtoi(parts.first, &min) || !absl::SimpleAtoi(parts.second, &max) || min < 0 ||
      (max != 0 && max < min))
    return absl::InvalidArgumentError(Quoted(text) +
                                      " is not MIN:MAX in whole numbers, such as 0:512");
  out.Clear();
  out.set_min(min);
  // As in Cluster Autoscaler.
  if (max != 0) out.set_max(max);
  return absl::OkStatus();
}

absl::Status ParseGpuRange(const std::string& text, v1::TotalLimits& out) {
  const std::pair<std::string, std::string> parts = absl::StrSplit(text, absl::MaxSplits(':', 1));
  if (!parts.first.empty() && ParseRange(parts.second, (*out.mutable_gpus())[parts.first]).ok())
    return absl::OkStatus();
  return absl::InvalidArgumentError(Quoted(text) +
                                    " is not TYPE:MIN:MAX, such as nvidia.com/gpu:0:16");
}

}  // namespace

FlagSet::Take ForEachLogged(FlagSet::Take take) {
  return [take = std::move(take)](const std::string& text) {
    if (!text.starts_with('[') || !text.ends_with(']')) return take(text);
    absl::Status status;
    for (const absl::string_view each :
         absl::StrSplit(text.substr(1, text.size() - 2), ' ', absl::SkipEmpty()))
      status.Update(take(std::string(each)));
    return status;
  };
}

void PlanOptions::AddPricesFlag(FlagSet& flags) {
  flags.AddEach(
      "--prices", "FILE",
      [this](const std::string& path) {
        PLIMSOLL_ASSIGN_OR_RETURN(prices, internal::LoadPriceList(path));
        return absl::OkStatus();
      },
      "A CSV file of instance types and hourly prices");
}

void PlanOptions::AddTimeLimitFlag(FlagSet& flags, const std::string& help) {
  flags.AddEach(
      "--time-limit", "DURATION",
      [this](const std::string& text) {
        if (absl::ParseDuration(text, &time_limit) && time_limit > absl::ZeroDuration() &&
            time_limit <= absl::Seconds(100))
          return absl::OkStatus();
        return absl::InvalidArgumentError(Quoted(text) +
                                          " is not a time such as 500ms or 2s, of at most 100s");
      },
      help);
}

void PlanOptions::AddChurnFlags(FlagSet& flags) {
  flags.AddEach(
      "--max-evictions", "N",
      [this](const std::string& text) {
        if (absl::SimpleAtoi(text, &max_evictions) && max_evictions >= 0) return absl::OkStatus();
        return absl::InvalidArgumentError(Quoted(text) + " is not a whole number, 0 or more");
      },
      "The most pods that one consolidation plan evicts");
  flags.Add("--min-saving", min_saving, "What each of its steps must save an hour, at the least");
}

void PlanOptions::AddLimitFlags(FlagSet& flags) {
  flags.Section("Limits");
  flags.AddNotNegative("--max-nodes-total", max_nodes_total,
                       "The most nodes in the cluster, or 0 for any number");
  flags.AddEach(
      "--cores-total", "MIN:MAX",
      [this](const std::string& text) { return ParseRange(text, *ranges.mutable_cores()); },
      "The cluster's cores");
  flags.AddEach(
      "--memory-total", "MIN:MAX",
      [this](const std::string& text) { return ParseRange(text, *ranges.mutable_memory_gib()); },
      "The cluster's memory, in GiB");
  flags.AddEach(
      "--gpu-total", "TYPE:MIN:MAX",
      ForEachLogged([this](const std::string& text) { return ParseGpuRange(text, ranges); }),
      "The cluster's GPUs of a type, which is a resource or a GPU label's value. May be repeated");
  flags.Add("--expendable-pods-priority-cutoff", expendable_pods_priority_cutoff,
            "Pods of a lower priority call for no node, keep none, and take no room");
}

void PlanOptions::AddTaintFlags(FlagSet& flags) {
  const auto into = [](google::protobuf::RepeatedPtrField<std::string>* keys) {
    return ForEachLogged([keys](const std::string& list) {
      for (const absl::string_view key : absl::StrSplit(list, ',', absl::SkipWhitespace())) {
        if (key.find_first_of("=:") != absl::string_view::npos)
          return absl::InvalidArgumentError(
              Quoted(key) + " is more than a taint's key; leave out its value and effect");
        keys->Add(std::string(absl::StripAsciiWhitespace(key)));
      }
      return absl::OkStatus();
    });
  };
  flags.Section("Taints that new nodes do not keep. Each flag may be repeated");
  flags.AddEach("--startup-taint", "KEY", into(taints.mutable_startup()),
                "A node with this taint is not ready yet");
  flags.AddEach("--ignore-taint", "KEY", into(taints.mutable_startup()),
                "The same as --startup-taint");
  flags.AddEach("--startup-taint-prefix", "PREFIX", into(taints.mutable_startup_prefixes()),
                "The same for every key that starts so");
  flags.AddEach("--status-taint", "KEY", into(taints.mutable_status()),
                "A node with this taint is ready all the same");
}

void PlanOptions::AddScaleUpFlags(FlagSet& flags) {
  flags.Section("Scaling up");
  flags.Add("--expander", expander,
            "How to choose a group: least-waste, least-nodes, most-pods, priority, price or "
            "random, or a list");
  flags.Add("--cheapest", cheapest,
            "Choose the cheapest mix of all groups, in place of an expander");
  AddTimeLimitFlag(flags, "How long --cheapest may search. Default: 1s");
  flags.Add("--balance-similar-node-groups", balance_similar_node_groups,
            "Give each new node to the smallest of similar groups");
  flags.AddEach("--balancing-ignore-label", "KEY", ForEachLogged([this](const std::string& key) {
                  balancing_ignore_labels.push_back(key);
                  return absl::OkStatus();
                }),
                "A label in which similar groups may differ. May be repeated");
  flags.AddNotNegative("--new-pod-scale-up-delay", new_pod_scale_up_delay,
                       "Pods younger than this call for no node");
  flags.Add("--enforce-node-group-min-size", enforce_node_group_min_size,
            "Grow a group that is below its minimum size, also with no pending pod");
}

void PlanOptions::AddScaleDownFlags(FlagSet& flags) {
  flags.Section("Scaling down");
  flags.Add("--scale-down-utilization-threshold", utilization_threshold,
            "A node stays if its pods request more than this share of its CPU or memory");
  flags.Add("--scale-down-gpu-utilization-threshold", gpu_utilization_threshold,
            "The same for a node with GPUs, of which only those count");

  flags.Add("--ignore-daemonsets-utilization", ignore_daemonsets_utilization,
            "Leave DaemonSets' pods out of that share");
  flags.Add("--ignore-mirror-pods-utilization", ignore_mirror_pods_utilization,
            "Leave mirror pods out of that share");
  AddDrainRuleFlags(flags);
}

void PlanOptions::AddDrainRuleFlags(FlagSet& flags) {
  flags.Add("--scale-down-unready-enabled", scale_down_unready_enabled,
            "Unready nodes may go. On unless =false");
  flags.Add("--skip-nodes-with-system-pods", skip_nodes_with_system_pods,
            "A kube-system pod with no budget keeps its node for its first hour. On unless =false");
  flags.Add("--skip-nodes-with-local-storage", skip_nodes_with_local_storage,
            "A pod with a hostPath or emptyDir volume keeps its node. On unless =false");
  flags.Add("--skip-nodes-with-custom-controller-pods", skip_nodes_with_custom_controller_pods,
            "A pod of a custom controller keeps its node. On unless =false");
  flags.AddNotNegative("--min-replica-count", min_replica_count,
                       "A pod of a ReplicaSet with fewer replicas keeps its node");
}

void PlanOptions::Validate(Problems& problems) const {
  if (!(min_saving >= 0)) problems.emplace_back("--min-saving: must be 0 or more");
  if (cheapest && (expander != PlanOptions().expander || balance_similar_node_groups))
    problems.emplace_back(
        "--cheapest: takes the place of --expander and --balance-similar-node-groups");
  if (const auto keys = kube::ConvertTaintKeys(taints); !keys.ok())
    problems.push_back(absl::StrCat("--startup-taint and its like: ", keys.status().message()));
  if (const auto chain = scaling::ParseExpanders(expander); !chain.ok())
    problems.push_back(absl::StrCat("--expander: ", chain.status().message()));
  for (const auto& [flag, threshold] :
       {std::pair("--scale-down-utilization-threshold", utilization_threshold),
        std::pair("--scale-down-gpu-utilization-threshold", gpu_utilization_threshold)}) {
    const bool is_share = threshold >= 0 && threshold <= 1;
    if (!is_share) problems.push_back(absl::StrCat(flag, ": must be from 0 to 1, such as 0.5"));
  }
}

v1::PlanScaleUpRequest PlanOptions::ScaleUpRequest() const {
  v1::PlanScaleUpRequest request;
  *request.mutable_limits() = ranges;
  request.mutable_limits()->set_max_nodes(max_nodes_total);
  request.set_expendable_pods_priority_cutoff(expendable_pods_priority_cutoff);
  *request.mutable_taints() = taints;
  request.set_enforce_node_group_min_size(enforce_node_group_min_size);
  request.set_expander(expander);
  request.set_cheapest(cheapest);
  request.set_time_limit_seconds(absl::ToDoubleSeconds(time_limit));
  *request.mutable_prices() = prices;
  request.set_balance_similar_node_groups(balance_similar_node_groups);
  for (const std::string& label : balancing_ignore_labels)
    request.add_balancing_ignore_labels(label);
  request.set_new_pod_scale_up_delay_seconds(absl::ToDoubleSeconds(new_pod_scale_up_delay));
  return request;
}

v1::PlanScaleDownRequest PlanOptions::ScaleDownRequest() const {
  v1::PlanScaleDownRequest request;
  *request.mutable_limits() = ranges;
  request.set_expendable_pods_priority_cutoff(expendable_pods_priority_cutoff);
  request.set_scale_down_utilization_threshold(utilization_threshold);
  request.set_scale_down_gpu_utilization_threshold(gpu_utilization_threshold);
  request.set_scale_down_unready_enabled(scale_down_unready_enabled);
  request.set_ignore_daemonsets_utilization(ignore_daemonsets_utilization);
  request.set_ignore_mirror_pods_utilization(ignore_mirror_pods_utilization);
  request.set_skip_nodes_with_system_pods(skip_nodes_with_system_pods);
  request.set_skip_nodes_with_local_storage(skip_nodes_with_local_storage);
  request.set_skip_nodes_with_custom_controller_pods(skip_nodes_with_custom_controller_pods);
  *request.mutable_taints() = taints;
  request.set_min_replica_count(min_replica_count);
  *request.mutable_prices() = prices;
  return request;
}

v1::PlanConsolidationRequest PlanOptions::ConsolidationRequest() const {
  v1::PlanConsolidationRequest request;
  *request.mutable_rules() = ScaleDownRequest();
  if (max_evictions >= 0) request.set_max_evictions(max_evictions);
  request.set_min_saving(min_saving);
  request.set_time_limit_seconds(absl::ToDoubleSeconds(time_limit));
  return request;
}

}  // namespace plimsoll::client

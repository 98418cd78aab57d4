#include "client/autoscaler/report/metrics.h"

#include <iterator>
#include <utility>

#include "absl/strings/str_cat.h"
#include "support/log.h"

namespace plimsoll::autoscaler {
namespace {

void SetGauge(prometheus::Registry& registry, const char* name, const char* help, auto value,
              const prometheus::Labels& labels = {}) {
  Gauges(registry, absl::StrCat("cluster_autoscaler_", name), help)
      .Add(labels)
      .Set(static_cast<double>(value));
}

void SetGroupGauges(const GroupState& state, prometheus::Registry& out) {
  const v1::NodeGroup& spec = state.group.spec;
  prometheus::Labels labels = {{"node_group", Printable(spec.name())}};
  SetGauge(out, "node_group_min_count", "The group's minimum size", spec.min_size(), labels);
  SetGauge(out, "node_group_max_count", "The group's maximum size", spec.max_size(), labels);
  SetGauge(out, "node_group_target_count", "The group's target size", spec.target_size(), labels);
  SetGauge(out, "node_group_healthiness", "0 while too many of the group's nodes are unready",
           state.is_healthy, labels);
  for (const char* reason : {"cloudProviderError", "timeout"}) {
    labels["reason"] = reason;
    SetGauge(out, "node_group_backoff_status", "1 while the group is backed off for this reason",
             state.backoff && state.backoff->reason == reason, labels);
  }
}

}  // namespace

Metrics::Metrics(int max_nodes_total) {
  AddBuildInfo(registry_);
  SetGauge(registry_, "max_nodes_count", "The most nodes allowed, or 0", max_nodes_total);
  // So that the first of each is an increase.
  for (const char* type : {"apiCallError", "cloudProviderError", "estimatorError"})
    errors.Add({{"type", type}});
  for (const char* reason : {"cloudProviderError", "timeout"})
    failed_scale_ups.Add({{"reason", reason}});
  for (const char* reason : {"empty", "underutilized", "unready"})
    scaled_down.Add({{"reason", reason}});
  for (const char* result : {"succeeded", "failed"}) evicted.Add({{"eviction_result", result}});
}

void Metrics::SetRound(const RoundReport& report) {
  const auto round = std::make_shared<prometheus::Registry>();
  prometheus::Registry& out = *round;
  const Assessment& cluster = report.assessment;
  SetGauge(out, "cluster_safe_to_autoscale", "0 while too many nodes are unready",
           cluster.halt.empty());
  const NodeCounts& counts = cluster.counts;
  for (const auto& [state, nodes] :
       {std::pair("ready", counts.ready), std::pair("unready", counts.unready),
        std::pair("notStarted", counts.starting), std::pair("unregistered", counts.unregistered),
        std::pair("longUnregistered", counts.overdue)}) {
    SetGauge(out, "nodes_count", "Nodes in this state", nodes, {{"state", state}});
  }
  SetGauge(out, "node_groups_count", "Node groups", cluster.groups.size(),
           {{"node_group_type", "autoscaled"}});
  SetGauge(out, "unschedulable_pods_count", "Pods that kube-scheduler can place nowhere",
           report.unschedulable_pods, {{"type", "unschedulable"}});
  SetGauge(out, "unneeded_nodes_count", "Nodes that the cluster can do without",
           report.UnneededNodes());
  for (const auto& [reason, nodes] : report.unremovable) {
    SetGauge(out, "unremovable_nodes_count", "Nodes that stay for this reason", nodes,
             {{"reason", Printable(reason)}});
  }
  SetGauge(out, "scale_down_in_cooldown", "1 during one of the delays of scale-down",
           report.shrinkage.is_cooling_down);
  SetGauge(out, "pending_node_deletions", "Removals under way", report.removals_under_way);
  for (const GroupState& state : cluster.groups) SetGroupGauges(state, out);
  Publish(round);
}

void Metrics::ClearRound() { Publish(nullptr); }

void Metrics::Publish(std::shared_ptr<const prometheus::Registry> round) {
  const std::lock_guard lock(mutex_);
  round_ = std::move(round);
}

std::vector<prometheus::MetricFamily> Metrics::Collect() const {
  std::vector<prometheus::MetricFamily> all = registry_.Collect();
  const std::lock_guard lock(mutex_);
  if (round_) std::ranges::move(round_->Collect(), std::back_inserter(all));
  return all;
}

}  // namespace plimsoll::autoscaler

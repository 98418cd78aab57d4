#pragma once

#include <prometheus/histogram.h>

#include <array>
#include <memory>
#include <mutex>
#include <vector>

#include "client/autoscaler/report/round_report.h"
#include "kube/watch/set_aside.h"
#include "support/daemon/metric_families.h"
#include "support/daemon/set_aside_report.h"

namespace plimsoll::autoscaler {

// Cluster Autoscaler's main series, under its names. For any number of threads.
class Metrics final : public prometheus::Collectable {
  prometheus::Registry registry_;

 public:
  explicit Metrics(int max_nodes_total);

  // The gauges of the cluster are those of the last round, so a group's go when it does.
  void SetRound(const RoundReport& report);
  void ClearRound();

  std::vector<prometheus::MetricFamily> Collect() const override;

  prometheus::Gauge& leader =
      Gauges(registry_, "plimsoll_autoscaler_leader", "1 while this process is the one that acts")
          .Add({});
  const kube::OnSetAside on_set_aside = ReportSetAside(registry_, "autoscaler");
  prometheus::Gauge& groups_set_aside =
      SetAsideGauges(registry_, "autoscaler").Add({{"resource", "nodegroups"}});
  prometheus::Family<prometheus::Gauge>& last_activity =
      Gauges(registry_, "cluster_autoscaler_last_activity",
             "When this step last ran, in seconds since 1970");
  prometheus::Histogram& round_seconds =
      prometheus::BuildHistogram()
          .Name("cluster_autoscaler_function_duration_seconds")
          .Help("Time for a round")
          .Register(registry_)
          .Add({{"function", "main"}},
               prometheus::Histogram::BucketBoundaries{0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100});
  prometheus::Family<prometheus::Counter>& errors =
      Counters(registry_, "cluster_autoscaler_errors_total", "Failures, by who failed");
  prometheus::Counter& scaled_up =
      Counters(registry_, "cluster_autoscaler_scaled_up_nodes_total", "Nodes ordered").Add({});
  prometheus::Family<prometheus::Counter>& failed_scale_ups = Counters(
      registry_, "cluster_autoscaler_failed_scale_ups_total", "Times that a group could not grow");
  prometheus::Family<prometheus::Counter>& scaled_down =
      Counters(registry_, "cluster_autoscaler_scaled_down_nodes_total", "Nodes removed");
  prometheus::Family<prometheus::Counter>& evicted =
      Counters(registry_, "cluster_autoscaler_evicted_pods_total", "Evictions, by how they ended");
  prometheus::Counter& unregistered_removed =
      Counters(registry_, "cluster_autoscaler_old_unregistered_nodes_removed_count",
               "Instances deleted because they never became nodes")
          .Add({});

  static constexpr std::array kRequestStates = {"waiting", "granted", "ended"};
  prometheus::Family<prometheus::Gauge>& requests = Gauges(
      registry_, "plimsoll_autoscaler_provisioning_requests", "ProvisioningRequests in this state");

 private:
  void Publish(std::shared_ptr<const prometheus::Registry> round);

  mutable std::mutex mutex_;
  std::shared_ptr<const prometheus::Registry> round_;
};

}  // namespace plimsoll::autoscaler

#pragma once

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/registry.h>

#include <memory>
#include <set>
#include <string>

#include "estimator_core/snapshot/snapshot_cell.h"
#include "kube/watch/live_cluster.h"

namespace plimsoll::server {

// Passes one cluster's snapshots on to its callers, and its troubles to the logs and metrics.
class ClusterFeed : public kube::ClusterObserver {
 public:
  // `cell` and `registry` must outlive this.
  ClusterFeed(std::string name, SnapshotCell& cell, prometheus::Registry& registry);

  void OnSnapshot(std::shared_ptr<const Snapshot> snapshot) override;
  void OnOutcome(Kind kind, const kube::ListWatch::Outcome& outcome) override;

 private:
  prometheus::Labels LabelsFor(Kind kind) const;

  const std::string name_;
  SnapshotCell& cell_;
  std::set<Kind> hidden_;

  prometheus::Gauge& synced_;
  prometheus::Gauge& nodes_;
  prometheus::Gauge& pods_;
  prometheus::Family<prometheus::Gauge>& hidden_kinds_;
  prometheus::Family<prometheus::Counter>& lists_;
  prometheus::Family<prometheus::Counter>& errors_;
};

}  // namespace plimsoll::server

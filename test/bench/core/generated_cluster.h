// The planned cluster in this process, with no API server.
#pragma once

#include <memory>

#include "estimator_core/snapshot/cluster_state.h"
#include "test/bench/cluster_plan.h"

namespace plimsoll::bench {

inline constexpr auto kNever = [] { return false; };

// What this process has allocated and not freed.
double HeapMebibytes();

Node NodeFor(const NodePlan& plan);
Pod PodFor(const PodPlan& plan);

// Lists its nodes and pods into `state`.
void ListInto(ClusterState& state, ClusterSize size);

// With 30 pods a node. Made once for each size.
std::shared_ptr<const Snapshot> SnapshotWith(int64_t nodes);

// The same, but each pod has a controller and each workload a budget, and a StatefulSet's pods have
// zonal volumes.
class ControlledCluster {
 public:
  // Unless `low_one_in` is 0, one workload in that many has a priority of -1. With 5, all of those
  // are Deployments.
  explicit ControlledCluster(int nodes, int low_one_in = 0);

  // A new snapshot, after a pod with a volume has come or gone.
  std::shared_ptr<const Snapshot> AfterEvent();

 private:
  ClusterState state_;
  Pod with_volume_;
};

}  // namespace plimsoll::bench

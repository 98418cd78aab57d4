// Which node groups to grow, so that pods fit.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "estimator_core/base/time_limit.h"
#include "estimator_core/estimate/fit/fit.h"
#include "estimator_core/scaling/node_group.h"
#include "estimator_core/scaling/node_taints.h"
#include "estimator_core/scaling/totals.h"
#include "estimator_core/scaling/up/growth_policy.h"

namespace plimsoll::internal {
struct HeldRoom;
}  // namespace plimsoll::internal

namespace plimsoll::scaling {

struct ScaleUpQuestion {
  std::vector<NodeGroup> groups;
  // The plan is for whichever of these is not empty, or else for the cluster's unschedulable pods.
  std::vector<FitWorkload> workloads;
  std::vector<StoredPod> pods;
  bool uses_existing_nodes = true;

  GrowthPolicy policy;
  std::vector<TotalLimit> limits;
  // Pods of a lower priority call for no node, and take no room.
  int32_t expendable_below = -10;
  absl::Duration new_pod_delay;
  absl::Time now;
  internal::TaintKeys taints;
  // A group that is below its minimum size grows to it, with pods or without.
  bool enforces_min_size = false;
  // If set, the plan is the cheapest that it finds in that time, and the policy is not read.
  // Requires: every group that has a template or a member has a price.
  internal::TimeUsed cheapest_within;
  // If set, that room is taken, and pods that consume any ProvisioningRequest call for no node.
  // A plan for `workloads` then also leaves the pods that are pending their room.
  std::shared_ptr<const internal::HeldRoom> held;
  // The first so many workloads have been admitted, so no quota limits or counts them.
  size_t admitted_workloads = 0;
};

// It points into the snapshot and the question.
struct ScaleUpPlan {
  // Pods that differ in nothing but their names.
  struct Pods {
    // One of them, or else null and their position among the question's workloads.
    const StoredPod* sample = nullptr;
    size_t workload = 0;
    int64_t count = 0;
    int64_t unplaced = 0;
    // If some are unplaced: its position in `obstacles`.
    size_t obstacles = 0;
    // All of them, if they exist.
    std::vector<const StoredPod*> each;
  };
  // What keeps pods off the nodes in the plan, and off one more node of each group.
  struct Obstacles {
    Reason on_nodes;
    // In the order of the question's groups. Empty if no node could help.
    std::vector<Reason> on_groups;
  };
  struct Increase : Option {
    // With the nodes on their way.
    int32_t size_before = 0;
  };
  struct NewNode {
    const NodeGroup* group = nullptr;
    bool is_upcoming = false;
  };
  struct Step {
    // Positions in `pods`, and for a node that is null in `new_nodes`.
    size_t pods = 0;
    int64_t count = 0;
    const StoredNode* node = nullptr;
    size_t new_node = 0;
  };

  // In the order of the question's groups.
  std::vector<Increase> increases;
  std::vector<Pods> pods;
  std::vector<Obstacles> obstacles;
  std::vector<NewNode> new_nodes;
  // Once all new nodes are there, kube-scheduler could take these steps in this order.
  std::vector<Step> steps;
  // How the expanders rated each group by itself, the best first.
  std::vector<Option> options;
  // Pods that the plan is not for, by the word for why: expendable, tooNew, nominated, daemon or
  // provisioningRequest.
  std::map<std::string, int64_t> ignored;
  std::vector<std::string> not_modelled;
  // For the cheapest plan: no plan that places the same pods costs less. And whether its time ran
  // out.
  std::optional<double> lower_bound;
  bool reached_time_limit = false;

  // Of the nodes that it adds. Unset if one has no price.
  std::optional<double> HourlyCost() const;
};

// INVALID_ARGUMENT for groups that overlap or await too many nodes, and DEADLINE_EXCEEDED.
absl::StatusOr<ScaleUpPlan> PlanScaleUp(const Snapshot& snapshot, const ScaleUpQuestion& question,
                                        ShouldStop should_stop);

}  // namespace plimsoll::scaling

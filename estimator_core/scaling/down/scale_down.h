// Which nodes can go together, and why the others stay.
#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "estimator_core/base/should_stop.h"
#include "estimator_core/scaling/down/drain_rules.h"
#include "estimator_core/scaling/node_group.h"
#include "estimator_core/scaling/node_taints.h"
#include "estimator_core/scaling/totals.h"

namespace plimsoll::internal {
struct HeldRoom;
}  // namespace plimsoll::internal

namespace plimsoll::scaling {

struct ScaleDownQuestion {
  std::vector<NodeGroup> groups;
  std::vector<TotalLimit> limits;
  // A node that is fuller than this stays.
  double utilization_threshold = 0.5;
  double gpu_utilization_threshold = 0.5;
  bool ignore_daemonsets_utilization = false;
  bool ignore_mirror_pods_utilization = false;
  bool removes_unready_nodes = true;
  DrainRules drain;
  // See Budgets.
  bool evicts_in_turns = false;
  // If not empty, all others stay.
  std::set<std::string> only_nodes;
  internal::TaintKeys taints;
  // If false, no node stays for how full it is.
  bool heeds_utilization = true;
  // If set, that room is taken, and its nodes stay.
  std::shared_ptr<const internal::HeldRoom> held;
};

// It points into the snapshot and the question.
struct ScaleDownPlan {
  struct Move {
    const StoredPod* pod;
    // A node that stays.
    const StoredNode* to;
  };
  struct Verdict {
    const StoredNode* node = nullptr;
    // Null for a node in none.
    const NodeGroup* group = nullptr;
    double utilization = 0;
    // For a node that goes.
    std::vector<Move> moves;
    // For one that stays.
    Reason reason;
  };

  // kube-scheduler could make the moves in this order.
  std::vector<Verdict> removals;
  // In order of name.
  std::vector<Verdict> kept;
  std::vector<std::string> not_modelled;
};

// INVALID_ARGUMENT for groups that overlap, FAILED_PRECONDITION if budgets cannot be read, and
// DEADLINE_EXCEEDED.
absl::StatusOr<ScaleDownPlan> PlanScaleDown(const Snapshot& snapshot,
                                            const ScaleDownQuestion& question,
                                            ShouldStop should_stop);

}  // namespace plimsoll::scaling

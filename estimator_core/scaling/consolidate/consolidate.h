// A cheaper set of nodes for the pods that run, and the steps that lead there.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "estimator_core/base/time_limit.h"
#include "estimator_core/estimate/fit/fit.h"
#include "estimator_core/scaling/down/scale_down.h"

namespace plimsoll::internal {

struct ConsolidationQuestion {
  // All but its utilization thresholds. Requires: each group with a template or a member has a
  // price.
  scaling::ScaleDownQuestion rules;
  // In all the steps together.
  int64_t most_evictions = INT64_MAX;
  int64_t most_steps = INT64_MAX;
  // An hour, by each step.
  double least_saving = 0;
  // New pods that must still fit after each step.
  std::vector<FitWorkload> keep_room;
  // Unless empty, no step may let the loss of all nodes with one value of this label strand more
  // pods.
  std::string survive;
  // A step must also work if each pod goes to the emptiest node, and not to the one in its moves.
  bool as_scheduled = false;
  // Unset for no limit.
  TimeUsed time_used;
};

// It points into the snapshot and the question.
struct ConsolidationPlan {
  // A node of the snapshot, or one that a step adds.
  struct Node {
    std::string name;
    const scaling::NodeGroup* group = nullptr;
  };
  struct Move {
    const StoredPod* pod;
    // Positions in `nodes`.
    size_t from;
    size_t to;
  };
  // It adds nodes, and then drains and removes nodes. Every pod runs after it.
  struct Step {
    std::vector<size_t> added;
    std::vector<size_t> drained;
    // kube-scheduler could make them in this order.
    std::vector<Move> moves;
    double saving = 0;

    // Infinite with no eviction.
    double SavingPerEviction() const { return saving / static_cast<double>(moves.size()); }
  };

  std::vector<Node> nodes;
  std::vector<Step> steps;
  // Of the nodes that are in a group.
  double cost_before = 0;
  double cost = 0;
  // No set of nodes that holds these pods, and keeps the nodes that must stay, costs less.
  double lower_bound = 0;
  // The nodes that a rule keeps, in order of name.
  std::vector<scaling::ScaleDownPlan::Verdict> kept;
  std::vector<std::string> not_modelled;
  std::vector<std::string> warnings;
  bool reached_time_limit = false;
};

// It fails as PlanScaleDown does.
absl::StatusOr<ConsolidationPlan> Consolidate(const Snapshot& snapshot,
                                              const ConsolidationQuestion& question,
                                              ShouldStop should_stop);

}  // namespace plimsoll::internal

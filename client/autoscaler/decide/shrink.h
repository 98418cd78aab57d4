// Which of the nodes that a plan can do without have been unneeded for long enough.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "client/autoscaler/decide/assess.h"

namespace plimsoll::autoscaler {

struct Departure {
  Group group;
  // It has a node.
  Instance instance;
  // It has no pod that needs another node.
  bool is_empty = true;

  const NodeView& node() const { return *instance.node; }
};

struct Shrinkage {
  std::vector<Departure> due;
  // For the taint that makes the scheduler avoid a node.
  Nodes to_mark;
  Nodes to_unmark;

  // By group.
  std::map<std::string, int32_t> unneeded;
  bool is_cooling_down = false;
};

// The nodes that a scale-down may consider. A plan that removed others would rely on that.
std::vector<std::string> RemovableNodes(const Assessment& assessment, const Policy& policy,
                                        const Memory& memory);

// Whether pending pods are about to take room that a scale-down plan knows nothing of. Pods that
// fit by the plan, and that the scheduler leaves pending all the same, hold for two minutes only.
bool PodsAwaitRoom(const v1::PlanScaleUpResponse& plan, absl::Time now, Memory& memory);

// Whether a node is being put back into service, whose room a scale-up plan knows nothing of. That
// too holds for two minutes only.
bool NodesAreComingBack(const Assessment& assessment, absl::Time now, Memory& memory);

// Keeps the timers in `memory`. With `must_wait`, they run but nothing is due.
Shrinkage DecideShrinkage(const Assessment& assessment, const v1::PlanScaleDownResponse& plan,
                          bool must_wait, const Policy& policy, absl::Time now, Memory& memory);

}  // namespace plimsoll::autoscaler

#pragma once

#include <string>
#include <vector>

#include "estimator_core/scaling/node_group.h"

namespace plimsoll::internal {

struct InferredGroups {
  // In order of name. No node is in two. They have selectors, and no templates.
  std::vector<scaling::NodeGroup> groups;
  // The labels that they go by, sorted.
  std::vector<std::string> labels;
  // Those of the control plane, virtual ones, and those with none of the labels.
  int32_t nodes_left_out = 0;
};

// A group for each pool that a provider's label names, or else for each instance type. A pool is
// split by instance type, zone and capacity type, since a group's nodes must be alike.
InferredGroups InferGroups(const Snapshot& snapshot);

// The pool that a provider's label names, or else the node's instance type, or else "".
absl::string_view PoolOf(const StoredNode& node);

}  // namespace plimsoll::internal

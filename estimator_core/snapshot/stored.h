// Nodes and pods one by one, as scaling plans need them.
#pragma once

#include <string>
#include <vector>

#include "estimator_core/model/cluster_objects.h"

namespace plimsoll {

// A node by itself. Rules look at the index and the columns instead.
struct StoredNode {
  std::string name;
  PackedLabels labels;
  std::vector<Taint> taints;
  bool cordoned = false;
  Amounts allocatable;
  Amounts capacity;
  NodeCondition condition;

  bool operator==(const StoredNode&) const = default;
};

StoredNode StoredOf(const Node& node);
// It shares nothing with other pods.
StoredPod StoredOf(Pod pod);

}  // namespace plimsoll

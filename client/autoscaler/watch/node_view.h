#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "estimator_core/model/cluster_objects.h"
#include "estimator_core/scaling/node_taints.h"
#include "kube/api/names.h"
#include "proto/k8s/core.pb.h"

namespace plimsoll::autoscaler {

struct NodeView {
  k8s::Node object;
  std::string provider_id;
  NodeCondition condition;

  const std::string& name() const { return object.metadata().name(); }
  const std::string& uid() const { return object.metadata().uid(); }
  kube::ObjectReference Reference() const { return {"v1", "Node", "", name(), uid()}; }

  bool HasTaint(absl::string_view key) const {
    return std::ranges::any_of(object.spec().taints(),
                               [&](const auto& taint) { return taint.key() == key; });
  }
  bool IsToBeDeleted() const { return HasTaint(scaling::kToBeDeletedTaint); }
};

using NodePointer = std::shared_ptr<const NodeView>;
using Nodes = std::vector<NodePointer>;

}  // namespace plimsoll::autoscaler

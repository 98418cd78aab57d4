#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/time/time.h"
#include "estimator_core/model/cluster_objects.h"
#include "estimator_core/scaling/node_taints.h"
#include "kube/api/names.h"
#include "kube/convert/metadata.h"
#include "proto/k8s/core.pb.h"

namespace plimsoll::autoscaler {

// Marks a removal as ours, and says "cordoned" if that cordoned the node. It outlasts a crash.
inline constexpr const char* kRemovalAnnotation = "plimsoll/removal";

// How far a drained node's deletion has come, for a provider that does not show that by itself.
inline constexpr const char* kDeletionAnnotation = "plimsoll/deletion";
inline constexpr const char* kDeletionAsked = "asked";
inline constexpr const char* kDeletionAccepted = "accepted";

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
  // Empty, kDeletionAsked or kDeletionAccepted.
  std::string DeletionStep() const {
    return IsToBeDeleted() ? kube::AnnotationOf(object.metadata(), kDeletionAnnotation) : "";
  }
  // None unless the removal is ours.
  std::optional<absl::Time> RemovalStartedAt() const {
    if (object.metadata().annotations().count(kRemovalAnnotation) == 0) return std::nullopt;
    for (const auto& taint : object.spec().taints()) {
      if (int64_t seconds = 0;
          taint.key() == scaling::kToBeDeletedTaint && absl::SimpleAtoi(taint.value(), &seconds))
        return absl::FromUnixSeconds(seconds);
    }
    return std::nullopt;
  }
};

using NodePointer = std::shared_ptr<const NodeView>;
using Nodes = std::vector<NodePointer>;

}  // namespace plimsoll::autoscaler

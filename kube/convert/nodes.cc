#include "kube/convert/nodes.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "estimator_core/base/errors.h"
#include "estimator_core/scaling/node_taints.h"
#include "kube/convert/field_error.h"
#include "kube/convert/metadata.h"
#include "kube/convert/node_constraints.h"
#include "kube/convert/resources.h"

namespace plimsoll::kube {

NodeCondition ConditionOf(const k8s::Node& node) {
  NodeCondition out{
      .ready = std::ranges::none_of(
          node.spec().taints(),
          [](const auto& taint) { return scaling::MeansUnready(taint.key()); }),
      .created = node.metadata().creation_timestamp().seconds(),
      .scale_down_disabled = AnnotationOf(node.metadata(), kNoScaleDownAnnotation) == "true"};
  for (const k8s::Node::Condition& condition : node.status().conditions()) {
    if (condition.type() == "Ready") {
      out.ready &= condition.status() == "True";
      out.ready_since = condition.last_transition_time().seconds();
    } else if (condition.type() == "DiskPressure" || condition.type() == "NetworkUnavailable") {
      out.ready &= condition.status() != "True";
    }
  }
  return out;
}

absl::Status Convert(const k8s::Node& node, Node& out) {
  out.name = node.metadata().name();
  out.labels.insert(node.metadata().labels().begin(), node.metadata().labels().end());
  if (const auto& features = node.status().declared_features(); !features.empty())
    out.labels[absl::StrCat(internal::kNodeFact, "declaredFeatures")] =
        absl::StrJoin(features, ",");
  out.cordoned = node.spec().unschedulable();
  out.condition = ConditionOf(node);
  PLIMSOLL_RETURN_IF_ERROR(ForEachItem("spec.taints", node.spec().taints(), [&](const auto& taint) {
    return ConvertTaintEffect(taint.effect(),
                              out.taints.emplace_back(Taint{taint.key(), taint.value()}).effect);
  }));
  PLIMSOLL_RETURN_IF_ERROR(
      ConvertResources("status.allocatable", node.status().allocatable(), out.allocatable));
  PLIMSOLL_RETURN_IF_ERROR(
      ConvertResources("status.capacity", node.status().capacity(), out.capacity));
  // The API server defaults the one to the other.
  if (out.allocatable.empty()) out.allocatable = out.capacity;
  out.capacity.FillFrom(out.allocatable);
  return absl::OkStatus();
}

}  // namespace plimsoll::kube

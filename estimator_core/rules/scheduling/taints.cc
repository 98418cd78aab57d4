#include "estimator_core/rules/scheduling/taints.h"

#include <algorithm>

#include "estimator_core/rules/table.h"

namespace plimsoll {

bool internal::Tolerates(absl::Span<const Toleration> tolerations, const Taint& taint) {
  return std::ranges::any_of(tolerations, [&](const Toleration& toleration) {
    return (!toleration.key || toleration.key == taint.key) &&
           (!toleration.value || toleration.value == taint.value) &&
           (!toleration.effect || toleration.effect == taint.effect);
  });
}

NodeSet NodesBarredByTaints(const NodeIndex& index, absl::Span<const Toleration> tolerations) {
  NodeSet barred = index.None();
  for (const auto& [taint, nodes] : index.by_taint) {
    if (taint.effect != TaintEffect::kPreferNoSchedule &&
        !internal::Tolerates(tolerations, taint)) {
      barred.Add(nodes);
    }
  }
  return barred;
}

NodeSet NodesBarredByCordons(const NodeIndex& index, absl::Span<const Toleration> tolerations) {
  static const auto* const kCordon =
      new Taint{.key = "node.kubernetes.io/unschedulable", .effect = TaintEffect::kNoSchedule};
  NodeSet barred = index.None();
  if (!internal::Tolerates(tolerations, *kCordon)) barred.Add(index.cordoned);
  return barred;
}

internal::SchedulingRule internal::TaintRule() {
  return {.constrain = [](RuleContext& context, const AdmittedPod& pod, Constraints& out) {
    const std::vector<Toleration>& tolerations = pod.spec.constraints.tolerations;
    out.Bar({"cordon", "", "cordons"}, NodesBarredByCordons(context.index(), tolerations));
    out.Bar({"taint", "", "taints that the pod does not tolerate"},
            NodesBarredByTaints(context.index(), tolerations));
  }};
}

}  // namespace plimsoll

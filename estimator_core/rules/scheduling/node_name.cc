#include "estimator_core/rules/table.h"

namespace plimsoll::internal {

SchedulingRule NodeNameRule() {
  return {.constrain = [](RuleContext& context, const AdmittedPod& pod, Constraints& out) {
    const std::string& name = pod.spec.node_name;
    if (name.empty()) return;
    out.KeepTo({"nodeName", name, "the pod's nodeName"}, context.NodeNamed(name),
               context.present());
  }};
}

}  // namespace plimsoll::internal

// A gang is no filter on one pod. The questions that place whole groups use search/gangs.h.

#include "estimator_core/rules/table.h"

namespace plimsoll::internal {

SchedulingRule GangRule() {
  return {.constrain = [](RuleContext& context, const AdmittedPod& pod, Constraints& /*out*/) {
    if (!pod.spec.gangs.empty() && !context.places_gangs)
      context.not_modelled().emplace_back("that each gang must lie within one topology domain");
  }};
}

}  // namespace plimsoll::internal

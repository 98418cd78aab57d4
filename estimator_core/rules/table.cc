#include "estimator_core/rules/table.h"

#include <array>

namespace plimsoll::internal {
namespace {

const auto& AllSchedulingRules() {
#define PLIMSOLL_LIST_RULE(name) name(),
  static const std::array kRules = {PLIMSOLL_SCHEDULING_RULES(PLIMSOLL_LIST_RULE)};
#undef PLIMSOLL_LIST_RULE
  return kRules;
}

}  // namespace

Constraints ConstraintsOn(RuleContext& context, const AdmittedPod& pod) {
  Constraints constraints;
  for (const SchedulingRule& rule : AllSchedulingRules()) {
    const size_t earlier = constraints.rules.size();
    rule.constrain(context, pod, constraints);
    for (DomainRule& added : absl::MakeSpan(constraints.rules).subspan(earlier))
      added.eviction_lifts = rule.eviction_lifts;
  }
  return constraints;
}

void ConstrainByClaim(RuleContext& context, const AdmittedPod& pod, const std::string& claim,
                      Constraints& out) {
  for (const SchedulingRule& rule : AllSchedulingRules()) {
    if (rule.constrain_by_claim != nullptr) rule.constrain_by_claim(context, pod, claim, out);
  }
}

}  // namespace plimsoll::internal

// The table of scheduling rules. docs/adding-a-rule.md says how to add one.
#pragma once

#include <string>

#include "estimator_core/rules/context.h"

namespace plimsoll::internal {

// One of kube-scheduler's filters.
struct SchedulingRule {
  // Adds the constraints that the filter puts on `pod`, which is one of the context's new pods.
  void (*constrain)(RuleContext& context, const AdmittedPod& pod, Constraints& out) = nullptr;
  // Pods of one class may each have claims that no other pod uses. A rule about claims has this
  // too, for one such claim. It adds barriers and uses only.
  void (*constrain_by_claim)(RuleContext& context, const AdmittedPod& pod, const std::string& claim,
                             Constraints& out) = nullptr;
  // Whether evicting other pods can let the pod onto a node that the rule keeps it off.
  bool eviction_lifts = false;
};

// Each is a function in a file of rules/scheduling/. A node that several rules exclude is put down
// to the first.
#define PLIMSOLL_SCHEDULING_RULES(RULE) \
  RULE(NodeNameRule)                    \
  RULE(TaintRule)                       \
  RULE(NodeAffinityRule)                \
  RULE(DeclaredFeaturesRule)            \
  RULE(HostPortRule)                    \
  RULE(VolumeBindingRule)               \
  RULE(ClaimSharingRule)                \
  RULE(ClaimTemplateRule)               \
  RULE(AttachLimitRule)                 \
  RULE(TopologySpreadRule)              \
  RULE(PodAffinityRule)                 \
  RULE(PodAntiAffinityRule)             \
  RULE(GangRule)                        \
  RULE(DeviceRule)

#define PLIMSOLL_DECLARE_RULE(name) SchedulingRule name();
PLIMSOLL_SCHEDULING_RULES(PLIMSOLL_DECLARE_RULE)
#undef PLIMSOLL_DECLARE_RULE

// These run every rule of the table.
Constraints ConstraintsOn(RuleContext& context, const AdmittedPod& pod);
void ConstrainByClaim(RuleContext& context, const AdmittedPod& pod, const std::string& claim,
                      Constraints& out);

}  // namespace plimsoll::internal

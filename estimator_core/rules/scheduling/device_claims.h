#pragma once

#include <vector>

#include "estimator_core/devices/ledger.h"
#include "estimator_core/rules/context.h"

namespace plimsoll::internal {

// The claims that kube-scheduler would allocate for the pod, in its order. What keeps the pod from
// ever having them goes into `out`.
std::vector<WantedClaim> ClaimsToAllocate(RuleContext& context, const AdmittedPod& pod,
                                          Constraints& out);

// The devices that stand in for an extended resource. Null if none does on any node.
const RuleContext::StandIn* StandInFor(RuleContext& context, const std::string& resource);

}  // namespace plimsoll::internal

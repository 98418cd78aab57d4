#pragma once

#include "estimator_core/trial/trial.h"

namespace plimsoll::internal {

// Why a pod of the class fits on no open node. If some nodes have room, it is the rule that is
// against most of those.
Reason WhyUnschedulable(Trial& trial, ClassId id);

// A class stands for pods with different claims, and its reasons name those of its first pod. This
// gives the same reason for a pod of the replica group.
Reason WithOwnClaim(Trial& trial, size_t group, Reason reason);

}  // namespace plimsoll::internal

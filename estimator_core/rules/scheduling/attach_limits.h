#pragma once

#include <string>

#include "estimator_core/rules/context.h"

namespace plimsoll::internal {

// By slot, how many more volumes of the CSI driver a node can attach, once the nominated pods of
// `priority` and above have theirs. Empty if no node has a limit.
Column FreeAttachSlots(RuleContext& context, const std::string& driver, int32_t priority);

}  // namespace plimsoll::internal

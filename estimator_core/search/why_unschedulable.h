#pragma once

#include <optional>

#include "estimator_core/trial/trial.h"

namespace plimsoll::internal {

// Why a pod of the replica group fits on no open node, or not on `only_node`. If some nodes have
// room, it is the rule that is against most of those.
Reason WhyUnschedulable(Trial& trial, size_t group, std::optional<Slot> only_node);

}  // namespace plimsoll::internal

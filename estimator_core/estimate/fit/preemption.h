#pragma once

#include "estimator_core/packing/room.h"
#include "estimator_core/rules/context.h"

namespace plimsoll::internal {

inline constexpr const char* kMayPreempt =
    "more may fit by preemption of pods of a lower priority, which the count leaves out";

// Whether some `reachable` node would take more of these pods once its pods of a lower priority
// were evicted. It is a hint, and no count. With `one_a_node`, only a node that takes none now can
// gain.
bool MayGainByPreemption(RuleContext& context, const AdmittedPod& pod, const PodClass& pods,
                         const NodeSet& reachable, const Room& room, bool one_a_node);

}  // namespace plimsoll::internal

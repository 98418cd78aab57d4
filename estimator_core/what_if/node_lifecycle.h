// What Kubernetes' node controllers do about nodes that have stopped answering.
#pragma once

#include "absl/types/span.h"
#include "estimator_core/snapshot/snapshot.h"

namespace plimsoll::internal {

inline constexpr const char* kUnreachableTaint = "node.kubernetes.io/unreachable";

// If `times_are_unknown`, a toleration of that very taint is taken to be admission's, which ends.
bool ToleratesUnreachableForEver(const StoredSpec& spec, bool times_are_unknown);

// Those of the `unreachable` nodes whose pods are left alone. When most but not all of a small zone
// is down, the controller suspects the network and stops evicting there.
NodeSet NodesNeverEvicted(const Snapshot& snapshot, absl::Span<const Slot> unreachable);

}  // namespace plimsoll::internal

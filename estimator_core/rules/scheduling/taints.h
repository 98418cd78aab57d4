#pragma once

#include "absl/types/span.h"
#include "estimator_core/model/node_constraints.h"
#include "estimator_core/snapshot/node_index.h"

namespace plimsoll {

// The nodes with a NoSchedule or NoExecute taint that none of `tolerations` covers.
NodeSet NodesBarredByTaints(const NodeIndex& index, absl::Span<const Toleration> tolerations);

// The cordoned nodes, unless the pod tolerates the taint that stands for a cordon.
NodeSet NodesBarredByCordons(const NodeIndex& index, absl::Span<const Toleration> tolerations);

namespace internal {

bool Tolerates(absl::Span<const Toleration> tolerations, const Taint& taint);

}  // namespace internal
}  // namespace plimsoll

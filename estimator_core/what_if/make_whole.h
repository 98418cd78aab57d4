// Which new nodes would let a cluster survive a loss.
#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "estimator_core/scaling/node_group.h"
#include "estimator_core/what_if/loss.h"

namespace plimsoll::internal {

struct NodesForLoss {
  // By node group.
  std::vector<int32_t> nodes;
  // Once the loss has been tried again with those nodes in the cluster.
  int64_t stranded = 0;
  std::vector<std::string> not_modelled;
};

// A new node that matches one of the selectors in `lost_too` would go with the others, so its group
// is not used. INVALID_ARGUMENT for groups that overlap, and DEADLINE_EXCEEDED.
absl::StatusOr<NodesForLoss> FindNodesForLoss(const Snapshot& snapshot,
                                              const std::vector<Slot>& nodes, HowLost how,
                                              absl::Span<const LabelSelector> lost_too,
                                              absl::Span<const scaling::NodeGroup> groups,
                                              absl::Time now, ShouldStop should_stop);

}  // namespace plimsoll::internal

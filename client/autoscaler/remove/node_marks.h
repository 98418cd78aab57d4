// The taints and the cordon of a node that is to go. Each call is safe to repeat, and fails if
// another node has taken the name.
#pragma once

#include "client/autoscaler/watch/node_view.h"
#include "kube/api/json_client.h"

namespace plimsoll::autoscaler {

absl::Status MarkAsCandidate(kube::JsonApi& api, const NodeView& node, absl::Time now);
absl::Status MarkForDeletion(kube::JsonApi& api, const NodeView& node, bool cordons,
                             absl::Time now);

// Takes both taints off, and the cordon unless the node had one before. `cordons` says whether
// a taint of Cluster Autoscaler's came with one.
// A node whose deletion has been asked for keeps its marks, unless `even_if_asked`.
absl::Status ClearMarks(kube::JsonApi& api, const NodeView& node, bool cordons, bool even_if_asked);
// Sets kDeletionAnnotation.
absl::Status NoteDeletion(kube::JsonApi& api, const NodeView& node, const char* step);
absl::Status ClearCandidateMark(kube::JsonApi& api, const NodeView& node);

std::string NodePath(const NodeView& node);

}  // namespace plimsoll::autoscaler

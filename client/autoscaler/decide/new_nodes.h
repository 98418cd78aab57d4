// When a group's new node counts as ready, and what the next one will look like.
#pragma once

#include <vector>

#include "client/autoscaler/decide/memory.h"
#include "client/autoscaler/providers/provider.h"

namespace plimsoll::autoscaler {

// The node, or a copy that is not ready if it has a startup taint.
NodePointer UnlessStarting(const NodePointer& node, const internal::TaintKeys& taints);

// Does that for each of the group's nodes, and for the young ones that still lack their GPUs.
void AwaitSetUp(const Policy& policy, absl::Time now, Group& group);

// Gives `spec` the template to fall back on when no member is fit to be copied.
void RememberAMember(const std::vector<Instance>& members, const internal::TaintKeys& taints,
                     absl::Time now, GroupMemory& memory, v1::NodeGroup& spec);

}  // namespace plimsoll::autoscaler

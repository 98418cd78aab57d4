#pragma once

#include <memory>

#include "client/autoscaler/providers/provider.h"
#include "kube/scaling/node_groups.h"

namespace plimsoll::autoscaler {

// Groups from flags or a file, for a dry run. It refuses every change. Requires: valid groups.
//
// A group with neither a selector nor a template has the nodes that bear its name: in their
// provider ID, as the start of their own name, or as a label's value.
std::unique_ptr<Provider> NewListedGroups(kube::NodeGroups groups);

}  // namespace plimsoll::autoscaler

// What Kueue's topology annotations need beside themselves. The estimator makes gangs of them.
#pragma once

#include "kube/files/remark.h"
#include "kube/kinds/counted_workload.h"

namespace plimsoll::kube {

// Kueue admits a pod set whole, so a workload of single pods that has the annotations becomes one
// unit. Each part that has them gets the levels of the Topology in `source` that has their label.
void ApplyKueueTopology(ObjectSource& source, CountedWorkload& workload, Remarks& remarks);

// The annotations hold its pods to topology domains, and do not just prefer that.
bool RequiresTopology(const v1::Workload& workload);

}  // namespace plimsoll::kube

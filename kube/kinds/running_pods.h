#pragma once

#include "absl/status/status.h"
#include "kube/files/remark.h"
#include "kube/kinds/counted_workload.h"

namespace plimsoll::kube {

// For a workload whose pods an operator builds: takes each part's template from its newest running
// pod in `cluster`. A part that has none keeps its estimate, and says so in its `not_modelled`.
// FAILED_PRECONDITION if it has no estimate either.
absl::Status UseRunningPods(ObjectSource& cluster, CountedWorkload& workload, Remarks& remarks);

}  // namespace plimsoll::kube

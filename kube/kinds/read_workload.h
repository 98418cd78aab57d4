#pragma once

#include "absl/status/statusor.h"
#include "kube/files/remark.h"
#include "kube/kinds/counted_workload.h"

namespace plimsoll::kube {

// The pods of an object whose kind is in the table, or of a saved one. `others` has the objects
// that it may refer to. Errors and remarks name its file and line, where it has them.
// FAILED_PRECONDITION if what it refers to cannot be had. Requires: its namespace is set.
//
// Where `estimate` is set, the parts are unfinished until UseRunningPods has seen them.
absl::StatusOr<CountedWorkload> ReadCustomWorkload(const KeptObject& object, const KindTable& table,
                                                   ObjectSource& others, Remarks& remarks);

}  // namespace plimsoll::kube

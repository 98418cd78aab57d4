#pragma once

#include <vector>

#include "estimator_core/trial/trial.h"

namespace plimsoll::internal {

// Places copies of the set of `classes`, up to `limit`. Each pod goes to the emptiest node that the
// rules allow, as kube-scheduler prefers by default; with many classes on many nodes, to nearly the
// emptiest. The pods of a last, incomplete set stay on the
// trial too. Unless `log` is null, each placement is appended to it.
Filling PlaceEmptiestFirst(Trial& trial, absl::Span<const Candidates> classes, int32_t limit,
                           ShouldStop should_stop, std::vector<Placement>* log = nullptr);

// The pods of one set that found no node.
struct Shortfall {
  int64_t pods = 0;
  // The first class that did not fit, and the rule, if any, that kept it from the most nodes.
  const Candidates* of_class = nullptr;
  std::optional<Reason> stopped_by;
};
// Places as much of one set as fits, in the same way.
Shortfall PlaceOneSetEmptiestFirst(Trial& trial, absl::Span<const Candidates> classes,
                                   ShouldStop should_stop);

}  // namespace plimsoll::internal

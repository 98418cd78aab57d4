// Chooses how to fill a cluster with copies of a set of pods. Fit and the plans both come here, so
// that they agree.
#pragma once

#include <vector>

#include "estimator_core/trial/trial.h"

namespace plimsoll::internal {

// How many copies of the set fit, up to `limit`:
// - one class is counted by arithmetic, if the scheduler's choices cannot matter;
// - classes that no rule ties together are packed as Karmada's sets are;
// - any others are placed one by one, and then no more than `most_to_place` sets.
// It may leave pods on the trial.
Filling FillWithSets(Trial& trial, absl::Span<const Candidates> classes, int32_t limit,
                     int32_t most_to_place, ShouldStop should_stop);

// Places the pods on `nodes` in the way that FillWithSets counts them, where first fit
// might place fewer. Several classes are placed in full or not at all. Appends to `log`.
void PlaceAsCounted(Trial& trial, std::vector<Wanted> wanted, const NodeSet& nodes,
                    ShouldStop should_stop, std::vector<Placement>& log);

}  // namespace plimsoll::internal

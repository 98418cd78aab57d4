#pragma once

#include "estimator_core/estimate/fit/fit.h"
#include "estimator_core/trial/trial.h"

namespace plimsoll::internal {

// Places up to `limit` sets of the classes, with each group of a gang in one domain, and each set
// in one domain of the question's `within`. Below `limit`, `stopped_by` is set.
Filling FillWithGangs(Trial& trial, absl::Span<const Candidates> classes,
                      const FitQuestion& question, int32_t limit, ShouldStop should_stop);

}  // namespace plimsoll::internal

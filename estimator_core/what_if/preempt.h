// How many replicas fit if kube-scheduler may evict pods of a lower priority.
#pragma once

#include "estimator_core/estimate/fit/fit.h"
#include "estimator_core/simulation/victims.h"
#include "estimator_core/what_if/suggestions.h"

namespace plimsoll::internal {

struct PreemptionAnswer {
  // Its reports and quotas are of the cluster before any eviction. `exact` is about the count
  // alone.
  FitAnswer fit;
  int32_t without_preemption = 0;
  Victims victims;
};

// Requires: no assumed pods. The only error is DEADLINE_EXCEEDED, after `should_stop`.
absl::StatusOr<PreemptionAnswer> FitByPreemption(const Snapshot& snapshot,
                                                 const FitQuestion& question,
                                                 ShouldStop should_stop);

// What would make `required` sets fit, with preemption or without.
std::vector<Suggestion> SuggestForFit(const Snapshot& snapshot, const FitQuestion& question,
                                      bool preempts, int32_t required, ShouldStop should_stop);

}  // namespace plimsoll::internal

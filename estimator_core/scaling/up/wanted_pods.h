#pragma once

#include <map>
#include <vector>

#include "estimator_core/scaling/up/scale_up.h"

namespace plimsoll::scaling {

// The pods that a scale-up is for.
struct WantedPods {
  Classifier classifier;
  // By lot. `unplaced` holds those that a quota would refuse.
  std::vector<ScaleUpPlan::Pods> lots;
  std::map<size_t, Reason> quotas;
  std::map<std::string, int64_t> ignored;
};

WantedPods FindWantedPods(const Snapshot& snapshot, const ScaleUpQuestion& question,
                          ShouldStop should_stop = internal::NeverStop);

}  // namespace plimsoll::scaling

#pragma once

#include "estimator_core/scaling/up/grower.h"
#include "estimator_core/scaling/up/pods_to_place.h"

namespace plimsoll::scaling {

// See internal::PodsToPlace.
struct WantedPods {
  Classifier classifier;
  std::vector<ScaleUpPlan::Pods> lots;
  std::map<size_t, Reason> quotas;
  std::map<std::string, int64_t> ignored;
};

inline WantedPods FindWantedPods(const Snapshot& snapshot, const ScaleUpQuestion& question) {
  internal::PodsToPlace found = internal::FindPodsToPlace(snapshot, question, internal::NeverStop);
  return {Classifier(std::move(found.list)), std::move(found.groups), std::move(found.quotas),
          std::move(found.ignored)};
}

}  // namespace plimsoll::scaling

#pragma once

#include <optional>
#include <vector>

#include "estimator_core/model/closest_domain.h"
#include "estimator_core/packing/obstacles.h"

namespace plimsoll {

// The outcome of filling a cluster with copies of a set of pods.
struct Filling {
  int32_t sets = 0;
  // Every order of placing the pods reaches this count.
  bool exact = false;
  // The rule that keeps the most nodes with room from taking a pod. Unset if room itself, or the
  // caller's limit, ends the count.
  std::optional<Reason> stopped_by;
  // Unless arithmetic gave the count: for each class that kept the next set from being whole.
  std::vector<internal::Obstacles> obstacles;
  // By slot, if pods were placed one by one. It includes those of a last, incomplete set.
  std::vector<int32_t> per_node;
  // If a gang ended the count.
  std::optional<internal::ClosestDomain> closest_domain;
};

}  // namespace plimsoll

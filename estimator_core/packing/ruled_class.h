#pragma once

#include <optional>
#include <vector>

#include "estimator_core/packing/domain_rule.h"
#include "estimator_core/packing/obstacles.h"
#include "estimator_core/packing/room.h"

namespace plimsoll {

// A class of pods with the rules that change as pods are placed. Its `eligible` nodes pass the
// rest.
struct RuledClass {
  PodClass pods;
  std::vector<DomainRule> rules;
};

// The outcome of filling a cluster.
struct Filling {
  int32_t sets = 0;
  // Every order of placing the pods reaches this count.
  bool exact = false;
  // The rule that keeps the most nodes with room from taking a pod. Unset if room itself, or the
  // caller's limit, ends the count.
  std::optional<Reason> stopped_by;
  // If pods were placed one by one: for each class that kept the next set from being whole.
  std::vector<internal::Obstacles> obstacles;
};

}  // namespace plimsoll

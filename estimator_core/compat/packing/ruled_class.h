#pragma once

#include <vector>

#include "estimator_core/packing/domain_rule.h"
#include "estimator_core/packing/filling.h"
#include "estimator_core/packing/room.h"

namespace plimsoll {

// A class of pods with the rules that change as pods are placed. Its `eligible` nodes pass the
// rest.
struct RuledClass {
  PodClass pods;
  std::vector<DomainRule> rules;
};

}  // namespace plimsoll

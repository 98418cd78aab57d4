#pragma once

#include <map>
#include <string>
#include <vector>

#include "estimator_core/hpa/autoscaler.h"

namespace plimsoll::hpa {

struct Selection {
  // Those that the target's selector matches.
  std::vector<const ScaledPod*> pods;
  // Another autoscaler that selects one of them, or empty.
  std::string rival;
};

// One for each autoscaler. `pods` is by namespace.
std::vector<Selection> SelectPods(const std::vector<Autoscaler>& autoscalers,
                                  const std::map<std::string, std::vector<ScaledPod>>& pods);

}  // namespace plimsoll::hpa

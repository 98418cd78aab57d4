#pragma once

#include <optional>

#include "estimator_core/estimate/fit/fit.h"
#include "estimator_core/packing/ruled_class.h"
#include "estimator_core/rules/scheduling/scene.h"

namespace plimsoll {

// One workload after every scheduling rule has had its say.
struct Prepared {
  RuledClass ruled;
  std::vector<std::pair<Reason, int32_t>> excluded_nodes;
  // Set if no node is left for it.
  std::optional<Reason> impossible;
  bool stricter_than_scheduler = false;
  // The eligible nodes, and those that only other pods keep it off.
  NodeSet reachable{0};
};

// Adds the attach limits that the pod needs to `room`, as resources.
Prepared Prepare(Scene& scene, const AdmittedPod& pod, bool claims_may_follow, Room& room);

}  // namespace plimsoll

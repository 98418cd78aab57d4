#pragma once

#include <optional>

#include "estimator_core/estimate/fit/fit.h"
#include "estimator_core/packing/ruled_class.h"
#include "estimator_core/rules/scheduling/scene.h"

namespace plimsoll {

// Before a driver's name, it makes a resource of its attach limit. No real one's name has a space.
inline constexpr absl::string_view kVolumesOf = "volumes of ";

// One workload after every scheduling rule has had its say.
struct Prepared {
  RuledClass ruled;
  std::vector<std::pair<Reason, int32_t>> excluded_nodes;
  // Set if no node is left for it.
  std::optional<Reason> impossible;
  bool stricter_than_scheduler = false;
};

// Adds the attach limits that the pod needs to `room`, as resources.
Prepared Prepare(Scene& scene, const AdmittedPod& pod, bool claims_may_follow, Room& room);

// Says that a resource of a prepared footprint runs out.
Reason ShortageOf(const std::string& resource);

}  // namespace plimsoll

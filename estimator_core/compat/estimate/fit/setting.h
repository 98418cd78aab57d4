#pragma once

#include "estimator_core/estimate/capacity.h"
#include "estimator_core/estimate/fit/workloads.h"
#include "estimator_core/rules/scheduling/scene.h"

namespace plimsoll {

// Its new pods are the workloads' after admission, in their order.
inline Scene SceneFor(const Snapshot& snapshot, const FitQuestion& question) {
  return {snapshot, internal::NodesLeft(snapshot, question, internal::NeverStop),
          internal::AdmitWorkloads(snapshot, question.workloads).pods};
}

// Less the nominated and assumed pods.
inline Room RoomFor(const Scene& scene, const FitQuestion& question, ShouldStop should_stop) {
  const auto lowest = std::ranges::min_element(scene.new_pods(), {}, &AdmittedPod::priority);
  Room room = internal::Trial(scene.snapshot(), lowest->priority).room();
  PlaceAssumed(scene.snapshot(), question.assumed, room, should_stop);
  return room;
}

inline std::vector<QuotaRoom> QuotasFor(const Scene& scene, const FitQuestion& question) {
  return QuotasForSet(scene, question.workloads, question.assumed);
}

}  // namespace plimsoll

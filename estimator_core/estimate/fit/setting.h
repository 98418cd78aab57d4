// What a question's pods find before any of them is placed.
#pragma once

#include <vector>

#include "estimator_core/estimate/fit/fit.h"
#include "estimator_core/packing/room.h"
#include "estimator_core/rules/scheduling/scene.h"

namespace plimsoll {

// Its new pods are the workloads' after admission, in their order.
Scene SceneFor(const Snapshot& snapshot, const FitQuestion& question,
               ShouldStop should_stop = internal::NeverStop);

// Less the nominated and assumed pods.
Room RoomFor(const Scene& scene, const FitQuestion& question, ShouldStop should_stop);

std::vector<QuotaRoom> QuotasFor(const Scene& scene, const FitQuestion& question);

}  // namespace plimsoll

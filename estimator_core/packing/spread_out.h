#pragma once

#include "estimator_core/packing/room.h"

namespace plimsoll {

// Places as many of `pods.replicas` as fit, on the nodes that they leave with the largest share of
// CPU and memory free, as kube-scheduler prefers by default. Packing them tightly instead would
// promise large gaps that the scheduler is about to break up. Cost follows nodes, not replicas.
void SpreadOut(const PodClass& pods, Room& room);

}  // namespace plimsoll

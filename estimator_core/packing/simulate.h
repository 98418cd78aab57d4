#pragma once

#include <cstdint>
#include <vector>

#include "estimator_core/base/should_stop.h"
#include "estimator_core/packing/ruled_class.h"

namespace plimsoll {

// Places sets of `classes`, up to `limit`, pod by pod on the emptiest node that the rules allow, as
// kube-scheduler would. A rule's `counts_class` is in the order of `classes`. `per_node` gets the
// pods on each slot, those of a last, incomplete set included.
Filling Simulate(std::vector<RuledClass> classes, Room room, int32_t limit, ShouldStop should_stop,
                 std::vector<int32_t>& per_node);

}  // namespace plimsoll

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

struct Leftover {
  int64_t pods = 0;
  // The first class that did not fit, and the rule, if any, that kept it from the most nodes.
  std::optional<PodClass> of_class;
  std::optional<Reason> stopped_by;
};

// The same for as much of one set as fits, which takes its room from `room`.
Leftover PlaceOneSet(std::vector<RuledClass> classes, Room& room, ShouldStop should_stop);

}  // namespace plimsoll

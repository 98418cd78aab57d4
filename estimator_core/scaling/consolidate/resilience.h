#pragma once

#include <map>
#include <string>
#include <vector>

#include "estimator_core/scaling/consolidate/estate.h"

namespace plimsoll::internal {

// A step that is on the trial, and not yet in the estate's books.
struct Rearrangement {
  std::vector<Slot> added;
  std::vector<Slot> drained;
  struct Arrival {
    Estate::Resident resident;
    Slot from;
    Slot to;
  };
  std::vector<Arrival> arrivals;
  double saving = 0;
  int64_t evictions = 0;
};

// Whether the step's pods all find a node if each goes to the emptiest, as kube-scheduler prefers,
// both with the smallest first and with the largest. The trial is left as it is.
bool SchedulerFindsRoom(Trial& trial, const Rearrangement& step);

// For each value of the label: how many pods would find no node, the emptiest first, if all nodes
// with that value were removed after the step. The trial is left as it is.
std::map<std::string, int64_t> StrandedByLossOfEach(Estate& estate, const std::string& label,
                                                    const Rearrangement& step,
                                                    ShouldStop should_stop);

}  // namespace plimsoll::internal

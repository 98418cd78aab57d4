#include "estimator_core/provisioning/held_room.h"

#include "estimator_core/search/covering.h"

namespace plimsoll::internal {

void HeldRoom::PlaceOn(Trial& trial, size_t first_group,
                       absl::FunctionRef<void(ClassId, Slot)> place, ShouldStop should_stop) const {
  std::vector<Placement> planned;
  for (size_t i = 0; i < pods.size(); ++i) {
    for (const auto& [slot, count] : pods[i].on_nodes) {
      if (trial.context().present().Contains(slot))
        planned.push_back({trial.ClassOf(first_group + i), slot, count});
    }
  }
  const auto place_one = [&](const Placement& each) {
    place(each.pod_class, each.slot);
    return int64_t{1};
  };
  PlaceAsPlanned(trial, std::move(planned), place_one, should_stop);
}

}  // namespace plimsoll::internal

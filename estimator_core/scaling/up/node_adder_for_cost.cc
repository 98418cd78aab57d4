// The part of NodeAdder that chooses the mix of all pools at once.

#include "estimator_core/cost/cheapest.h"
#include "estimator_core/scaling/up/node_adder.h"

namespace plimsoll::internal {

std::vector<Covering::Offer> NodeAdder::Offers() const {
  std::vector<Covering::Offer> offers;
  offers.reserve(pools_.size());
  for (size_t pool = 0; pool < pools_.size(); ++pool) {
    offers.push_back({pool, pools_[pool].group->hourly_price.value_or(0), Headroom(pool),
                      totals_.SharesOf(pools_[pool].node_template.node)});
  }
  return offers;
}

Covering NodeAdder::Relaxed(absl::Span<const Wanted> wanted) {
  return {trial_, Covering::Purpose::kBound, wanted, Offers(),
          Covering::WithRoom(trial_, wanted, nodes_)};
}

void NodeAdder::AddCheapest(ShouldStop time_is_up) {
  std::vector<Task*> task_of(trial_.classes());
  const auto pods_left = [&] {
    std::vector<Wanted> wanted;
    wanted.reserve(tasks_.size());
    for (Task& task : tasks_) {
      task_of[task.id] = &task;
      wanted.push_back({task.id, task.left});
    }
    return wanted;
  };
  // Which pods get the room that exists is part of the choice, unless that room is in many pieces.
  std::vector<Slot> free_nodes = Covering::WithRoom(trial_, pods_left(), nodes_);
  if (free_nodes.size() > Covering::kFewNodes) {
    PlaceOnExistingNodes();
    FillNodes();
    free_nodes.clear();
  }
  const Covering covering(trial_, Covering::Purpose::kPlan, pods_left(), Offers(),
                          std::move(free_nodes));
  const auto add_node = [&](size_t pool) -> std::optional<Slot> {
    if (Headroom(pool) == 0) return std::nullopt;
    AddNode(pool);
    return nodes_.back();
  };
  const auto place = [&](const Placement& planned) {
    log_.push_back({planned.pod_class, planned.slot,
                    trial_.Place(planned.pod_class, planned.slot, planned.count)});
    task_of[planned.pod_class]->left -= log_.back().count;
    return log_.back().count;
  };
  PlaceAsPlanned(trial_,
                 covering.PlacementsOf(CheapestCover(covering.problem(), time_is_up), add_node),
                 place, should_stop_);
}

}  // namespace plimsoll::internal

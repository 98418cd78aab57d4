#pragma once

#include <functional>
#include <list>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "client/autoscaler/remove/drain.h"

namespace plimsoll::autoscaler {

// Removes a batch of nodes, a step at a time: it taints them, has the plan made again, drains them
// and deletes them. What fails is undone. For one thread.
class Remover {
 public:
  // Plans the removal of exactly these nodes.
  using Replan =
      std::function<absl::StatusOr<v1::PlanScaleDownResponse>(const std::vector<std::string>&)>;

  // Pods below `expendable_below` are evicted though no plan has a place for them. The references
  // must outlive this.
  Remover(const Drain::Setting& setting, int32_t expendable_below, Provider& provider,
          Memory& memory, Replan replan);

  bool IsBusy() const { return !removals_.empty(); }
  std::set<std::string> NodeNames() const;

  // Requires: not busy.
  void Start(const std::vector<Departure>& departures, absl::Time now);
  void Step(absl::Time now);
  // Undoes all that is under way.
  void Abort(absl::Time now);
  // Undoes the removals from groups that can no longer shrink, or are growing.
  void Review(const Assessment& assessment, absl::Time now);
  // Undoes those from one group, which is about to grow.
  void GiveWay(const Group& group, absl::Time now);
  // For one of GroupState::latecomers.
  absl::Status KeepPodsOff(const Group& group, const NodeView& node, absl::Time now);
  // For one of GroupState::to_delete_again. If that is refused, the node is put back into service.
  absl::Status DeleteAgain(const Group& group, const Instance& instance, absl::Time now);

 private:
  struct Removal {
    Departure departure;
    // Set once the new plan has confirmed it.
    std::optional<Drain> drain;
    bool has_ended = false;
  };

  // Returns why some are still unconfirmed.
  absl::Status ConfirmAll(absl::Time now);
  // UNAVAILABLE if it is worth another try.
  absl::Status Confirm(const v1::PlanScaleDownResponse::Node& verdict, Removal& removal,
                       absl::Time now);
  void Advance(Removal& removal, absl::Time now);
  absl::Status Delete(const Group& group, const Instance& instance, absl::Time now);
  void NoteFailure(Removal& removal, const absl::Status& why, absl::Time now);
  // Also undoes it.
  void Fail(Removal& removal, const absl::Status& why, absl::Time now);

  const Drain::Setting setting_;
  const int32_t expendable_below_;
  Provider& provider_;
  Memory& memory_;
  const Replan replan_;
  std::list<Removal> removals_;
  // Counted from the first step, since the round that started the batch may have been slow.
  std::optional<absl::Time> confirm_at_;
};

}  // namespace plimsoll::autoscaler

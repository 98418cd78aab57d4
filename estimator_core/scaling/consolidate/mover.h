#pragma once

#include <optional>
#include <vector>

#include "estimator_core/scaling/consolidate/resilience.h"

namespace plimsoll::internal {

// Empties nodes of an estate: their pods go to the room that other nodes have, and the rest to the
// cheapest new nodes that it finds.
class Mover {
 public:
  // `worths` says what a pod of each class costs at the least on new nodes. The references must
  // outlive it.
  Mover(Estate& estate, const std::vector<double>& worths) : estate_(estate), worths_(worths) {}

  // How to empty some nodes.
  struct Manner {
    // It searches much harder for new nodes.
    bool at_length = false;
    // Unless empty, the pods leave all room that exists as it is, and go to new nodes that have the
    // first drained node's value of this label.
    std::string within;

    auto operator<=>(const Manner&) const = default;
  };

  // Has pods go to these nodes from now on, to the first that takes them.
  void SetDestinations(std::vector<Slot> nodes);
  void AddDestination(Slot slot) { destinations_.push_back(slot); }
  // The first of those that takes a pod of the class.
  std::optional<Slot> FindNode(ClassId id);

  // Makes the change on the trial, unless it would save no more than `least_saving` or the estate's
  // sizes forbid it. The caller must roll the trial back if it gives none.
  std::optional<Rearrangement> Empty(const std::vector<Slot>& nodes, double least_saving,
                                     const Manner& manner, ShouldStop should_stop);

 private:
  struct Leaver {
    Estate::Resident resident;
    Slot from;
  };

  void SkipFullNodes(ClassId id);
  void Arrive(const Leaver& leaver, Slot slot, Rearrangement& step);
  // These take the pods that they place out of `leavers`. The first gives up, and returns false,
  // once those that are left over would cost `budget`.
  bool MoveToRoom(std::vector<Leaver>& leavers, double budget, Rearrangement& step);
  void MoveToNewNodes(std::vector<Leaver>& leavers, double budget, const Manner& manner,
                      Rearrangement& step, ShouldStop should_stop);

  // Whether it is known enough of the pool's new nodes that the pods may be moved there.
  bool MayUse(size_t pool, const std::vector<Wanted>& wanted);
  // Whether the step adds a node like one that it drains with no eviction.
  bool ReplacesIdleNode(const Rearrangement& step) const;

  // Makes all the step's moves again, now that its new nodes are there, if a spread may forbid one
  // of the first `moves`, which were made without them. False if there is no order that works.
  bool StillHold(Rearrangement& step, size_t moves);

  Estate& estate_;
  Trial& trial_ = estate_.trial();
  const std::vector<double>& worths_;
  std::vector<Slot> destinations_;
  // By class: no destination before this position has room.
  std::vector<size_t> first_with_room_;
};

}  // namespace plimsoll::internal

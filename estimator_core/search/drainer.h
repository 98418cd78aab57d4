#pragma once

#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "estimator_core/trial/trial.h"

namespace plimsoll::internal {

// Drains nodes of a trial, one after another. Their pods go to nodes that stay anyway if they can,
// and otherwise to nodes that might have been drained too, which then stay.
class Drainer {
 public:
  struct Outcome {
    // For each pod that moves, in the order of the moves: its position in `pods`, and its new node.
    std::vector<std::pair<size_t, Slot>> moves;
    // If set, the trial is unchanged, because of this and the pod at position `stuck`.
    std::optional<Reason> obstacle;
    size_t stuck = 0;
  };

  // `staying` are the nodes that are not to be drained, and `in_doubt` those that may be. Both may
  // take pods, and are tried in the order given.
  Drainer(Trial& trial, std::vector<Slot> staying, std::vector<Slot> in_doubt);

  // Finds a node for one pending pod of the replica group, if there is one. That node then stays.
  std::optional<Slot> PlacePending(size_t group);
  // Evicts all of the node's pods, or changes nothing if one finds no other node. `pods` are the
  // replica groups of those that need one, and `left_behind` of the rest, such as daemons.
  Outcome Empty(Slot slot, const std::vector<size_t>& pods, const std::vector<size_t>& left_behind);
  // Settles that a node in doubt stays, so that it is tried before those still in doubt.
  void Keep(Slot slot);

 private:
  // If it finds none, `obstacle` is the rule that was against the last node with room, or null.
  std::optional<Slot> FindNode(ClassId id, const DomainRule*& obstacle);
  void SkipFullNodes(ClassId id);
  Outcome PlaceAll(const std::vector<size_t>& pods);
  Reason WhyNoRoom(ClassId id);

  Trial& trial_;
  std::vector<Slot> staying_;
  std::vector<Slot> in_doubt_;
  std::vector<bool> is_in_doubt_;
  // By class: no staying node before this position has room.
  std::vector<size_t> first_with_room_;
  absl::flat_hash_map<ClassId, Reason> shortages_;
};

}  // namespace plimsoll::internal

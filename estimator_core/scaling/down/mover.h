#pragma once

#include <optional>
#include <vector>

#include "estimator_core/scaling/board/board.h"

namespace plimsoll::scaling {

// Empties nodes of a board, onto nodes that stay anyway before those that might go too.
class Mover {
 public:
  struct Outcome {
    // For each pod to move in the order of the moves, its position in `pods` and its new node.
    std::vector<std::pair<size_t, Slot>> moves;
    // If set, nothing has changed, and the pod at this position is why.
    std::optional<Reason> obstacle;
    size_t stuck = 0;
  };

  // `staying` and `in_doubt` are the nodes that may take pods, those to be used first in front.
  Mover(Board& board, std::vector<Slot> staying, std::vector<Slot> in_doubt);

  // Finds one unbound pod of the lot a node, if there is one, which then stays.
  std::optional<Slot> PlacePending(size_t lot);
  // `pods` and `left_behind` are the lots of the node's pods.
  Outcome Empty(Slot slot, const std::vector<size_t>& pods, const std::vector<size_t>& left_behind);
  // Any node in doubt must come to this, or to an Empty that works.
  void Keep(Slot slot);

 private:
  std::optional<Slot> FindNode(size_t batch, const LiveRule*& obstacle);
  void SkipFullNodes(size_t batch);
  void Count(Slot slot, const std::vector<size_t>& lots, int change);
  Reason WhyNoRoom(size_t batch);

  Board& board_;
  std::vector<Slot> staying_;
  std::vector<Slot> in_doubt_;
  std::vector<bool> is_in_doubt_;
  // By batch: no staying node before this position has room.
  std::vector<size_t> first_with_room_;
  absl::flat_hash_map<size_t, Reason> shortages_;
};

}  // namespace plimsoll::scaling

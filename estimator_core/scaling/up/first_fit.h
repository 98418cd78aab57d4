#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "estimator_core/scaling/board/board.h"

namespace plimsoll::scaling {

struct Placed {
  size_t batch;
  Slot slot;
  int64_t count;
};

// Puts one batch's pods on the first nodes that take them. It looks at each node once, and again
// only when the spread constraint that kept pods off it has relented.
class FirstFit {
 public:
  // The references must outlive this. Nodes may be appended to `nodes`, which is in order of slot.
  FirstFit(Board& board, size_t batch, const std::vector<Slot>& nodes)
      : board_(&board), batch_(batch), nodes_(&nodes) {}

  // Returns how many of `wanted` found a node, and appends where to `log`.
  int64_t Place(int64_t wanted, std::vector<Placed>& log,
                ShouldStop should_stop = internal::NeverStop);

  // For when other pods may have let it onto nodes that it has passed.
  void Rewind() {
    next_ = 0;
    waiting_.clear();
  }

 private:
  struct Queue {
    const LiveRule* rule;
    int64_t key;
    std::deque<Slot> nodes;
  };

  // A node on which a pod may go now, if any.
  std::optional<Slot> FromQueues(const std::vector<LiveRule>& rules);
  std::optional<Slot> FromUnseen(const std::vector<LiveRule>& rules);
  // Otherwise the node waits, or is of no more use.
  bool Takes(const std::vector<LiveRule>& rules, Slot slot);

  Board* board_;
  size_t batch_;
  const std::vector<Slot>* nodes_;
  size_t next_ = 0;
  std::vector<Queue> waiting_;
};

}  // namespace plimsoll::scaling

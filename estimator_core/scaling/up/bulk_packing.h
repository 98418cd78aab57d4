#pragma once

#include <cstdint>
#include <vector>

#include "estimator_core/scaling/board/board.h"

namespace plimsoll::scaling {

// First fit onto equal nodes, for comparing groups. It keeps runs of nodes with equal room, so its
// cost follows the batches and not the pods. Of the rules it knows only a limit for each node.
class BulkPacking {
 public:
  // Nodes start with the room of `prototype`. `least` is, by column, what every batch needs.
  BulkPacking(const Board& board, Slot prototype, int32_t most_nodes,
              const std::vector<int64_t>& least);

  // Returns how many of `wanted` fit.
  int64_t Place(const Batch& batch, int64_t wanted, int64_t most_per_node);

  int32_t nodes() const { return nodes_; }
  bool is_full() const { return runs_.empty(); }

 private:
  // A run is its number of nodes, whether they are unused, and their room by column.
  static constexpr size_t kNodes = 0;
  static constexpr size_t kIsUnused = 1;
  static constexpr size_t kRoom = 2;

  // Puts `each` pods on the first `nodes` of the run at `at`. Returns where the next run starts.
  size_t Fill(size_t at, int64_t nodes, const Batch& batch, int64_t each);

  const std::vector<int64_t>& least_;
  const size_t width_;
  std::vector<int64_t> runs_;
  int32_t nodes_ = 0;
};

}  // namespace plimsoll::scaling

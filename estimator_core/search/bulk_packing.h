#pragma once

#include <cstdint>
#include <vector>

#include "estimator_core/trial/trial.h"

namespace plimsoll::internal {

// Estimates how many new nodes of one template first fit would take, so that expanders can rank the
// groups. No plan rests on it: it knows nothing of the rules but a limit for each node. It keeps
// runs of nodes with equal room, so its cost follows the classes and not the pods.
class BulkPacking {
 public:
  // Nodes start with the room of `template_slot`. `least` is, by column, what every class needs.
  BulkPacking(const Trial& trial, Slot template_slot, int32_t most_nodes,
              const std::vector<int64_t>& least);

  // Returns how many of `wanted` fit.
  int64_t Place(absl::Span<const Trial::Need> needs, int64_t wanted, int64_t most_per_node);

  int32_t nodes() const { return nodes_; }
  bool is_full() const { return runs_.empty(); }

 private:
  // A run is its number of nodes, whether they are unused, and their room by column.
  static constexpr size_t kNodes = 0;
  static constexpr size_t kIsUnused = 1;
  static constexpr size_t kRoom = 2;

  // Puts `each` pods on the first `nodes` of the run at `at`. Returns where the next run starts.
  size_t Fill(size_t at, int64_t nodes, absl::Span<const Trial::Need> needs, int64_t each);

  const std::vector<int64_t>& least_;
  const size_t width_;
  std::vector<int64_t> runs_;
  int32_t nodes_ = 0;
};

}  // namespace plimsoll::internal

// The numbers that the set-packing methods work on: only the nodes and resources that matter.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/types/span.h"
#include "estimator_core/packing/room.h"

namespace plimsoll {

// One class of pod in a set.
struct SetPart {
  struct Need {
    size_t resource;
    int64_t amount;
  };
  absl::InlinedVector<Need, 4> needs;
  // Positive.
  int64_t per_set = 0;
  // How many fit on each node with no other part there, and their sum.
  std::vector<int32_t> alone;
  int64_t capacity = 0;
  // Its position among the classes that the problem was made from.
  size_t position = 0;
};

// Free amounts by node and resource. Each attempt at a packing works on a copy.
class FreeTable {
 public:
  FreeTable() = default;
  FreeTable(size_t nodes, size_t resources)
      : nodes_(nodes), resources_(resources), amounts_(nodes * resources) {}

  size_t nodes() const { return nodes_; }
  size_t resources() const { return resources_; }
  int64_t& At(size_t node, size_t resource) { return amounts_[node * resources_ + resource]; }
  int64_t At(size_t node, size_t resource) const { return amounts_[node * resources_ + resource]; }

  // How many pods of `part` still fit on `node`, up to `wanted`.
  int64_t Fits(const SetPart& part, size_t node, int64_t wanted) const {
    int64_t count = std::min<int64_t>(wanted, part.alone[node]);
    for (const auto& [resource, amount] : part.needs) {
      // No overflow: that many fitted on the node at the start.
      if (amount * count > At(node, resource)) count = At(node, resource) / amount;
    }
    return count;
  }

  // A negative count takes pods off again.
  void Place(const SetPart& part, size_t node, int64_t count) {
    if (tally_ != nullptr) tally_[part.position * nodes_ + node] += count;
    for (const auto& [resource, amount] : part.needs) At(node, resource) -= amount * count;
  }

  // Places as many as fit, up to `wanted`, and returns that number.
  int64_t Fill(const SetPart& part, size_t node, int64_t wanted) {
    const int64_t count = wanted == 0 ? 0 : Fits(part, node, wanted);
    if (count != 0) Place(part, node, count);
    return count;
  }

  // Has this table and its copies add the pods that they place to `tally`, which has a row of nodes
  // for each part.
  void TallyIn(int64_t* tally) { tally_ = tally; }

 private:
  int64_t* tally_ = nullptr;
  size_t nodes_ = 0;
  size_t resources_ = 0;
  std::vector<int64_t> amounts_;
};

struct SetProblem {
  // The part of which the fewest pods fit comes first.
  std::vector<SetPart> parts;
  FreeTable free;
  // No packing has more sets. At most kMaxCount.
  int64_t upper_bound = 0;
  // The slot of each node of `free`.
  std::vector<Slot> slots;

  // The pods of each part in `sets` sets. Requires: sets <= upper_bound.
  std::vector<int64_t> PodsIn(int64_t sets) const;
};

// Requires: at least one class, each with replicas. If the upper bound is 0 the rest is not filled.
SetProblem MakeSetProblem(const Room& room, absl::Span<const PodClass> classes);

}  // namespace plimsoll

#pragma once

#include <array>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "estimator_core/packing/rate_nodes.h"
#include "estimator_core/trial/trial.h"

namespace plimsoll::internal {

// Finds the emptiest node that takes a pod, as kube-scheduler prefers by default. It is for pods of
// many classes that come and go in any order: each answer is one vector pass over all nodes.
class NodeScorer {
 public:
  // `trial` must outlive this, and must gain no node while this is in use.
  explicit NodeScorer(Trial& trial);

  // Call it after each change to the node's room.
  void Refresh(Slot slot) {
    for (size_t column = 0; column < free_.size(); ++column)
      free_[column][slot] = static_cast<float>(trial_.Free(column, slot));
  }

  std::optional<Slot> Best(ClassId id);

 private:
  struct Domain {
    NodeSet nodes;
    // Any one of them.
    std::optional<Slot> sample;
  };

  RoughPod Roughly(ClassId id);
  const std::vector<Domain>& DomainsOf(const Topology& topology);

  Trial& trial_;
  const size_t slots_;
  // The trial's columns, as floats.
  std::vector<std::vector<float>> free_;
  // For each scored resource: its column, if it has one, and one over each node's allocatable.
  std::array<std::optional<size_t>, 2> scored_columns_;
  std::array<std::vector<float>, 2> shares_;
  absl::flat_hash_map<const Topology*, std::vector<Domain>> domains_;

  std::vector<float> best_in_block_;
  std::vector<float> ratings_;
};

}  // namespace plimsoll::internal

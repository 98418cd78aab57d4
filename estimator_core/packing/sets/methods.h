// Ways to pack sets. Each one's success is backed by a placement; its failure proves nothing.
// All require `sets` <= the problem's upper bound, and a problem that outlives them.
#pragma once

#include <cstdint>
#include <vector>

#include "estimator_core/base/should_stop.h"
#include "estimator_core/packing/sets/set_problem.h"

namespace plimsoll {

enum class PartOrder : uint8_t { kHardestFirst, kEasiestFirst };

// The sets reached by placing one after another, each pod on the first node with room. This is
// Karmada's method, but runs of sets that land on the same nodes are placed in one step.
int64_t FirstFitSets(const SetProblem& problem, PartOrder order, ShouldStop should_stop);

// Places all pods of one part, then the next, each on the nodes of least use to the later parts.
// Suits clusters whose nodes differ, and parts that differ in size or constraints.
class HardestFirst {
 public:
  explicit HardestFirst(const SetProblem& problem);
  bool Packs(int64_t sets) const;

 private:
  const SetProblem& problem_;
  // For each part, its nodes in the order to fill them.
  std::vector<std::vector<uint32_t>> node_order_;
};

// Fills one node after another with a mix of all parts. Suits parts that need different resources.
bool PacksProRata(const SetProblem& problem, int64_t sets);

// Tries every packing until `steps_left` runs out. Declines all but small problems.
bool PacksBySearch(const SetProblem& problem, int64_t sets, int64_t& steps_left);

}  // namespace plimsoll

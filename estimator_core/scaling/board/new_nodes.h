#pragma once

#include <cstddef>
#include <map>
#include <vector>

#include "estimator_core/snapshot/node_index.h"

namespace plimsoll::scaling {

// The nodes that a plan adds. Each pool has a prototype in the scene, which takes no pods: the
// rules judge that, and their verdict holds for its copies. Real nodes have the first slots, then
// come the prototypes, and then the copies.
class NewNodes {
 public:
  NewNodes(Slot first_prototype, Slot first) : first_prototype_(first_prototype), first_(first) {}

  Slot first_prototype() const { return first_prototype_; }
  Slot first() const { return first_; }
  Slot end() const { return first_ + static_cast<Slot>(pool_of_.size()); }

  Slot PrototypeOf(size_t pool) const { return first_prototype_ + static_cast<Slot>(pool); }
  // Requires: a copy.
  size_t PoolOf(Slot slot) const { return pool_of_[slot - first_]; }
  // The slot under which the scene knows the node.
  Slot OriginOf(Slot slot) const { return slot < first_ ? slot : PrototypeOf(PoolOf(slot)); }

  // A copy of the scene's topology that will take in new nodes: each as a domain of its own if
  // `is_per_node`, or else in its prototype's. Call before Add.
  const Topology& Follow(const Topology& topology, bool is_per_node) {
    return followed_.try_emplace(&topology, topology, is_per_node).first->second.first;
  }

  Slot Add(size_t pool) {
    for (auto& [original, followed] : followed_) {
      auto& [topology, is_per_node] = followed;
      topology.domain_of.push_back(is_per_node ? topology.domains++
                                               : topology.domain_of[PrototypeOf(pool)]);
    }
    pool_of_.push_back(pool);
    return end() - 1;
  }

 private:
  Slot first_prototype_;
  Slot first_;
  std::vector<size_t> pool_of_;
  std::map<const Topology*, std::pair<Topology, bool>> followed_;
};

}  // namespace plimsoll::scaling

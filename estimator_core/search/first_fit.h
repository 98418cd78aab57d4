#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "estimator_core/trial/trial.h"

namespace plimsoll::internal {

// Puts one class's pods on the first nodes that take them. It looks at each node once, and again
// only when the spread that kept pods off the node allows it.
class FirstFit {
 public:
  // The references must outlive this. Nodes may be appended to `nodes`, which is in order of slot.
  FirstFit(Trial& trial, ClassId id, const std::vector<Slot>& nodes)
      : trial_(&trial), id_(id), nodes_(&nodes) {}

  // Returns how many of `wanted` found a node, and appends where to `log`.
  int64_t Place(int64_t wanted, std::vector<Placement>& log, ShouldStop should_stop);
  // Call it when other pods may have let the class onto nodes that it has passed.
  void Rewind() {
    next_ = 0;
    waiting_.clear();
  }

 private:
  // Nodes with room that one spread keeps the pods off, and that it will allow at the same time.
  struct Queue {
    const DomainRule* rule;
    int64_t key;
    std::deque<Slot> nodes;
  };

  // These give a node on which a pod may go now, if any.
  std::optional<Slot> FromQueues(const std::vector<DomainRule>& rules);
  std::optional<Slot> FromUnseen(const std::vector<DomainRule>& rules);
  // Whether the node takes a pod now. If only a spread is against it, it joins a queue.
  bool Takes(const std::vector<DomainRule>& rules, Slot slot);

  Trial* trial_;
  ClassId id_;
  const std::vector<Slot>* nodes_;
  size_t next_ = 0;
  std::vector<Queue> waiting_;
};

}  // namespace plimsoll::internal

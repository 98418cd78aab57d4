#pragma once

#include <optional>

#include "estimator_core/constraints/added_nodes.h"

namespace plimsoll::scaling {

// See internal::AddedNodes. A pool's prototype is a node template.
class NewNodes {
 public:
  NewNodes(Slot first_prototype, Slot first) : own_(std::in_place, first_prototype, first) {}
  // A view of a trial's.
  explicit NewNodes(const internal::AddedNodes& of_trial) : of_trial_(&of_trial) {}

  const internal::AddedNodes& added() const { return own_ ? *own_ : *of_trial_; }
  // Requires: it is no view.
  internal::AddedNodes& own() { return *own_; }

  Slot first_prototype() const { return added().first_template(); }
  Slot first() const { return added().first(); }
  Slot end() const { return added().end(); }
  Slot PrototypeOf(size_t pool) const { return added().SlotOfTemplate(pool); }
  size_t PoolOf(Slot slot) const { return added().TemplateOf(slot); }
  Slot OriginOf(Slot slot) const { return added().OriginOf(slot); }
  const Topology& Follow(const Topology& topology, bool is_per_node) {
    return own().Follow(topology, is_per_node);
  }
  Slot Add(size_t pool) { return own().Add(pool); }

 private:
  std::optional<internal::AddedNodes> own_;
  const internal::AddedNodes* of_trial_ = nullptr;
};

}  // namespace plimsoll::scaling

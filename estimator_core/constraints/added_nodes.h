#pragma once

#include <map>
#include <vector>

#include "estimator_core/snapshot/node_index.h"

namespace plimsoll::internal {

// Numbers the nodes that a trial adds. Each is a copy of a node template. The rules judge each
// template once, as if it were a node, and their verdict holds for all its copies.
//
// The snapshot's nodes have the first slots, then come the templates, and then the copies.
class AddedNodes {
 public:
  AddedNodes(Slot first_template, Slot first) : first_template_(first_template), first_(first) {}

  Slot first_template() const { return first_template_; }
  // The slots of the copies run from `first` up to `end`.
  Slot first() const { return first_; }
  Slot end() const { return first_ + static_cast<Slot>(template_of_.size()); }

  Slot SlotOfTemplate(size_t number) const { return first_template_ + static_cast<Slot>(number); }
  // Requires: `slot` is a copy's.
  size_t TemplateOf(Slot slot) const { return template_of_[slot - first_]; }
  // The slot that the rules judged: a copy's template's, and any other node's own.
  Slot OriginOf(Slot slot) const { return slot < first_ ? slot : SlotOfTemplate(TemplateOf(slot)); }

  // Returns a copy of `topology` that Add keeps up to date. An added node is a domain of its own if
  // `is_per_node`, and otherwise joins its template's. Call this before the first Add.
  const Topology& Follow(const Topology& topology, bool is_per_node) {
    Topology& copy = followed_.try_emplace(&topology, topology).first->second;
    copy.is_per_node = is_per_node;
    return copy;
  }

  Slot Add(size_t node_template) {
    const Slot slot = end();
    for (auto& [original, topology] : followed_) {
      std::vector<int32_t>& domain_of = topology.domain_of;
      if (slot == domain_of.size()) domain_of.resize(slot + kSlotsPerBlock, Topology::kNone);
      domain_of[slot] =
          topology.is_per_node ? topology.domains++ : domain_of[SlotOfTemplate(node_template)];
    }
    template_of_.push_back(node_template);
    return slot;
  }

 private:
  Slot first_template_;
  Slot first_;
  std::vector<size_t> template_of_;
  std::map<const Topology*, Topology> followed_;
};

}  // namespace plimsoll::internal

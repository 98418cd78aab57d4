#include "estimator_core/snapshot/node_index.h"

namespace plimsoll {
namespace {

template <typename Sets, typename Key>
void EraseFromSet(Sets& sets, const Key& key, Slot slot) {
  const auto set = sets.find(key);
  if (set == sets.end()) return;
  set->second.Erase(slot);
  if (set->second.empty()) sets.erase(set);
}

}  // namespace

const Topology& LabelledNodes::AsTopology() const {
  std::call_once(has_topology_, [this] {
    for (const auto& [value, nodes] : by_value) {
      nodes.ForEach([this](Slot slot) {
        if (slot >= topology_.domain_of.size())
          topology_.domain_of.resize(slot + 1, Topology::kNone);
        topology_.domain_of[slot] = topology_.domains;
      });
      ++topology_.domains;
    }
  });
  return topology_;
}

NodeSet NodeIndex::All() const {
  NodeSet nodes = None();
  nodes.Add(present);
  return nodes;
}

const LabelledNodes& NodeIndex::Labelled(absl::string_view key) const {
  static const CopyOnWrite<LabelledNodes> kNone;
  const auto labelled = by_label.find(key);
  return *(labelled == by_label.end() ? kNone : labelled->second);
}

void NodeIndex::AddLabel(Epoch now, Slot slot, const std::string& key, const std::string& value) {
  LabelledNodes& labelled = by_label[key].Edit(now);
  labelled.all.Insert(slot);
  labelled.by_value[value].Insert(slot);
}

void NodeIndex::RemoveLabel(Epoch now, Slot slot, const std::string& key,
                            const std::string& value) {
  LabelledNodes& labelled = by_label[key].Edit(now);
  labelled.all.Erase(slot);
  EraseFromSet(labelled.by_value, value, slot);
  if (labelled.all.empty()) by_label.erase(key);
}

void NodeIndex::RemoveTaint(Slot slot, const Taint& taint) { EraseFromSet(by_taint, taint, slot); }

}  // namespace plimsoll

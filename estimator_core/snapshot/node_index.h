#pragma once

#include <map>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "estimator_core/model/node_constraints.h"
#include "estimator_core/snapshot/copy_on_write.h"
#include "estimator_core/snapshot/node_set.h"

namespace plimsoll {

// The nodes that have one label key.
struct LabelledNodes {
  SparseNodeSet all;
  absl::flat_hash_map<std::string, SparseNodeSet> by_value;
};

// Resolves names, labels, taints and cordons to nodes. It holds nothing that no node has.
struct NodeIndex {
  // The length of every column: a whole number of blocks.
  size_t slots = 0;
  SparseNodeSet present;
  SparseNodeSet cordoned;
  CopyOnWrite<absl::flat_hash_map<std::string, Slot>> by_name;
  absl::flat_hash_map<std::string, CopyOnWrite<LabelledNodes>> by_label;
  std::map<Taint, SparseNodeSet> by_taint;

  NodeSet None() const { return NodeSet(slots); }
  NodeSet All() const;
  // Empty if no node has the key.
  const LabelledNodes& Labelled(absl::string_view key) const;

  void AddLabel(Epoch now, Slot slot, const std::string& key, const std::string& value);
  void RemoveLabel(Epoch now, Slot slot, const std::string& key, const std::string& value);
  void RemoveTaint(Slot slot, const Taint& taint);
};

}  // namespace plimsoll

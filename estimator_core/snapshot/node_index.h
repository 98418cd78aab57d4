#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "estimator_core/model/node_constraints.h"
#include "estimator_core/snapshot/copy_on_write.h"
#include "estimator_core/snapshot/node_set.h"

namespace plimsoll {

namespace internal {
inline constexpr const char* kHostnameLabel = "kubernetes.io/hostname";
}  // namespace internal

// A division of nodes into domains, such as into zones.
struct Topology {
  static constexpr int32_t kNone = -1;
  // By slot. kNone for a node without the label.
  std::vector<int32_t> domain_of;
  int32_t domains = 0;
  // Each node is a domain of its own, so a new node is a new domain.
  bool is_per_node = false;
};

// The nodes that have one label key.
class LabelledNodes {
 public:
  LabelledNodes() = default;
  // For the writer, which is about to change the copy.
  LabelledNodes(const LabelledNodes& other) : all(other.all), by_value(other.by_value) {}

  // A domain for each value, up to the last slot with the label. For published snapshots only: the
  // first call works it out, which for host names takes longer than the rest of an answer.
  const Topology& AsTopology() const;

  SparseNodeSet all;
  absl::flat_hash_map<std::string, SparseNodeSet> by_value;

 private:
  mutable std::once_flag has_topology_;
  mutable Topology topology_;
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

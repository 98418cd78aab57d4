#pragma once

#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/numeric/int128.h"
#include "estimator_core/resources/resource_list.h"
#include "estimator_core/snapshot/snapshot.h"

namespace plimsoll {

// Keeps a draft snapshot's node index and columns in step with the nodes and what their pods hold.
class NodeLedger {
 public:
  // Both must outlive the ledger.
  NodeLedger(Snapshot& draft, const Epoch& epoch) : draft_(draft), epoch_(epoch) {}

  // `before` is null for a new node, `after` for a deleted one.
  void ChangeNode(const std::string& name, const StoredNode* before,
                  const std::shared_ptr<const StoredNode>& after);

  // Adds a pod (1) or takes it off (-1), and returns its node's slot. The node need not exist: its
  // pods may be seen before it, and outlive it.
  Slot Book(const std::string& node, const Amounts& footprint, int sign);

 private:
  struct Account {
    Slot slot = 0;
    bool has_node = false;
    // Wide, because a sum that saturated could not be taken apart again. No entry is zero.
    std::vector<std::pair<std::string, absl::int128>> held;
  };

  Account& Open(const std::string& node);
  void CloseIfUnused(const std::string& node, const Account& account);
  Slot TakeSlot();
  void Reindex(Slot slot, const StoredNode& before, const StoredNode& after);
  void ChangeAllocatable(const Account& account, const Amounts& before, const Amounts& after);
  void UpdateFree(const Account& account, const std::string& resource);

  Snapshot& draft_;
  const Epoch& epoch_;
  absl::flat_hash_map<std::string, Account> accounts_;
  absl::flat_hash_map<std::string, int> nodes_offering_;
  std::vector<Slot> free_slots_;
};

}  // namespace plimsoll

#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "estimator_core/packing/domain_rule.h"
#include "estimator_core/scaling/board/new_nodes.h"

namespace plimsoll::scaling {

// A DomainRule in a cluster to which nodes are added, and from which pods are taken too.
class LiveRule {
 public:
  struct Setting {
    bool is_per_node = false;
    // The rule counts the pods that it is for.
    bool counts_own = false;
    // By pool, the counted pods that a new node starts with. Empty if none has any.
    std::vector<int64_t> daemons;
    // The counted pods, which a pod's affinity terms have in common.
    std::shared_ptr<int64_t> total;
    // It is a spread for which a node with the taint of a removal does not count.
    bool overlooks_leaving = false;
  };

  // `nodes` must outlive the rule.
  LiveRule(DomainRule rule, NewNodes& nodes, Setting setting);

  // Takes in the nodes added since the last call. The methods below need that done.
  void CatchUp() {
    if (seen_ != nodes_.end()) TakeInNodes();
  }

  bool Allows(Slot slot) const { return rule_.Allows(slot) || IsOpenOn(slot); }
  // The same for one more node of the pool.
  bool AllowsNew(size_t pool) const;
  // Roughly how many of its own pods it lets onto one new node of the pool, and onto all of them.
  int64_t MostPerNode() const;
  int64_t MostPerPool() const;

  void Count(Slot slot, int64_t change);
  // Before one of its own pods is counted there.
  void NoteUse(Slot slot);

  // Makes a spread count the pool's zone, as an empty one, before any node is there. It does so
  // only if that leaves the placements so far valid.
  void Expect(size_t pool);
  // True if it still waits for a node in such a zone.
  bool is_expecting() const { return !expected_.empty(); }
  // A node was added that some earlier placement did not reckon with.
  // It catches up by itself.
  bool IsUpset() {
    if (may_be_upset_) CatchUp();
    return is_upset_;
  }
  // Forgets the expected zones and all uses.
  void StartOver();

  bool overlooks_leaving() const { return setting_.overlooks_leaving; }
  // Takes a node with no counted pod out of a spread, or puts it back. False if it was so already.
  bool SetCounted(Slot slot, bool is_counted);

  // For a spread: nodes with equal keys are allowed at the same time.
  int64_t KeyOf(Slot slot) const;

  bool is_spread() const { return rule_.type == DomainRule::Type::kSpread; }
  bool is_join() const { return rule_.type == DomainRule::Type::kJoin; }
  bool is_per_node() const { return setting_.is_per_node; }
  // Each of its own pods may change what it allows the next.
  bool limits_own() const { return setting_.counts_own && !is_join(); }
  const Reason& reason() const { return rule_.reason; }

 private:
  bool IsOpenOn(Slot slot) const {
    return is_join() && setting_.counts_own && *setting_.total == 0 &&
           DomainOf(slot) != Topology::kNone;
  }
  int32_t DomainOf(Slot slot) const { return rule_.topology->domain_of[slot]; }
  int64_t DaemonsOn(size_t pool) const {
    return setting_.daemons.empty() ? 0 : setting_.daemons[pool];
  }
  void DropPrototypesDomains();
  void TakeInNodes();
  void AddDomain(int32_t domain);
  void Recount();

  DomainRule rule_;
  const NewNodes& nodes_;
  Setting setting_;
  Slot seen_;
  int32_t domains_ = 0;
  std::vector<int32_t> expected_;
  // The highest count that one of its own pods has relied on. 0 before the first.
  int64_t highest_ = 0;
  bool may_be_upset_ = false;
  bool is_upset_ = false;
};

}  // namespace plimsoll::scaling

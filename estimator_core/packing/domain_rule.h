// Every rule between pods comes down to counting pods in the domains of a topology.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "estimator_core/model/reason.h"
#include "estimator_core/snapshot/node_index.h"

namespace plimsoll {

// One rule for one class of new pods, with the counts that it looks at.
struct DomainRule {
  enum class Type : uint8_t {
    // The node's domain, if it has one, holds no counted pod.
    kAvoid,
    // The node's domain holds a counted pod, or the rule is still `open`.
    kJoin,
    // The node's domain would hold at most `max_skew` more than the emptiest.
    kSpread,
  };

  DomainRule(Type rule_type, Reason why, const Topology& division)
      : type(rule_type), reason(std::move(why)), topology(&division), counts(division.domains) {}

  // Call once the counts and the fields for the type are set.
  void FindLowest();
  bool Allows(Slot slot) const {
    const int32_t domain = topology->domain_of[slot];
    if (domain == Topology::kNone) return type == Type::kAvoid;
    if (type == Type::kAvoid) return counts[domain] == 0;
    return type == Type::kJoin ? open || counts[domain] > 0 : KeepsSkew(slot, domain);
  }
  bool KeepsSkew(Slot slot, int32_t domain) const;
  // Counts a new pod. True if that may have let in nodes that were not allowed, other than
  // those with `nominated` pods, which any change can let in.
  bool CountOn(Slot slot);
  // Whether placing new pods can change what it allows.
  bool IsDynamic() const;
  // The emptiest domain's count, as skew is measured.
  int64_t Floor() const { return floor_is_zero ? 0 : lowest; }

  Type type;
  Reason reason;
  const Topology* topology;
  std::vector<int64_t> counts;
  // For each class of new pods, whether it is counted.
  std::vector<bool> counts_class;

  // kJoin: no counted pod exists, and the first new one may go to any domain.
  bool open = false;

  // kSpread. Only pods on `counted_nodes` count, and only their domains exist.
  NodeSet counted_nodes{0};
  std::vector<bool> exists;
  int64_t max_skew = 0;
  bool counts_self = false;
  int32_t min_domains = 1;
  // Fewer domains exist than that.
  bool floor_is_zero = false;
  // Nominated pods, which count only when their own node is considered.
  absl::flat_hash_map<Slot, int32_t> nominated;
  int64_t lowest = 0;
  int32_t domains_at_lowest = 0;
};

}  // namespace plimsoll

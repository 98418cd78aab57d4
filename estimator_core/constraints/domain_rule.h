// Every rule between pods comes down to counting pods in the domains of a topology.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "estimator_core/constraints/added_nodes.h"
#include "estimator_core/model/reason.h"
#include "estimator_core/snapshot/node_index.h"

namespace plimsoll {

// One such rule for one class of pods, with the counts that it looks at. The counts follow pods
// and nodes as they come and go.
struct DomainRule {
  enum class Type : uint8_t {
    // The node's domain, if it has one, holds fewer than `most_pods` counted pods.
    kAvoid,
    // The node's domain holds a counted pod, or the rule is `open`.
    kJoin,
    // The node's domain would hold at most `max_skew` more counted pods than the emptiest.
    kSpread,
  };

  DomainRule(Type rule_type, Reason why, const Topology& division)
      : type(rule_type), reason(std::move(why)), topology(&division), counts(division.domains) {}

  // For a spread: call once `counts` and `exists` are filled in.
  void FindLowest();

  bool Allows(Slot slot) const {
    const int32_t domain = topology->domain_of[slot];
    if (domain == Topology::kNone) return type == Type::kAvoid;
    if (type == Type::kAvoid) return counts[domain] < most_pods;
    return type == Type::kJoin ? open || counts[domain] > 0 : KeepsSkew(slot, domain);
  }
  bool KeepsSkew(Slot slot, int32_t domain) const;
  // The emptiest domain's count, as skew is measured.
  int64_t Floor() const { return floor_is_zero ? 0 : lowest; }
  // Whether it counts any class of the pods that are placed or evicted.
  bool IsDynamic() const;
  bool is_spread() const { return type == Type::kSpread; }
  bool is_join() const { return type == Type::kJoin; }
  // Each pod of its own class may change where the next one is allowed.
  bool limits_own() const { return counts_own && !is_join(); }
  // For a spread: it allows nodes with equal keys at the same time. -1 for a node without a domain.
  int64_t KeyOf(Slot slot) const;

  // Adds counted pods to a node, or with a negative `change` takes them off.
  void Count(Slot slot, int64_t change);
  // Adds one. True if `times_relaxed` has gone up.
  bool CountOn(Slot slot);
  // Takes a node that holds no counted pod out of a spread, or puts it back. False if it was so
  // already.
  bool SetCounted(Slot slot, bool is_counted, const internal::AddedNodes& nodes);

  // The methods from here on are for a cluster to which nodes can be added.

  // Makes the rule follow `nodes`. Call it once, before the first is added. `daemons` says for each
  // template how many counted pods its nodes start with, and is empty if none has any.
  void Follow(internal::AddedNodes& nodes, bool is_per_node, std::vector<int64_t> daemons);
  // Takes in the nodes added since the last call. All other methods need that done.
  void CatchUp(const internal::AddedNodes& nodes) {
    if (growth.next_slot != nodes.end()) TakeIn(nodes);
  }
  // As Allows, for a node that would be added from the template.
  bool AllowsNew(const internal::AddedNodes& nodes, size_t node_template) const;
  // Roughly how many pods of its own class it lets onto one added node, and onto all of one
  // template.
  int64_t MostPerNewNode() const;
  int64_t MostPerTemplate() const;
  // Call before a pod of its own class is counted on the node.
  void NotePlacement(Slot slot);
  // Whether a node was added that makes an earlier placement break the rule. A new, empty zone
  // does that to a spread, for example. It catches up by itself.
  bool HasOutdatedPlacements(const internal::AddedNodes& nodes);
  // Makes a spread count the template's zone as an empty domain before any node is there, unless
  // that would outdate a placement.
  void ExpectZoneOf(const internal::AddedNodes& nodes, size_t node_template);
  // Forgets the expected zones and all placements that were noted.
  void StartOver(const internal::AddedNodes& nodes);

  Type type;
  Reason reason;
  const Topology* topology;
  // By domain.
  std::vector<int64_t> counts;
  // For each pod of the rule context, whether it is counted.
  std::vector<bool> counts_class;

  // kJoin: no counted pod exists, and the first one may go to any domain.
  bool open = false;

  // Only pods on these nodes count. It has no slots if all nodes with a domain count.
  NodeSet counted_nodes{0};
  // kSpread: by domain, whether it has a counted node.
  std::vector<bool> exists;
  int64_t max_skew = 0;
  // The pod that is being placed matches the spread's selector.
  bool counts_self = false;
  int32_t min_domains = 1;
  // Fewer domains exist than that.
  bool floor_is_zero = false;
  // Nominated pods, which count only when their own node is considered.
  absl::flat_hash_map<Slot, int32_t> nominated;
  int64_t lowest = 0;
  int32_t domains_at_lowest = 0;
  int32_t existing_domains = 0;
  // A node stops counting once it has a taint that the pod does not tolerate.
  bool honors_taints = false;

  // kAvoid. Any other number than 1 needs a topology of one domain.
  int64_t most_pods = 1;

  // In all domains, and on counted nodes that have none.
  int64_t counted_pods = 0;
  // kJoin: the rule is open whenever that is 0.
  bool may_start = false;

  // The pods that the rule is for are counted once they are placed.
  bool counts_own = false;
  bool eviction_lifts = false;
  // Goes up whenever an added pod may have let in nodes that were not allowed. Nodes with
  // `nominated` pods are an exception: any change can let them in.
  uint32_t times_relaxed = 0;

  struct Growth {
    Slot next_slot = 0;
    std::vector<int64_t> daemons;
    std::vector<int32_t> expected_domains;
    // The highest count that a placed pod of its own class has relied on. 0 before the first.
    int64_t highest = 0;
    bool may_outdate = false;
    bool has_outdated = false;
  } growth;

  // If set, `counts_class` is false at all other positions. It belongs to the rule context.
  const std::vector<size_t>* may_count = nullptr;

 private:
  void AddDomain(int32_t domain);
  void TakeIn(const internal::AddedNodes& nodes);
  void DropDomainsOfTemplates(const internal::AddedNodes& nodes);
};

}  // namespace plimsoll

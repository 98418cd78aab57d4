#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "estimator_core/constraints/domain_rule.h"

namespace plimsoll::internal {

// All that the scheduling rules can say about where pods of one class may go. A trial works on
// these forms alone, and knows nothing of the rule behind each.
struct Constraints {
  // Nodes that the pods can never use.
  struct Barrier {
    Reason reason;
    NodeSet nodes;
  };
  // Something that takes one unit of a resource on a node, however many pods there use it. A
  // shared volume takes one attach slot in this way.
  struct SharedUse {
    enum class State : uint8_t {
      kAbsent,
      // It has its unit on the node, but the first pod is let on only if one more is free.
      kIdle,
      kInUse,
    };

    std::string resource;
    // Unique within the resource.
    std::string name;
    // Before any pod is placed.
    std::function<State(Slot)> state_on;
  };

  std::vector<Barrier> barriers;
  std::vector<DomainRule> rules;
  // What each pod takes of the resources that rules supply, beside its own requests.
  std::map<std::string, int64_t> uses;
  std::vector<SharedUse> shared_uses;
  // The claims that each pod needs allocated, as the rule context's device ledger numbers them.
  // They come with a use of the resource that the ledger names for them.
  std::optional<size_t> devices;
  // Set if the pods can use no node at all.
  std::optional<Reason> impossible;
  // kube-scheduler may reach another count, as when it places pods that then cannot start, or tries
  // devices in another order.
  bool stricter_than_scheduler = false;

  void Bar(Reason reason, NodeSet nodes) {
    barriers.push_back({std::move(reason), std::move(nodes)});
  }
  // Bars those of `all` that are not `allowed`.
  void KeepTo(Reason reason, const NodeSet& allowed, NodeSet all) {
    all.Remove(allowed);
    Bar(std::move(reason), std::move(all));
  }
  // The first reason stands.
  void Forbid(std::optional<Reason> reason) {
    if (!impossible) impossible = std::move(reason);
  }
};

}  // namespace plimsoll::internal

// What decides, resources apart, which nodes a pod may use.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "estimator_core/model/labels.h"

namespace plimsoll {

// Matches a node that meets all its requirements. With none, it matches no node.
struct NodeSelectorTerm {
  std::vector<Requirement> on_labels;
  // Requirements on the node's name, with kIn or kNotIn. Their key is unused.
  std::vector<Requirement> on_name;

  auto operator<=>(const NodeSelectorTerm&) const = default;
};

// Matches a node that any of its terms matches.
using NodeAffinity = std::vector<NodeSelectorTerm>;

enum class TaintEffect : uint8_t { kNoSchedule, kPreferNoSchedule, kNoExecute };

struct Taint {
  std::string key;
  std::string value;
  TaintEffect effect = TaintEffect::kNoSchedule;

  auto operator<=>(const Taint&) const = default;
};

// An unset part matches anything.
struct Toleration {
  std::optional<std::string> key;
  std::optional<std::string> value;
  std::optional<TaintEffect> effect;
  // It has tolerationSeconds, after which a NoExecute taint evicts the pod all the same.
  bool is_timed = false;

  auto operator<=>(const Toleration&) const = default;
};

namespace internal {
// A field of a node that only one rule reads is kept as a label, whose key is this and the field's
// name. It is then indexed, and copied to new nodes, like any other. No real key has a space.
inline constexpr absl::string_view kNodeFact = "field ";
}  // namespace internal

struct NodeConstraints {
  Labels node_selector;
  std::optional<NodeAffinity> affinity;
  std::vector<Toleration> tolerations;
  // Other things that the pod's spec says, each of which only one rule reads: "FIELD=VALUE".
  std::vector<std::string> facts;

  auto operator<=>(const NodeConstraints&) const = default;
};

}  // namespace plimsoll

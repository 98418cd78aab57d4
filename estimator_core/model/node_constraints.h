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

  auto operator<=>(const Toleration&) const = default;
};

struct NodeConstraints {
  Labels node_selector;
  std::optional<NodeAffinity> affinity;
  std::vector<Toleration> tolerations;

  auto operator<=>(const NodeConstraints&) const = default;
};

}  // namespace plimsoll

#include "estimator_core/rules/scheduling/node_affinity.h"

#include <optional>

#include "absl/strings/numbers.h"
#include "estimator_core/rules/table.h"

namespace plimsoll {
namespace {

std::optional<int64_t> AsInteger(const std::string& text) {
  int64_t number = 0;
  return absl::SimpleAtoi(text, &number) ? std::optional(number) : std::nullopt;
}

void AddNodesWithValue(const LabelledNodes& labelled, const std::string& value, NodeSet& nodes) {
  const auto with_value = labelled.by_value.find(value);
  if (with_value != labelled.by_value.end()) nodes.Add(with_value->second);
}

// The API server admits a bound that is no integer; kube-scheduler then matches no node with it.
void AddNodesBeyondBound(const LabelledNodes& labelled, const Requirement& requirement,
                         NodeSet& nodes) {
  const std::optional<int64_t> bound =
      requirement.values.size() == 1 ? AsInteger(requirement.values[0]) : std::nullopt;
  if (!bound) return;
  for (const auto& [text, with_value] : labelled.by_value) {
    const std::optional<int64_t> value = AsInteger(text);
    if (value && (requirement.op == SelectorOperator::kGt ? *value > *bound : *value < *bound)) {
      nodes.Add(with_value);
    }
  }
}

// The nodes that a requirement speaks of, whether it wants them or rules them out.
NodeSet NamedByLabel(const NodeIndex& index, const Requirement& requirement) {
  const LabelledNodes& labelled = index.Labelled(requirement.key);
  NodeSet nodes = index.None();
  switch (requirement.op) {
    case SelectorOperator::kIn:
    case SelectorOperator::kNotIn:
      for (const std::string& value : requirement.values) AddNodesWithValue(labelled, value, nodes);
      break;
    case SelectorOperator::kExists:
    case SelectorOperator::kDoesNotExist:
      nodes.Add(labelled.all);
      break;
    case SelectorOperator::kGt:
    case SelectorOperator::kLt:
      AddNodesBeyondBound(labelled, requirement, nodes);
      break;
  }
  return nodes;
}

NodeSet NamedByName(const NodeIndex& index, const Requirement& requirement) {
  NodeSet nodes = index.None();
  for (const std::string& name : requirement.values) {
    const auto node = index.by_name->find(name);
    if (node != index.by_name->end()) nodes.Insert(node->second);
  }
  return nodes;
}

void Narrow(SelectorOperator op, const NodeSet& named, NodeSet& nodes) {
  if (op == SelectorOperator::kNotIn || op == SelectorOperator::kDoesNotExist) {
    nodes.Remove(named);
  } else {
    nodes.KeepOnly(named);
  }
}

}  // namespace

NodeSet NodesMatchingAffinity(const NodeIndex& index, const NodeConstraints& constraints,
                              ShouldStop should_stop) {
  NodeSet selected = index.All();
  for (const auto& [key, value] : constraints.node_selector) {
    if (should_stop()) return selected;
    NodeSet labelled = index.None();
    AddNodesWithValue(index.Labelled(key), value, labelled);
    selected.KeepOnly(labelled);
  }
  if (!constraints.affinity) return selected;

  NodeSet matching = index.None();
  for (const NodeSelectorTerm& term : *constraints.affinity) {
    if (term.on_labels.empty() && term.on_name.empty()) continue;
    NodeSet nodes = selected;
    for (const Requirement& each : term.on_labels) {
      if (should_stop()) return matching;
      Narrow(each.op, NamedByLabel(index, each), nodes);
    }
    for (const Requirement& each : term.on_name) Narrow(each.op, NamedByName(index, each), nodes);
    matching.Add(nodes);
  }
  return matching;
}

internal::SchedulingRule internal::NodeAffinityRule() {
  return {.constrain = [](RuleContext& context, const AdmittedPod& pod, Constraints& out) {
    out.KeepTo({"nodeAffinity", "", "the node selector or node affinity"},
               context.NodesMatching(pod.spec.constraints), context.present());
  }};
}

}  // namespace plimsoll

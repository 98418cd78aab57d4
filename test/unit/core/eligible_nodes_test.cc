#include "estimator_core/rules/scheduling/eligible_nodes.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "test/harness/builders.h"
#include "test/harness/property.h"

namespace plimsoll::test {
namespace {

using enum SelectorOperator;
using enum TaintEffect;

// The plain reference: the rules for one node at a time.

bool Meets(const Labels& labels, const Requirement& requirement) {
  const bool has = labels.contains(requirement.key);
  const bool listed = has && std::ranges::count(requirement.values, labels.at(requirement.key)) > 0;
  if (requirement.op == kIn || requirement.op == kNotIn) return listed == (requirement.op == kIn);
  if (requirement.op == kExists || requirement.op == kDoesNotExist) {
    return has == (requirement.op == kExists);
  }
  int value = 0;
  int bound = 0;
  return has && absl::SimpleAtoi(labels.at(requirement.key), &value) &&
         absl::SimpleAtoi(requirement.values[0], &bound) &&
         (requirement.op == kGt ? value > bound : value < bound);
}

bool Meets(const Node& node, const NodeSelectorTerm& term) {
  return term.on_labels.size() + term.on_name.size() > 0 &&
         std::ranges::all_of(term.on_labels,
                             [&](auto& each) { return Meets(node.labels, each); }) &&
         std::ranges::all_of(term.on_name,
                             [&](auto& each) { return Meets(Labels{{"", node.name}}, each); });
}

bool MayUse(Node node, const NodeConstraints& pod) {
  if (node.cordoned) node.taints.push_back({"node.kubernetes.io/unschedulable", "", kNoSchedule});
  const auto is_harmless = [&](const Taint& taint) {
    return taint.effect == kPreferNoSchedule ||
           std::ranges::any_of(pod.tolerations, [&](const Toleration& toleration) {
             return taint == Taint{toleration.key.value_or(taint.key),
                                   toleration.value.value_or(taint.value),
                                   toleration.effect.value_or(taint.effect)};
           });
  };
  return std::ranges::all_of(node.taints, is_harmless) &&
         std::ranges::includes(node.labels, pod.node_selector) &&
         (!pod.affinity ||
          std::ranges::any_of(*pod.affinity, [&](auto& term) { return Meets(node, term); }));
}

std::string AnyKey() { return OneOf({"a", "b", "node.kubernetes.io/unschedulable"}); }
std::string AnyValue() { return OneOf({"", "1", "2", "10", "x"}); }
TaintEffect AnyEffect() { return OneOf({kNoSchedule, kPreferNoSchedule, kNoExecute}); }

NodeConstraints AnyConstraints() {
  NodeConstraints pod;
  if (Between(0, 3) == 0) pod.node_selector[AnyKey()] = AnyValue();
  for (int64_t terms = Between(0, 3); terms > 0; --terms) {
    if (!pod.affinity) pod.affinity.emplace();
    NodeSelectorTerm& term = pod.affinity->emplace_back();
    for (int64_t count = Between(0, 2); count > 0; --count) {
      const SelectorOperator op = OneOf({kIn, kNotIn, kExists, kDoesNotExist, kGt, kLt});
      term.on_labels.push_back({AnyKey(), op, {AnyValue()}});
      if (op == kIn || op == kNotIn) term.on_labels.back().values.push_back(AnyValue());
    }
    if (Between(0, 4) == 0) {
      term.on_name.push_back({"", OneOf({kIn, kNotIn}), {absl::StrCat("n", Between(0, 80))}});
    }
  }
  for (int64_t count = Between(0, 3); count > 0; --count) {
    Toleration& toleration = pod.tolerations.emplace_back();
    if (Between(0, 3) > 0) toleration.key = AnyKey();
    if (Maybe()) toleration.value = AnyValue();
    if (Maybe()) toleration.effect = AnyEffect();
  }
  return pod;
}

PROPERTY(EligibleNodes, AgreeWithANodeByNodeCheck) {
  std::vector<ClusterObject> nodes;
  for (int64_t i = Between(0, 80); i > 0; --i) {
    Node node = NodeWith(absl::StrCat("n", i), "");
    for (int64_t count = Between(0, 3); count > 0; --count) node.labels[AnyKey()] = AnyValue();
    if (Maybe()) node.taints.push_back({AnyKey(), AnyValue(), AnyEffect()});
    node.cordoned = Between(0, 4) == 0;
    nodes.emplace_back(node);
  }
  const auto snapshot = SnapshotOf(nodes);
  for (int round = 0; round < 10; ++round) {
    const NodeConstraints pod = AnyConstraints();
    const NodeSet eligible = EligibleNodes(*snapshot->nodes, pod);
    size_t count = 0;
    for (const ClusterObject& object : nodes) {
      const Node& node = std::get<Node>(object);
      RC_ASSERT(eligible.Contains(snapshot->nodes->by_name->at(node.name)) == MayUse(node, pod));
      count += MayUse(node, pod) ? 1 : 0;
    }
    RC_ASSERT(eligible.Count() == count);
  }
}

TEST(EligibleNodes, EveryPodToleratesAShortOutageUnlessItSaysOtherwise) {
  const std::string key = "node.kubernetes.io/not-ready";
  Node node = NodeWith("n", "cpu=4");
  node.taints = {{key, "", kNoExecute}};
  EXPECT_EQ(Replicas(*SnapshotOf({node}), "cpu=1"), 4);
  EXPECT_EQ(Replicas(*SnapshotOf({node}), "cpu=1", {.tolerations = {{key, "other"}}}), 0);
  node.taints = {{key, "", kNoSchedule}};
  EXPECT_EQ(Replicas(*SnapshotOf({node}), "cpu=1"), 0);
}

}  // namespace
}  // namespace plimsoll::test

#include "estimator_core/scaling/inferred_groups.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

namespace plimsoll::internal {
namespace {

// The first of these that a node has names its pool.
constexpr std::array kPoolLabels = {"karpenter.sh/nodepool",
                                    "karpenter.sh/provisioner-name",
                                    "eks.amazonaws.com/nodegroup",
                                    "alpha.eksctl.io/nodegroup-name",
                                    "cloud.google.com/gke-nodepool",
                                    "kubernetes.azure.com/agentpool",
                                    "agentpool",
                                    "cluster.x-k8s.io/deployment-name",
                                    "cluster.x-k8s.io/pool-name",
                                    "cluster.x-k8s.io/set-name",
                                    "node.kubernetes.io/instance-type",
                                    "beta.kubernetes.io/instance-type"};
constexpr std::array kSplittingLabels = {
    "node.kubernetes.io/instance-type", "topology.kubernetes.io/zone", "karpenter.sh/capacity-type",
    "eks.amazonaws.com/capacityType"};
// Nobody knows the real bounds, and these stand in the way of few plans.
constexpr int32_t kInferredMaxSize = 1000;

// No autoscaler adds or removes a node that fails one of these.
LabelSelector ScalableNodes() {
  using enum SelectorOperator;
  return {{"node-role.kubernetes.io/control-plane", kDoesNotExist},
          {"node-role.kubernetes.io/master", kDoesNotExist},
          {"type", kNotIn, {"virtual-kubelet"}},
          {"eks.amazonaws.com/compute-type", kNotIn, {"fargate"}}};
}

using Members = std::vector<const StoredNode*>;

// Adds a group for each combination of the values in which the pool's nodes differ.
void AddGroupsOf(const std::string& name, const LabelSelector& pool, const Members& nodes,
                 std::vector<scaling::NodeGroup>& groups) {
  std::vector<const char*> keys;
  std::ranges::copy_if(kSplittingLabels, std::back_inserter(keys), [&](const char* key) {
    return std::ranges::any_of(nodes, [&](const StoredNode* node) {
      return node->labels.Find(key) != nodes[0]->labels.Find(key);
    });
  });
  std::map<LabelSelector, scaling::NodeGroup> by_selector;
  for (const StoredNode* node : nodes) {
    scaling::NodeGroup own{.name = name, .node_selector = pool};
    for (const char* key : keys) {
      const std::optional<absl::string_view> value = node->labels.Find(key);
      own.node_selector->push_back(
          value ? Requirement{key, SelectorOperator::kIn, {std::string(*value)}}
                : Requirement{key, SelectorOperator::kDoesNotExist});
      if (value) absl::StrAppend(&own.name, "-", *value);
    }
    ++by_selector.try_emplace(*own.node_selector, own).first->second.max_size;
  }
  for (auto& [selector, group] : by_selector) {
    group.max_size = std::max(2 * group.max_size, kInferredMaxSize);
    groups.push_back(std::move(group));
  }
}

// The pool's label, and what keeps other nodes that have it out.
LabelSelector SelectorOfPool(const Snapshot& snapshot, size_t label, const std::string& value,
                             const Members& nodes) {
  LabelSelector selector = {{kPoolLabels.at(label), SelectorOperator::kIn, {value}}};
  LabelSelector exclusions = ScalableNodes();
  for (size_t i = 0; i < label; ++i)
    exclusions.push_back({kPoolLabels.at(i), SelectorOperator::kDoesNotExist});
  Members labelled;
  snapshot.nodes->Labelled(kPoolLabels.at(label)).by_value.at(value).ForEach([&](Slot slot) {
    labelled.push_back(snapshot.stored_nodes.Find(slot)->get());
  });
  for (const Requirement& each : exclusions) {
    const auto fails = [&](const StoredNode* node) { return !node->labels.Match({each}); };
    if (labelled.size() > nodes.size() && std::ranges::any_of(labelled, fails))
      selector.push_back(each);
  }
  return selector;
}

}  // namespace

absl::string_view PoolOf(const StoredNode& node) {
  for (const char* key : kPoolLabels) {
    if (const std::optional<absl::string_view> value = node.labels.Find(key)) return *value;
  }
  return "";
}

InferredGroups InferGroups(const Snapshot& snapshot) {
  InferredGroups inferred;
  const LabelSelector scalable = ScalableNodes();
  std::map<std::pair<size_t, std::string>, Members> pools;
  snapshot.stored_nodes.ForEach([&](const std::shared_ptr<const StoredNode>& node) {
    const auto* const label = std::ranges::find_if(
        kPoolLabels, [&](const char* key) { return node->labels.Find(key).has_value(); });
    if (label == kPoolLabels.end() || !node->labels.Match(scalable)) {
      ++inferred.nodes_left_out;
    } else {
      pools[{label - kPoolLabels.begin(), std::string(*node->labels.Find(*label))}].push_back(
          node.get());
    }
  });
  std::set<std::string> labels;
  for (const auto& [pool, nodes] : pools) {
    labels.insert(kPoolLabels.at(pool.first));
    AddGroupsOf(pool.second, SelectorOfPool(snapshot, pool.first, pool.second, nodes), nodes,
                inferred.groups);
  }
  inferred.labels.assign(labels.begin(), labels.end());
  std::set<std::string> names;
  for (scaling::NodeGroup& group : inferred.groups) {
    const std::string name = group.name.empty() ? "unnamed" : group.name;
    group.name = name;
    for (int i = 2; !names.insert(group.name).second; ++i) group.name = absl::StrCat(name, "-", i);
  }
  std::ranges::sort(inferred.groups, {}, &scaling::NodeGroup::name);
  return inferred;
}

}  // namespace plimsoll::internal

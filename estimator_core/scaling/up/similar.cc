#include <algorithm>

#include "absl/strings/match.h"
#include "estimator_core/scaling/up/node_pool.h"

namespace plimsoll::internal {
namespace {

// Where a node is, and what providers call its pool.
constexpr std::array kIgnoredLabels = {kHostnameLabel,
                                       "topology.kubernetes.io/zone",
                                       "topology.kubernetes.io/region",
                                       "failure-domain.beta.kubernetes.io/zone",
                                       "failure-domain.beta.kubernetes.io/region",
                                       "beta.kubernetes.io/fluentd-ds-ready",
                                       "kops.k8s.io/instancegroup",
                                       "alpha.eksctl.io/instance-id",
                                       "alpha.eksctl.io/nodegroup-name",
                                       "eks.amazonaws.com/nodegroup",
                                       "k8s.amazonaws.com/eniConfig",
                                       "lifecycle",
                                       "topology.ebs.csi.aws.com/zone",
                                       "topology.k8s.aws/zone-id",
                                       "topology.gke.io/zone",
                                       "agentpool",
                                       "kubernetes.azure.com/agentpool",
                                       "topology.disk.csi.azure.com/zone",
                                       "aksEngineVersion",
                                       "creationSource",
                                       "poolName",
                                       "resourceNameSuffix",
                                       "kubernetes.azure.com/consolidated-additional-properties",
                                       "kubernetes.azure.com/node-image-version"};

// The ratios are of the larger amount: one for memory, and one for the rest.
bool AreClose(const Amounts& a, const Amounts& b, double for_memory, double for_others) {
  return std::ranges::equal(a, b, [&](const auto& x, const auto& y) {
    const auto [smaller, larger] = std::minmax(x.second, y.second);
    return x.first == y.first &&
           static_cast<double>(larger - smaller) <=
               static_cast<double>(larger) * (x.first == kMemory ? for_memory : for_others);
  });
}

}  // namespace

bool AreSimilar(const NodePool& a, const NodePool& b,
                const std::vector<std::string>& ignored_labels) {
  const NodeTemplate& x = a.node_template;
  const NodeTemplate& y = b.node_template;
  if (!AreClose(x.node.capacity, y.node.capacity, 0.015, 0) ||
      !AreClose(x.node.allocatable, y.node.allocatable, 0.05, 0.05) ||
      !AreClose(x.free, y.free, 0.05, 0.05)) {
    return false;
  }
  const auto compared = [&](const NodeTemplate& of_pool) {
    Labels labels = of_pool.node.labels.Unpacked();
    std::erase_if(labels,
                  [](const auto& label) { return absl::StartsWith(label.first, kNodeFact); });
    for (const char* key : kIgnoredLabels) labels.erase(key);
    for (const std::string& key : ignored_labels) labels.erase(key);
    // What tells the groups' members apart is their pool label.
    for (const NodePool* pool : {&a, &b}) {
      for (const Requirement& each : pool->group->node_selector.value_or(LabelSelector()))
        labels.erase(each.key);
    }
    return labels;
  };
  return compared(x) == compared(y);
}

}  // namespace plimsoll::internal

#include "estimator_core/what_if/node_lifecycle.h"

#include <algorithm>
#include <map>

#include "estimator_core/rules/scheduling/taints.h"

namespace plimsoll::internal {
namespace {

// The defaults of kube-controller-manager's --unhealthy-zone-threshold and
// --large-cluster-size-threshold, and the number below which it ignores the first.
constexpr double kUnhealthyShare = 0.55;
constexpr size_t kLargestSmallZone = 50;
constexpr size_t kFewestUnhealthy = 3;

std::pair<absl::string_view, absl::string_view> ZoneKeyOfNode(const StoredNode& node) {
  const auto find = [&](const char* older, const char* newer) {
    return node.labels.Find(older).value_or(node.labels.Find(newer).value_or(""));
  };
  return {find("failure-domain.beta.kubernetes.io/region", "topology.kubernetes.io/region"),
          find("failure-domain.beta.kubernetes.io/zone", "topology.kubernetes.io/zone")};
}

}  // namespace

// Only the first toleration that matches counts.
bool ToleratesUnreachableForEver(const StoredSpec& spec, bool times_are_unknown) {
  static const auto* const kTaint =
      new Taint{.key = kUnreachableTaint, .effect = TaintEffect::kNoExecute};
  const std::vector<Toleration>& all = spec.constraints.tolerations;
  const auto first = std::ranges::find_if(
      all, [](const Toleration& each) { return Tolerates({&each, 1}, *kTaint); });
  return first != all.end() && !first->is_timed &&
         !(times_are_unknown && first->key && first->effect);
}

NodeSet NodesNeverEvicted(const Snapshot& snapshot, absl::Span<const Slot> unreachable) {
  NodeSet spared = snapshot.nodes->None();
  if (unreachable.size() < kFewestUnhealthy) return spared;
  std::map<std::pair<absl::string_view, absl::string_view>, std::pair<size_t, std::vector<Slot>>>
      zones;
  for (const Slot slot : unreachable)
    zones[ZoneKeyOfNode(**snapshot.stored_nodes.Find(slot))].second.push_back(slot);
  snapshot.stored_nodes.ForEach([&](const auto& node) { ++zones[ZoneKeyOfNode(*node)].first; });
  for (const auto& [key, zone] : zones) {
    const auto& [size, down] = zone;
    if (down.size() < kFewestUnhealthy || down.size() == size || size > kLargestSmallZone ||
        static_cast<double>(down.size()) < kUnhealthyShare * static_cast<double>(size)) {
      continue;
    }
    for (const Slot slot : down) spared.Insert(slot);
  }
  return spared;
}

}  // namespace plimsoll::internal

#include "estimator_core/scaling/down/local_volumes.h"

#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"
#include "estimator_core/snapshot/node_index.h"

namespace plimsoll::internal {

namespace {

// The names or host names by which the volume's affinity ties it to one node. Drivers have keys of
// their own, such as openebs.io/nodename, whose value is the node's name.
std::vector<std::string> NodesNamedBy(const Snapshot& snapshot, const PersistentVolume& volume) {
  std::vector<std::string> names;
  if (!volume.node_affinity || volume.node_affinity->size() != 1) return names;
  const NodeSelectorTerm& term = volume.node_affinity->front();
  for (const auto* requirements : {&term.on_labels, &term.on_name}) {
    for (const Requirement& each : *requirements) {
      if (each.op != SelectorOperator::kIn || each.values.size() != 1) continue;
      if (each.key == kHostnameLabel || snapshot.nodes->by_name->contains(each.values[0]))
        names.push_back(each.values[0]);
    }
  }
  return names;
}

}  // namespace

LocalVolumes::LocalVolumes(const Snapshot& snapshot) {
  const auto add = [&](const PersistentVolume& volume, const Claim* claim) {
    for (const std::string& node : NodesNamedBy(snapshot, volume)) {
      by_node_[node].emplace_back(
          volume.name,
          claim != nullptr ? absl::StrCat(claim->name_space, "/", claim->name) : volume.claim);
    }
  };
  // Either side may say that the two are bound.
  const auto& volumes = snapshot.All<PersistentVolume>();
  volumes.ForEach([&](const PersistentVolume& volume) {
    if (!volume.claim.empty()) add(volume, nullptr);
  });
  snapshot.All<Claim>().ForEach([&](const Claim& claim) {
    const PersistentVolume* volume = claim.bound ? volumes.Find(claim.volume) : nullptr;
    if (volume != nullptr && volume->claim.empty()) add(*volume, &claim);
  });
  for (auto& [node, held] : by_node_) std::ranges::sort(held);
}

std::optional<Reason> LocalVolumes::WhyNodeStays(const StoredNode& node,
                                                 absl::Span<const StoredPod> pods,
                                                 const scaling::DrainRules& rules) const {
  if (by_node_.empty()) return std::nullopt;
  const auto is_mounted = [&](const std::string& claim) {
    return std::ranges::any_of(pods, [&](const StoredPod& pod) {
      return !IsDisregarded(pod, rules) &&
             std::ranges::any_of(pod.identity->claims, [&](const std::string& name) {
               return absl::StrCat(pod.identity->name_space, "/", name) == claim;
             });
    });
  };
  for (const absl::string_view name :
       {absl::string_view(node.name), node.labels.Find(kHostnameLabel).value_or("")}) {
    const auto held = by_node_.find(name);
    if (held == by_node_.end()) continue;
    for (const auto& [volume, claim] : held->second) {
      if (is_mounted(claim)) continue;
      return Reason{
          "localVolume", volume,
          absl::StrCat("it holds the local volume ", Quoted(volume), " of claim ", Quoted(claim))};
    }
  }
  return std::nullopt;
}

}  // namespace plimsoll::internal

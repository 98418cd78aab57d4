#include "estimator_core/rules/scheduling/claims.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "estimator_core/rules/missing.h"
#include "estimator_core/rules/scheduling/node_affinity.h"

namespace plimsoll::internal {
namespace {

constexpr const char* kOldPrefix = "failure-domain.beta.kubernetes.io/";
constexpr const char* kNewPrefix = "topology.kubernetes.io/";

// A node with no zone or region label passes. An old label of the volume's also matches the node's
// new one.
NodeSet NodesInZones(const NodeIndex& index, const Labels& zones) {
  const auto matching = [&](NodeAffinity terms) {
    return NodesMatchingAffinity(index, {.affinity = std::move(terms)});
  };
  NodeSet nodes = index.All();
  for (const auto& [key, joined] : zones) {
    const std::vector<std::string> values = absl::StrSplit(joined, "__");
    nodes.KeepOnly(matching({{{{key, SelectorOperator::kIn, values}}},
                             {{{key, SelectorOperator::kDoesNotExist},
                               {absl::StrReplaceAll(key, {{kOldPrefix, kNewPrefix}}),
                                SelectorOperator::kIn, values}}}}));
  }
  NodeSelectorTerm unlabelled;
  for (const char* prefix : {kOldPrefix, kNewPrefix}) {
    for (const char* name : {"zone", "region"}) {
      unlabelled.on_labels.push_back({absl::StrCat(prefix, name), SelectorOperator::kDoesNotExist});
    }
  }
  nodes.Add(matching({unlabelled}));
  return nodes;
}

// The node label by which a CSI driver that took over from an in-tree plugin knows zones. Null if
// it keeps the volume's own labels.
const char* ZoneKeyOf(const std::string& driver) {
  if (driver == "ebs.csi.aws.com") return "topology.ebs.csi.aws.com/zone";
  if (driver == "pd.csi.storage.gke.io") return "topology.gke.io/zone";
  return driver == "cinder.csi.openstack.org" ? "topology.cinder.csi.openstack.org/zone" : nullptr;
}

// False if no requirement has the key.
bool RenameKey(NodeAffinity& terms, const std::string& from, const std::string& to) {
  bool found = false;
  for (NodeSelectorTerm& term : terms) {
    for (Requirement& each : term.on_labels) {
      if (each.key != from) continue;
      each.key = to;
      found = true;
    }
  }
  return found;
}

// An in-tree volume's node affinity, as kube-scheduler translates it for the driver. The zone comes
// from the affinity, or else from the volume's labels, and in each the new key before the old.
std::optional<NodeAffinity> MigratedAffinity(const PersistentVolume& volume, const char* zone_key) {
  NodeAffinity terms = volume.node_affinity.value_or(NodeAffinity());
  const auto finish = [&](absl::string_view prefix) {
    RenameKey(terms, absl::StrCat(prefix, "region"), absl::StrCat(kNewPrefix, "region"));
    return terms;
  };
  for (const char* prefix : {kNewPrefix, kOldPrefix}) {
    if (RenameKey(terms, absl::StrCat(prefix, "zone"), zone_key)) return finish(prefix);
  }
  for (const char* prefix : {kNewPrefix, kOldPrefix}) {
    const auto label = volume.zones.find(absl::StrCat(prefix, "zone"));
    if (label == volume.zones.end()) continue;
    if (terms.empty()) terms.emplace_back();
    for (NodeSelectorTerm& term : terms)
      term.on_labels.push_back(
          {zone_key, SelectorOperator::kIn, absl::StrSplit(label->second, "__")});
    return finish(prefix);
  }
  return volume.node_affinity;
}

// Requires: the volume is available.
bool MayBind(const AdmittedPod& pod, const Claim& claim, const PersistentVolume& volume) {
  const AvailableVolume& offer = *volume.available;
  if (offer.capacity < claim.size || offer.modes.is_block != claim.modes.is_block ||
      (claim.modes.access & ~offer.modes.access) != 0 ||
      (!claim.volume.empty() && claim.volume != volume.name)) {
    return false;
  }
  if (!offer.reserved_for.empty()) {
    return std::ranges::any_of(pod.spec.reusable_claim_prefixes, [&](const std::string& prefix) {
      return prefix.starts_with(claim.name + "-") &&
             offer.reserved_for.starts_with(pod.profile.name_space + "/" + prefix);
    });
  }
  return offer.storage_class == claim.storage_class.value_or("") &&
         (!claim.volume.empty() || offer.labels.Match(claim.selector));
}

}  // namespace

const StorageClass* StorageClassOf(RuleContext& context, const Claim& claim) {
  if (!claim.storage_class) {
    NoteIfHidden(context.snapshot(), Kind::kStorageClass, context.not_modelled());
    NoteSetAside(context.snapshot(), Kind::kStorageClass, "", "", context.not_modelled());
  }
  return context.snapshot().All<StorageClass>().Find(claim.storage_class.value_or(""));
}

void ForEachCsiNode(const RuleContext& context,
                    absl::FunctionRef<void(Slot, const CsiNode&)> visit) {
  const Catalog<CsiNode>& all = context.snapshot().All<CsiNode>();
  all.ForEach([&](const CsiNode& node) {
    const auto slot = context.index().by_name->find(node.name);
    if (slot != context.index().by_name->end()) visit(slot->second, node);
  });
  for (const auto& [slot, like] : context.templates()) {
    if (const CsiNode* node = all.Find(like)) visit(slot, *node);
  }
}

NodeSet NodesReaching(RuleContext& context, const PersistentVolume& volume) {
  NodeSet nodes = NodesMatchingAffinity(context.index(), {.affinity = volume.node_affinity});
  if (const char* zone_key = volume.is_in_tree ? ZoneKeyOf(volume.driver) : nullptr) {
    const NodeSet& migrated = context.Remembered("migrated to " + volume.driver, [&] {
      NoteIfHidden(context.snapshot(), Kind::kCsiNode, context.not_modelled());
      NodeSet found = context.index().None();
      ForEachCsiNode(context, [&](Slot slot, const CsiNode& node) {
        if (std::ranges::count(node.migrated_drivers, volume.driver) > 0) found.Insert(slot);
      });
      return found;
    });
    NodeSet by_driver =
        NodesMatchingAffinity(context.index(), {.affinity = MigratedAffinity(volume, zone_key)});
    by_driver.KeepOnly(migrated);
    nodes.Remove(migrated);
    nodes.Add(by_driver);
  }
  if (!volume.zones.empty()) nodes.KeepOnly(NodesInZones(context.index(), volume.zones));
  return nodes;
}

bool NeedsExistingVolume(const Snapshot& snapshot, const Claim& claim) {
  const auto* storage = snapshot.All<StorageClass>().Find(claim.storage_class.value_or(""));
  return storage == nullptr || storage->provisioner.empty() || !claim.volume.empty();
}

std::optional<std::vector<const PersistentVolume*>> VolumesOpenTo(const Snapshot& snapshot,
                                                                  const AdmittedPod& pod,
                                                                  const Claim& claim_template) {
  bool can_tell = snapshot.Lists(Kind::kPersistentVolume);
  std::vector<const PersistentVolume*> volumes;
  snapshot.All<PersistentVolume>().ForEach([&](const PersistentVolume& volume) {
    if (!volume.available) return;
    can_tell &= volume.available->modes.access != 0;
    if (MayBind(pod, claim_template, volume)) volumes.push_back(&volume);
  });
  if (!volumes.empty()) {
    // A claim that names a volume is about to bind to it, if it has not yet.
    absl::flat_hash_set<absl::string_view> named;
    snapshot.All<Claim>().ForEach([&](const Claim& claim) { named.insert(claim.volume); });
    std::erase_if(volumes,
                  [&](const PersistentVolume* each) { return named.contains(each->name); });
  }
  std::ranges::sort(volumes, {}, &PersistentVolume::name);
  return can_tell ? std::optional(std::move(volumes)) : std::nullopt;
}

void KeepToProvisioning(RuleContext& context, const Claim& claim, const StorageClass& storage,
                        Constraints& out) {
  if (storage.provisioner.empty()) {
    context.not_modelled().emplace_back(kWhichVolumes);
    return;
  }
  const Snapshot& snapshot = context.snapshot();
  NoteIfHidden(snapshot, Kind::kCsiDriver, context.not_modelled());
  NoteSetAside(snapshot, Kind::kCsiDriver, "", storage.provisioner, context.not_modelled());
  const CsiDriver* driver = snapshot.All<CsiDriver>().Find(storage.provisioner);
  if (driver != nullptr && driver->reports_capacity)
    context.not_modelled().push_back("the storage capacity of " + Quoted(driver->name));
  out.KeepTo(AboutClaim(claim, ", outside the topologies of StorageClass " + Quoted(storage.name)),
             context.NodesMatching({.affinity = storage.allowed_topologies}), context.present());
}

}  // namespace plimsoll::internal

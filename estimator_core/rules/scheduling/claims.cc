#include "estimator_core/rules/scheduling/claims.h"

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

}  // namespace

const StorageClass* StorageClassOf(RuleContext& context, const Claim& claim) {
  if (!claim.storage_class) {
    NoteIfHidden(context.snapshot(), Kind::kStorageClass, context.not_modelled());
    NoteSetAside(context.snapshot(), Kind::kStorageClass, "", "", context.not_modelled());
  }
  return context.snapshot().All<StorageClass>().Find(claim.storage_class.value_or(""));
}

NodeSet NodesReaching(const RuleContext& context, const PersistentVolume& volume) {
  NodeSet nodes = NodesMatchingAffinity(context.index(), {.affinity = volume.node_affinity});
  if (!volume.zones.empty()) nodes.KeepOnly(NodesInZones(context.index(), volume.zones));
  return nodes;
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

// Each replica gets a claim of its own from each claim template, and each claim needs a volume.

#include <algorithm>

#include "estimator_core/rules/missing.h"
#include "estimator_core/rules/scheduling/claims.h"
#include "estimator_core/rules/table.h"
#include "estimator_core/snapshot/volume_use.h"

namespace plimsoll::internal {
namespace {

void NoteLeftoverClaims(RuleContext& context, const AdmittedPod& pod) {
  for (const std::string& prefix : pod.spec.reusable_claim_prefixes) {
    const std::string home = pod.profile.name_space + "/";
    const std::set<std::string>& unused = UnusedClaims(context.snapshot());
    const auto first = unused.lower_bound(home + prefix);
    if (first == unused.end() || !first->starts_with(home + prefix)) continue;
    context.not_modelled().push_back("claims that new replicas would take over, such as " +
                                     Quoted(first->substr(home.size())));
    return;
  }
}

// How many of the pod's claim templates draw on the same existing volumes as `claim`.
int64_t RivalsIn(const RuleContext& context, const AdmittedPod& pod, const Claim& claim) {
  return std::ranges::count_if(pod.spec.own_claims, [&](const Claim& other) {
    return other.storage_class.value_or("") == claim.storage_class.value_or("") &&
           other.volume == claim.volume && NeedsExistingVolume(context.snapshot(), other);
  });
}

// Keeps the pod to the nodes that reach one of the volumes. If each volume is on one node, as local
// ones are, a node also takes no more pods than it has volumes. False if it still matters which
// claim gets which volume.
bool KeepToVolumes(RuleContext& context, const Claim& claim, bool waits_for_pod,
                   const std::vector<const PersistentVolume*>& volumes, Constraints& out) {
  NodeSet reached = context.index().None();
  Column local(context.index().slots);
  bool all_local = true;
  bool all_everywhere = true;
  for (const PersistentVolume* volume : volumes) {
    if (context.HasStopped()) return false;
    NodeSet nodes = NodesReaching(context, *volume);
    nodes.KeepOnly(context.present());
    reached.Add(nodes);
    all_local &= nodes.Count() <= 1;
    all_everywhere &= nodes.Count() == context.present().Count();
    if (all_local) nodes.ForEach([&](Slot slot) { ++local[slot]; });
  }
  if (all_everywhere) return true;
  const Reason shortage =
      AboutClaim(claim, ", which needs an available volume that the node reaches");
  out.KeepTo(shortage, reached, context.present());
  if (!all_local) return false;
  const std::string resource =
      absl::StrCat("available volumes ", claim.storage_class.value_or(""), " ", claim.volume);
  if (context.Provide(resource, [&] { return RuleContext::Supply{shortage, local}; }))
    ++out.uses[resource];
  return waits_for_pod;
}

// False if there is no such volume, or the snapshot cannot tell.
bool ShareOutVolumes(RuleContext& context, const AdmittedPod& pod, const Claim& claim,
                     const StorageClass* storage, Constraints& out) {
  NoteSetAside(context.snapshot(), Kind::kPersistentVolume, "", "", context.not_modelled());
  const auto volumes = VolumesOpenTo(context.snapshot(), pod, claim);
  if (!volumes || (volumes->empty() && pod.shape.replicas_with_claims == 0)) return false;

  DomainRule& cap = out.rules.emplace_back(
      DomainRule::Type::kAvoid,
      AboutClaim(claim, ", which needs a volume that exists and is available"), context.AsOne());
  int64_t rivals = 0;
  for (const AdmittedPod& other : context.new_pods()) {
    cap.counts_class.push_back(RivalsIn(context, other, claim) > 0);
    rivals += RivalsIn(context, other, claim);
  }
  cap.most_pods =
      std::ssize(*volumes) / RivalsIn(context, pod, claim) + pod.shape.replicas_with_claims;
  const bool any_reserved = std::ranges::any_of(*volumes, [](const PersistentVolume* each) {
    return !each->available->reserved_for.empty();
  });
  const bool waits_for_pod = storage != nullptr && storage->waits_for_pod;
  if (pod.shape.replicas_with_claims > 0 ||
      !KeepToVolumes(context, claim, waits_for_pod, *volumes, out) || rivals > 1 || any_reserved) {
    context.not_modelled().emplace_back(kWhichVolumes);
  }
  return true;
}

void KeepToClaimTemplate(RuleContext& context, const AdmittedPod& pod, const Claim& claim,
                         Constraints& out) {
  const Snapshot& snapshot = context.snapshot();
  const StorageClass* storage = StorageClassOf(context, claim);
  const std::string class_name = claim.storage_class.value_or("");
  if (!NeedsExistingVolume(snapshot, claim)) {
    KeepToProvisioning(context, claim, *storage, out);
    if (storage->waits_for_pod) return;
    context.not_modelled().push_back(absl::StrCat("where StorageClass ", Quoted(class_name),
                                                  " puts volumes, as it does not wait for pods"));
    return;
  }
  // A class that cannot be seen may well make volumes.
  const bool class_is_unknown =
      storage == nullptr && (snapshot.Hides(Kind::kStorageClass) ||
                             (!claim.storage_class && !snapshot.Lists(Kind::kStorageClass)));
  if (!class_is_unknown && ShareOutVolumes(context, pod, claim, storage, out)) return;
  if (storage == nullptr && !class_name.empty()) {
    out.Forbid(
        Missing(snapshot, Kind::kStorageClass, "volume", class_name, context.not_modelled()));
  } else if (class_is_unknown || !VolumesOpenTo(snapshot, pod, claim)) {
    context.not_modelled().emplace_back(kWhichVolumes);
  } else {
    out.Forbid(AboutClaim(claim, ", for which no volume is available and none will be made"));
  }
}

void KeepToClaimTemplates(RuleContext& context, const AdmittedPod& pod, Constraints& out) {
  for (const Claim& claim : pod.spec.own_claims) {
    if (!context.HasStopped()) KeepToClaimTemplate(context, pod, claim, out);
  }
  NoteLeftoverClaims(context, pod);
}

}  // namespace

SchedulingRule ClaimTemplateRule() { return {.constrain = KeepToClaimTemplates}; }

}  // namespace plimsoll::internal

// A pod can run only where the volumes of the claims that it names are, or can be made.

#include <algorithm>

#include "estimator_core/rules/missing.h"
#include "estimator_core/rules/scheduling/claims.h"
#include "estimator_core/rules/table.h"

namespace plimsoll::internal {
namespace {

void ForbidWithout(RuleContext& context, Kind kind, const std::string& name, Constraints& out) {
  out.Forbid(Missing(context.snapshot(), kind, "volume", name, context.not_modelled()));
}

void KeepToUnboundClaim(RuleContext& context, const Claim& claim, Constraints& out) {
  const StorageClass* storage = StorageClassOf(context, claim);
  if (storage == nullptr && !claim.storage_class.value_or("").empty())
    ForbidWithout(context, Kind::kStorageClass, *claim.storage_class, out);
  if (storage == nullptr && context.snapshot().Hides(Kind::kStorageClass)) return;
  if (storage == nullptr || !storage->waits_for_pod || !claim.volume.empty()) {
    out.Forbid(AboutClaim(claim, " is not bound yet"));
    return;
  }
  KeepToProvisioning(context, claim, *storage, out);
  if (!claim.selected_node.empty()) {
    out.KeepTo(AboutClaim(claim, ", whose volume is being made for one node"),
               context.NodeNamed(claim.selected_node), context.present());
  }
  if (claim.sharing == Sharing::kManyNodes) {
    context.not_modelled().push_back("which nodes will reach the volume of claim " +
                                     Quoted(claim.name));
  }
}

void KeepToClaim(RuleContext& context, const AdmittedPod& pod, const std::string& name,
                 Constraints& out) {
  const Snapshot& snapshot = context.snapshot();
  NoteSetAside(snapshot, Kind::kPersistentVolumeClaim, pod.profile.name_space, name,
               context.not_modelled());
  const Claim* claim = FindClaim(context, pod, name);
  const auto coming = std::ranges::find(pod.spec.new_claims, name, &Claim::name);
  const bool is_coming = coming != pod.spec.new_claims.end();
  if (claim == nullptr && (is_coming || context.claims_may_follow)) {
    context.not_modelled().push_back(
        absl::StrCat("the volume of claim ", Quoted(name), ", which does not exist yet"));
    const StorageClass* storage = is_coming ? StorageClassOf(context, *coming) : nullptr;
    if (storage != nullptr) KeepToProvisioning(context, *coming, *storage, out);
  } else if (claim == nullptr) {
    ForbidWithout(context, Kind::kPersistentVolumeClaim, name, out);
  } else if (claim->unusable) {
    out.Forbid(AboutClaim(*claim, " is being deleted, or has lost its volume"));
  } else if (!claim->bound) {
    KeepToUnboundClaim(context, *claim, out);
  } else if (const auto* volume = snapshot.All<PersistentVolume>().Find(claim->volume)) {
    out.KeepTo(AboutClaim(*claim, ", whose volume only some nodes can reach"),
               NodesReaching(context, *volume), context.present());
  } else {
    ForbidWithout(context, Kind::kPersistentVolume, claim->volume, out);
  }
}

void KeepToSharedClaims(RuleContext& context, const AdmittedPod& pod, Constraints& out) {
  for (const std::string& name : pod.spec.shared_claims) {
    if (!context.HasStopped()) KeepToClaim(context, pod, name, out);
  }
}

}  // namespace

SchedulingRule VolumeBindingRule() {
  return {.constrain = KeepToSharedClaims, .constrain_by_claim = KeepToClaim};
}

}  // namespace plimsoll::internal

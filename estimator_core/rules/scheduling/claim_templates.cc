// Each replica gets a claim of its own from each claim template, and each claim needs a volume.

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

void KeepToClaimTemplates(RuleContext& context, const AdmittedPod& pod, Constraints& out) {
  for (const Claim& claim : pod.spec.own_claims) {
    if (context.HasStopped()) return;
    const StorageClass* storage = StorageClassOf(context, claim);
    if (storage != nullptr) {
      KeepToProvisioning(context, claim, *storage, out);
      if (storage->waits_for_pod) continue;
      context.not_modelled().push_back(absl::StrCat("where StorageClass ", Quoted(storage->name),
                                                    " puts volumes, as it does not wait for pods"));
    } else if (claim.storage_class.value_or("").empty()) {
      context.not_modelled().emplace_back(kWhichVolumes);
    } else {
      out.Forbid(Missing(context.snapshot(), Kind::kStorageClass, "volume", *claim.storage_class,
                         context.not_modelled()));
    }
  }
  NoteLeftoverClaims(context, pod);
}

}  // namespace

SchedulingRule ClaimTemplateRule() { return {.constrain = KeepToClaimTemplates}; }

}  // namespace plimsoll::internal

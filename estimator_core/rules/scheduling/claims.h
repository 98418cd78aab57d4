// What the rules about volumes have in common.
#pragma once

#include <string>

#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"
#include "estimator_core/rules/context.h"

namespace plimsoll::internal {

inline constexpr const char* kWhichVolumes = "which existing volumes new claims would bind to";

inline Reason AboutClaim(const Claim& claim, absl::string_view what) {
  return {"volume", claim.name, absl::StrCat("claim ", Quoted(claim.name), what)};
}

// Null if the cluster has no claim of that name in the pod's namespace.
inline const Claim* FindClaim(const RuleContext& context, const AdmittedPod& pod,
                              const std::string& name) {
  return context.snapshot().All<Claim>().Find(pod.profile.name_space + "/" + name);
}

// Null if the claim names no class, or one that does not exist.
const StorageClass* StorageClassOf(RuleContext& context, const Claim& claim);
// The nodes on which a pod can mount the volume.
NodeSet NodesReaching(RuleContext& context, const PersistentVolume& volume);
// Visits each node that has a CSINode, and each template that is like such a node.
void ForEachCsiNode(const RuleContext& context,
                    absl::FunctionRef<void(Slot, const CsiNode&)> visit);
// Whether no volume will be made for the claim, so that it must bind to one that exists.
bool NeedsExistingVolume(const Snapshot& snapshot, const Claim& claim);
// The existing volumes that new claims from the pod's template could bind to, in order of name.
// Unset if the snapshot cannot tell.
std::optional<std::vector<const PersistentVolume*>> VolumesOpenTo(const Snapshot& snapshot,
                                                                  const AdmittedPod& pod,
                                                                  const Claim& claim_template);
// Keeps the pod to the nodes for which `storage` can make the claim's volume.
void KeepToProvisioning(RuleContext& context, const Claim& claim, const StorageClass& storage,
                        Constraints& out);

}  // namespace plimsoll::internal

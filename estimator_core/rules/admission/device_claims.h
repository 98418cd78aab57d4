// What a pod's device claims refer to, and what quotas are charged for them.
#pragma once

#include <algorithm>
#include <string>

#include "estimator_core/model/pod_shape.h"
#include "estimator_core/snapshot/snapshot.h"

namespace plimsoll::internal {

// What an answer lists as not modelled if it cannot see the cluster's devices.
inline constexpr const char* kUnseenDeviceClaims = "device claims (resourceClaims)";

// False if the source may not read one of the kinds, or is a file that has none of them.
bool SeesDevices(const Snapshot& snapshot);

// Whether the pod has claims of which nothing can be known.
inline bool HasUnseenClaims(const Snapshot& snapshot, const auto& spec) {
  return !spec.resource_claims.empty() &&
         (!SeesDevices(snapshot) ||
          std::ranges::count(spec.resource_claims, "", &PodResourceClaim::name) > 0);
}

// Why no plan may place the pod, or "".
inline std::string UnplannableIn(const Snapshot& snapshot, const auto& spec) {
  return spec.unplannable.empty() && HasUnseenClaims(snapshot, spec) ? kUnseenDeviceClaims
                                                                     : spec.unplannable;
}

// These are null if there is none such.
const ResourceClaimTemplate* FindClaimTemplate(const Snapshot& snapshot,
                                               const std::string& name_space,
                                               const PodTemplate& pod, const std::string& name);
const ResourceClaim* FindResourceClaim(const Snapshot& snapshot, const std::string& name_space,
                                       const PodTemplate& pod, const std::string& name);

// The class whose devices can stand in for the resource. Null if there is none.
const DeviceClass* ClassForExtendedResource(const Snapshot& snapshot, absl::string_view resource);

// How many devices stand in for the resource. Each container gets its own, init containers too.
int64_t DevicesOfContainers(const PodResources& pod, const std::string& resource);

// What the claims that are made for one pod add to quotas, by the quota's entry.
ResourceList DeviceCharges(const Snapshot& snapshot, const std::string& name_space,
                           const PodTemplate& pod);
// The same for the claim that kube-scheduler makes where devices stand in for extended resources.
// It is charged as if every node needed one, and the pod notes it if that may be too much.
ResourceList StandInCharges(const Snapshot& snapshot, const std::string& name_space,
                            PodTemplate& pod);
// False for an entry about volumes.
bool IsAboutDevices(absl::string_view entry);

}  // namespace plimsoll::internal

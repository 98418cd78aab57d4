// Limits on what one question may hold, far above real use. They bound the work between two looks
// at a call's deadline. A cluster's own pod or DaemonSet that passes one still takes its room, but
// no plan moves it or places it.
#pragma once

#include <cstddef>

#include "absl/status/status.h"
#include "kube/convert/field_error.h"

namespace plimsoll::kube {

inline constexpr size_t kMaxResourcesPerList = 64;
// Different ones, in all the lists of one pod.
inline constexpr size_t kMaxResourcesPerPod = 256;
// In one list of a cluster's own object. With more, the object is set aside.
inline constexpr size_t kMaxStoredResources = 4096;
inline constexpr size_t kMaxContainers = 256;
inline constexpr size_t kMaxAffinityRequirements = 10'000;
inline constexpr size_t kMaxTolerations = 1'000;
inline constexpr size_t kMaxVolumes = 1'000;
inline constexpr size_t kMaxDeviceClaims = 32;
inline constexpr size_t kMaxHostPorts = 1'000;
// Each for affinity, anti-affinity and spread.
inline constexpr size_t kMaxPodTerms = 64;
inline constexpr size_t kMaxWorkloads = 64;
inline constexpr size_t kMaxSelectors = 64;
inline constexpr size_t kMaxComponents = 1'000;
inline constexpr size_t kMaxAssumedComponents = 50'000;

inline constexpr size_t kMaxNodeGroups = 2'000;
inline constexpr size_t kMaxTaintKeys = 256;
inline constexpr size_t kMaxPlannedWorkloads = 1'000;
inline constexpr size_t kMaxPlannedPods = 1'000'000;
inline constexpr size_t kMaxPriorityPatterns = 2'000;
// Of all the ProvisioningRequests in one call.
inline constexpr size_t kMaxProvisionedPodSets = 4'000;

inline absl::Status CheckLimit(absl::string_view field, size_t count, size_t limit) {
  if (count <= limit) return absl::OkStatus();
  return FieldError(field, absl::StrCat("has ", count, " entries, and the limit is ", limit));
}

}  // namespace plimsoll::kube

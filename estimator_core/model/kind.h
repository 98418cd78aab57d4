#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "absl/strings/string_view.h"

namespace plimsoll {

// The kinds of object that make up a cluster's state.
enum class Kind : uint8_t {
  kNode,
  kPod,
  kResourceQuota,
  kDeployment,
  kReplicaSet,
  kStatefulSet,
  kJob,
  kCronJob,
  kNamespace,
  kLimitRange,
  kRuntimeClass,
  kPriorityClass,
  kPersistentVolumeClaim,
  kPersistentVolume,
  kStorageClass,
  kCsiDriver,
  kCsiNode,
  kReplicationController,
  kDaemonSet,
  kPodDisruptionBudget,
  kConfigMap,
  kVolumeAttachment,
  kDeviceClass,
  kResourceSlice,
  kResourceClaim,
  kResourceClaimTemplate,
};

inline constexpr auto kAllKinds = [] {
  std::array<Kind, static_cast<size_t>(Kind::kResourceClaimTemplate) + 1> kinds{};
  for (size_t i = 0; i < kinds.size(); ++i) kinds[i] = static_cast<Kind>(i);
  return kinds;
}();

// The kinds that only link pods to their owners, and have no part in what fits.
inline constexpr std::array kOwnerKinds = {Kind::kDeployment,  Kind::kReplicaSet,
                                           Kind::kStatefulSet, Kind::kJob,
                                           Kind::kCronJob,     Kind::kReplicationController};

bool IsOwnerKind(Kind kind);
bool IsOnlyForPlans(Kind kind);

struct KindNames {
  absl::string_view group;  // Empty for the core group.
  absl::string_view kind;
  absl::string_view plural;
};

const KindNames& NamesOf(Kind kind);
std::optional<Kind> FindKind(absl::string_view group, absl::string_view kind);

}  // namespace plimsoll

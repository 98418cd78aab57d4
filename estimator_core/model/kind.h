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
};

inline constexpr std::array kAllKinds = {
    Kind::kNode,       Kind::kPod,         Kind::kResourceQuota, Kind::kDeployment,
    Kind::kReplicaSet, Kind::kStatefulSet, Kind::kJob,
};

struct KindNames {
  absl::string_view group;  // Empty for the core group.
  absl::string_view kind;
  absl::string_view plural;
};

const KindNames& NamesOf(Kind kind);
std::optional<Kind> FindKind(absl::string_view group, absl::string_view kind);

}  // namespace plimsoll

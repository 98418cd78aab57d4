// Distributions such as OpenShift serve Cluster API under another API group.
#pragma once

#include <cstdlib>
#include <string>

#include "absl/strings/str_cat.h"

namespace plimsoll::autoscaler {

inline std::string CapiGroup() {
  const char* group = std::getenv("CAPI_GROUP");
  return group != nullptr && *group != '\0' ? group : "cluster.x-k8s.io";
}

// Of one of its labels or annotations.
inline std::string CapiKey(absl::string_view name) { return absl::StrCat(CapiGroup(), "/", name); }

// The value that tells our `delete-machine` annotation from one that someone else set.
inline constexpr const char* kOurMark = "plimsoll-autoscaler";

}  // namespace plimsoll::autoscaler

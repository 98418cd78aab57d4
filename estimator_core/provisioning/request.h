#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "estimator_core/estimate/fit/fit.h"

namespace plimsoll::internal {

// Asks for room for some pods, for all of them or for none.
struct ProvisioningRequest {
  enum class State : uint8_t {
    kWaiting,
    // It has waited so long that later requests must leave it the nodes that it needs.
    kOverdue,
    // It holds room for those of its pods that are not bound yet.
    kGranted
  };

  std::string name_space;
  std::string name;
  // At least one, all in its namespace.
  std::vector<FitWorkload> pod_sets;
  State state = State::kWaiting;
};

// As a pod of that namespace and StoredSpec::provisioning_request refers to one.
inline std::string RequestKey(absl::string_view name_space, absl::string_view name) {
  return absl::StrCat(name_space, "/", name);
}

}  // namespace plimsoll::internal

// Which requests for room can be granted, so that no room is promised twice.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "estimator_core/provisioning/held_room.h"

namespace plimsoll::internal {

struct ProvisionAnswer {
  struct Verdict {
    // Unset if all the pods that are not bound yet have room.
    std::optional<Reason> limited_by;
    // With that: how many of those have.
    int64_t room_for = 0;
    // By pod set: its pods that are not bound yet.
    std::vector<int64_t> unbound;
    // Some pod that consumes it exists.
    bool has_consumers = false;
    // See SetPlacer::Placed.
    bool is_tight = false;
    // The topology labels of its gangs on which all its nodes agree.
    Labels domain;
    std::vector<std::string> not_modelled;
  };

  // In the order of the requests.
  std::vector<Verdict> verdicts;
  // By the requests that were granted before.
  HeldRoom held;
  std::vector<std::string> not_modelled;
};

// The pods that wait for a node get their room first, then the granted requests, and then the
// others in their order. None preempts. The only error is DEADLINE_EXCEEDED.
absl::StatusOr<ProvisionAnswer> Provision(const Snapshot& snapshot,
                                          absl::Span<const ProvisioningRequest> requests,
                                          ShouldStop should_stop);

}  // namespace plimsoll::internal

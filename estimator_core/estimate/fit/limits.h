// Why no more fit.
#pragma once

#include <vector>

#include "estimator_core/base/should_stop.h"
#include "estimator_core/trial/trial.h"

namespace plimsoll::internal {

// The limits of the nodes that end `filling`, none of which it would help to lift alone. `room` is
// the room before any new pod. Requires: the filling ended before its caller's limit.
std::vector<Reason> LimitsOnNodes(const Filling& filling, absl::Span<const Candidates> classes,
                                  const Room& room, ShouldStop should_stop);

// The first limit, with a message that names the others too. Requires: at least one.
Reason Joined(const std::vector<Reason>& limits);

}  // namespace plimsoll::internal

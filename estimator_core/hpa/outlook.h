// What each autoscaler will ask for, and whether its maximum fits.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "estimator_core/estimate/fit/together.h"
#include "estimator_core/hpa/decision.h"

namespace plimsoll::hpa {

struct Inputs {
  // All of their namespaces', since two that share pods stop each other.
  std::vector<Autoscaler> autoscalers;
  // By namespace. At least those that the autoscalers which are asked about select.
  std::map<std::string, std::vector<ScaledPod>> pods;
};

struct Headroom {
  // Its pods that hold room on a node, and are not on their way out.
  int32_t placed = 0;
  FitAnswer more;
  // Never above the autoscaler's maximum.
  int32_t reachable = 0;
};

struct Outlook {
  const Autoscaler* autoscaler = nullptr;
  Decision decision;
  // Unset if it cannot be known.
  std::optional<Headroom> headroom;
  std::vector<std::string> warnings;
};

struct Outlooks {
  std::vector<Outlook> each;
  // For the replicas that all of those with a headroom lack to their maximums.
  TogetherAnswer together;
};

// For the autoscalers called `name`, or all if that is empty. The result refers to `inputs`. The
// only error is DEADLINE_EXCEEDED, after `should_stop`.
absl::StatusOr<Outlooks> LookAhead(const Snapshot& snapshot, const Inputs& inputs,
                                   const std::string& name, const Settings& settings,
                                   ShouldStop should_stop);

}  // namespace plimsoll::hpa

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "estimator_core/hpa/proposal.h"

namespace plimsoll::hpa {

struct Decision {
  int32_t current = 0;
  // The next step. Equal to `current` where the controller would not act.
  int32_t desired = 0;
  // The same without the limit on one step.
  int32_t recommended = 0;
  // As on the autoscaler's conditions, such as "ValidMetricFound" or "FailedGetResourceMetric".
  std::string reason;
  // For so long, earlier recommendations may hold the step back.
  absl::Duration stabilization;
  std::vector<Proposal> proposals;
  // From the proposals to `desired`, in plain words.
  std::vector<std::string> steps;
};

// What the controller would do now if it had no history. `pods` are those that the target's
// selector matches. `rival` is another autoscaler that selects any of them, or empty.
Decision Decide(const Autoscaler& autoscaler, Pods pods, const std::string& rival,
                const Settings& settings);

}  // namespace plimsoll::hpa

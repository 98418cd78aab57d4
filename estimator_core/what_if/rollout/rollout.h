// Whether a release would roll out.
#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "estimator_core/simulation/victims.h"
#include "estimator_core/what_if/rollout/update.h"
#include "estimator_core/what_if/suggestions.h"

namespace plimsoll::internal {

struct RolloutAnswer {
  struct Workload {
    Update::Change change = Update::Change::kUnchanged;
    int64_t replicas = 0;
    // The most pods at one time, and those that serve in the end. Old and new ones count alike.
    int64_t peak = 0;
    int64_t serving = 0;
    // A step brings one new pod into service.
    int64_t steps = 0;
    int64_t steps_done = 0;
    // Set if it sticks.
    std::optional<Reason> obstacle;
    std::vector<Suggestion> suggestions;
  };

  // No workload sticks, and no victim's replacement is left waiting.
  bool completes = false;
  bool exact = false;
  // In the order of the release's.
  std::vector<Workload> workloads;
  Victims victims;
  ReleaseNotes notes;
};

// It looks for suggestions until `should_stop_suggesting`, which must hold once `should_stop` does.
// The only error is DEADLINE_EXCEEDED, if `should_stop` comes before the verdict.
absl::StatusOr<RolloutAnswer> Rollout(const Snapshot& snapshot, Release release,
                                      ShouldStop should_stop, ShouldStop should_stop_suggesting);

}  // namespace plimsoll::internal

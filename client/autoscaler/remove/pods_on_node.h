#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "kube/api/json_client.h"
#include "kube/api/names.h"

namespace plimsoll::autoscaler {

// Cluster Autoscaler's flags about how a node is removed, with its defaults.
struct DrainOptions {
  bool cordons = true;
  absl::Duration delay_after_taint = absl::Seconds(5);
  absl::Duration max_eviction_time = absl::Minutes(2);
  int max_grace_seconds = 600;
  absl::Duration max_deletion_delay = absl::Minutes(2);
  bool evicts_daemons_of_empty_nodes = false;
  bool evicts_daemons_of_occupied_nodes = true;
};

struct RunningPod {
  kube::ObjectReference reference;
  // A daemon ends with its node, and nobody waits for it.
  bool is_daemon = false;
  // By a daemon's annotation.
  std::optional<bool> wants_eviction;
  bool is_terminating = false;
  int32_t priority = 0;
  int64_t grace_seconds = 0;

  std::string Name() const { return reference.name_space + "/" + reference.name; }
};

// From storage. Without mirror pods, finished ones, and those that should have ended 30 s ago.
absl::StatusOr<std::vector<RunningPod>> PodsOn(kube::JsonApi& api, const std::string& node,
                                               absl::Time now);

// Through the Eviction API. RESOURCE_EXHAUSTED if a budget forbids it, and OK if the pod is gone.
absl::Status Evict(kube::JsonApi& api, const RunningPod& pod, const DrainOptions& options);

}  // namespace plimsoll::autoscaler

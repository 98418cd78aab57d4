#pragma once

#include <set>
#include <string>

#include "client/autoscaler/decide/shrink.h"
#include "client/autoscaler/remove/pods_on_node.h"
#include "client/autoscaler/report/reporter.h"

namespace plimsoll::autoscaler {

// Empties one tainted node, a step at a time.
class Drain {
 public:
  struct Setting {
    kube::JsonApi& api;
    const DrainOptions& options;
    Reporter& reporter;
    // How soon a refused eviction is tried again.
    absl::Duration retry_interval;
  };

  // `pods` are those that the plan knew of. Any other that turns up ends the drain.
  Drain(const Setting& setting, const std::vector<RunningPod>& pods, absl::Time now);

  // True once the node may be deleted. After an error it must not be.
  absl::StatusOr<bool> Step(const Departure& departure, absl::Time now);

 private:
  // Returns the first refusal.
  absl::Status EvictAll(const std::vector<RunningPod>& pods, absl::Time now);
  absl::StatusOr<bool> EvictAndWait(const std::vector<RunningPod>& pods, absl::Time now);
  void EvictDaemons(const std::vector<RunningPod>& pods, bool node_was_empty);
  bool IsDeletionDelayed(const NodeView& node);

  Setting setting_;
  std::set<std::string> known_uids_;
  absl::Time started_at_;
  absl::Time next_try_at_;
  absl::Time last_eviction_at_;
  std::optional<absl::Time> emptied_at_;
};

}  // namespace plimsoll::autoscaler

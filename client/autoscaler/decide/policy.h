#pragma once

#include "absl/time/time.h"
#include "estimator_core/scaling/node_taints.h"

namespace plimsoll::autoscaler {

// Cluster Autoscaler's flags about when to act, with its defaults.
struct Policy {
  absl::Duration max_node_provision_time = absl::Minutes(15);
  absl::Duration max_node_startup_time = absl::Minutes(15);
  absl::Duration initial_backoff = absl::Minutes(5);
  absl::Duration max_backoff = absl::Minutes(30);
  absl::Duration backoff_reset = absl::Hours(3);
  double max_unready_percentage = 45;
  int ok_unready_count = 3;
  bool scale_up_from_zero = true;
  internal::TaintKeys taints;

  bool scale_down_enabled = true;
  absl::Duration unneeded_time = absl::Minutes(10);
  absl::Duration unready_time = absl::Minutes(20);
  absl::Duration delay_after_add = absl::Minutes(10);
  absl::Duration delay_after_delete;
  absl::Duration delay_after_failure = absl::Minutes(3);
  bool delays_are_local = false;
  absl::Duration unremovable_recheck = absl::Minutes(5);
  int max_removals = 10;
  int max_drains = 1;
  int max_soft_taints = 10;

  // Not a flag of Cluster Autoscaler's.
  bool consolidates = false;
};

}  // namespace plimsoll::autoscaler

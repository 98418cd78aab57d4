// Which pods keep their node from being drained, as in Cluster Autoscaler.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/container/flat_hash_set.h"
#include "absl/time/time.h"
#include "estimator_core/model/reason.h"
#include "estimator_core/snapshot/snapshot.h"

namespace plimsoll::scaling {

struct DrainRules {
  bool skip_nodes_with_system_pods = true;
  bool skip_nodes_with_local_storage = true;
  bool skip_nodes_with_custom_controller_pods = true;
  int32_t min_replica_count = 0;
  // Pods of a lower priority need no other node, and take no room.
  int32_t expendable_below = -10;
  absl::Time now;
};

// A pod that is expendable, or should have ended long ago, plays no part at all.
bool IsDisregarded(const StoredPod& pod, const DrainRules& rules);

class Budgets;

class DrainChecker {
 public:
  // All must outlive the checker.
  DrainChecker(const Snapshot& snapshot, const DrainRules& rules, Budgets& budgets)
      : snapshot_(snapshot), rules_(rules), budgets_(budgets) {}

  // What its budget allows apart.
  std::optional<Reason> WhyPodBlocks(const StoredPod& pod);

 private:
  std::optional<Reason> Check(const StoredPod& pod);

  const Snapshot& snapshot_;
  const DrainRules& rules_;
  Budgets& budgets_;
  // With its namespace. Outside kube-system, the spec alone decides.
  absl::flat_hash_set<std::pair<const StoredSpec*, absl::string_view>> harmless_;
};

// "NAMESPACE/NAME".
std::string NameOf(const StoredPod& pod);

}  // namespace plimsoll::scaling

// What a release asks of one workload's controller, worked out before any pod moves.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "estimator_core/base/should_stop.h"
#include "estimator_core/simulation/owners.h"
#include "estimator_core/trial/pod_list.h"
#include "estimator_core/what_if/rollout/release.h"

namespace plimsoll::internal {

struct Update {
  enum class Change : uint8_t { kNew, kUpdated, kScaled, kUnchanged };

  const ReleasedWorkload* release = nullptr;
  // Its number in Owners.
  size_t workload = 0;
  Change change = Change::kNew;
  // Set if the API server refuses the object, or its new ReplicaSet. None of its pods then changes.
  std::optional<Reason> refusal;
  // The pods that it is to have, and those that it was to have before.
  int64_t replicas = 0;
  int64_t replicas_before = 0;
  // Of a rolling update.
  int64_t surge = 0;
  int64_t unavailable = 0;
  // Its pods that are bound or unschedulable, and not terminating.
  std::vector<const StoredPod*> pods;
  // How many of those serve.
  int64_t serving = 0;

  // Its new pods as admitted, and their replica group. A StatefulSet's have groups by ordinal where
  // their claims exist.
  AdmittedPod pod;
  size_t group = 0;
  absl::flat_hash_map<int64_t, size_t> group_by_ordinal;
  // For a DaemonSet: those that are to have a pod, in order.
  std::vector<Slot> nodes;

  bool MovesPods() const { return change != Change::kUnchanged && !refusal; }
  size_t GroupFor(int64_t ordinal) const {
    const auto own = group_by_ordinal.find(ordinal);
    return own != group_by_ordinal.end() ? own->second : group;
  }
  // Whether the pod has the release's template.
  bool IsUpToDate(const StoredPod& stored) const;
};

struct ReleaseNotes {
  std::set<std::string> not_modelled;
  std::set<std::string> warnings;
};

// One for each workload, with its new pods added to `list`. `cluster` has the rest of the release
// applied, and `before` has not.
std::vector<Update> PlanUpdates(const Snapshot& before, const Snapshot& cluster,
                                absl::Span<const ReleasedWorkload> workloads, Owners& owners,
                                PodList& list, ReleaseNotes& notes, ShouldStop should_stop);

}  // namespace plimsoll::internal

#pragma once

#include <cstdint>
#include <optional>

#include "estimator_core/trial/trial.h"

namespace plimsoll::internal {

// Running totals over the replicas of one workload.
struct Tally {
  // Pending or bound: now, and the most at any time.
  int64_t pods = 0;
  int64_t peak = 0;
  int64_t ready = 0;
  int64_t ready_and_updated = 0;
};

using ReplicaId = uint32_t;

// A controller's wish for one pod. It outlives a pod that is lost, and then stands for the
// replacement. A pod that is bound during a simulation is taken to become ready at once.
struct Replica {
  enum class State : uint8_t {
    // It has no pod yet.
    kWanted,
    kPending,
    kBound,
    // It has no pod, and will get none.
    kGone,
  };
  static constexpr int32_t kNoOrdinal = -1;

  size_t group = 0;
  // Its number in Owners.
  size_t workload = 0;
  // The snapshot's pod that it started as, if any.
  const StoredPod* original = nullptr;
  // Null unless a controller follows it.
  Tally* tally = nullptr;
  // Why it is gone, if that was not its controller's wish.
  const Reason* fate = nullptr;
  // For a DaemonSet's.
  std::optional<Slot> only_node;
  // For a StatefulSet's.
  int32_t ordinal = kNoOrdinal;

  State state = State::kWanted;
  bool is_ready = false;
  // Its original was bound and ready.
  bool served = false;
  // It has the template of a release.
  bool is_updated = false;
  bool was_preempted = false;
  bool is_queued = false;
  // While it is bound.
  Slot slot = 0;
  PodId pod = 0;

  bool has_pod() const { return state == State::kPending || state == State::kBound; }
  bool waits() const { return state == State::kWanted || state == State::kPending; }
};

}  // namespace plimsoll::internal

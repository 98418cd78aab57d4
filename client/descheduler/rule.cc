#include "client/descheduler/rule.h"

#include <algorithm>

namespace plimsoll::descheduler {
namespace {

// A cluster that dropped ready pods and kept the stuck ones, as a StatefulSet may, has not caught
// up: another cut would only cost more ready pods.
bool HasCaughtUp(const Share& now, const Share& before) {
  const bool has_acted = now.pods && (now.pods < before.pods || now.generation > before.generation);
  return has_acted && now.ready >= before.ready;
}

// Replicas that no cluster has, and that no cut of ours explains.
int64_t Unassigned(const Binding& binding, const Cuts& cuts) {
  int64_t left = binding.replicas;
  for (const Share& share : binding.shares) {
    const auto cut = cuts.find(share.cluster);
    left -= cut == cuts.end() ? share.assigned : std::max(share.assigned, cut->second.from);
  }
  return left;
}

// Stuck pods that the cluster will drop, or should have dropped, with no further cut.
int32_t AlreadyTaken(const Binding& binding, const Share& share, const StuckPods& stuck,
                     const Cuts& cuts) {
  int64_t taken = share.pods.value_or(0) - share.assigned;
  if (const auto cut = cuts.find(share.cluster); cut == cuts.end()) {
    // With no count of pods, this is the only trace of an earlier leader's cut.
    if (!share.pods) taken = Unassigned(binding, cuts);
  } else if (!HasCaughtUp(share, cut->second.before)) {
    taken =
        std::max<int64_t>(taken, std::min(stuck.counted_before, cut->second.from - share.assigned));
  }
  return static_cast<int32_t>(std::clamp<int64_t>(taken, 0, stuck.count));
}

}  // namespace

int32_t ReplicasToTake(const Binding& binding, const Share& share, const StuckPods& stuck,
                       const Cuts& cuts) {
  if (!share.IsShort() || stuck.count <= 0 || stuck.count > share.assigned) return 0;
  return std::min(stuck.count - AlreadyTaken(binding, share, stuck, cuts),
                  share.assigned - share.ready.value_or(0));
}

void RememberCut(const Binding& binding, const Share& share, const StuckPods& stuck, Cuts& cuts) {
  const int64_t from = int64_t{share.assigned} + AlreadyTaken(binding, share, stuck, cuts);
  cuts[share.cluster] = {static_cast<int32_t>(std::min<int64_t>(from, INT32_MAX)), share,
                         stuck.counted_at};
}

}  // namespace plimsoll::descheduler

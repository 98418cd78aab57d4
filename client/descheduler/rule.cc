#include "client/descheduler/rule.h"

#include <algorithm>

#include "estimator_core/resources/saturating.h"

namespace plimsoll::descheduler {
namespace {

// The last cut, unless someone else has lowered the share since.
const Cut* OwnCut(const Share& share, const Cuts& cuts) {
  const auto cut = cuts.find(share.cluster);
  return cut != cuts.end() && share.assigned >= cut->second.to ? &cut->second : nullptr;
}

// Replicas that no cluster has, and that no cut of ours explains.
int64_t Unassigned(const Binding& binding, const Cuts& cuts) {
  int64_t left = binding.replicas;
  for (const Share& share : binding.shares) {
    const Cut* cut = OwnCut(share, cuts);
    left -= cut != nullptr ? std::max(share.assigned, cut->from) : share.assigned;
  }
  return left;
}

// Whether its pods beyond the assigned number are just those that it has yet to drop.
bool ShowsItsLag(const Share& share) { return share.pods >= share.assigned && !share.is_rolling; }

// What the binding itself shows of cuts that the cluster has yet to apply, whoever made them.
int64_t ShownByBinding(const Binding& binding, const Share& share, const Cuts& cuts) {
  const int64_t excess = share.pods.value_or(0) - share.assigned;
  if (ShowsItsLag(share)) return excess;
  if (OwnCut(share, cuts) != nullptr) return 0;
  return excess < 0 ? Unassigned(binding, cuts) : std::min(excess, Unassigned(binding, cuts));
}

bool HasActed(const Share& now, const Share& before) {
  return (now.pods && now.pods < before.pods) || now.generation > before.generation;
}

// The pods behind our last cut stay spoken for until the estimator shows as many gone. It never
// does if it is stale, or if the cluster dropped other pods instead. Pods may also go by being
// scheduled, so that counts only once the cluster has acted, or where its status shows how far
// behind it is.
int64_t LeftOfOwnCut(const Share& share, const StuckPods& stuck, const Cuts& cuts) {
  const auto found = cuts.find(share.cluster);
  if (found == cuts.end()) return 0;
  const Cut& cut = found->second;
  const bool has_acted = HasActed(share, cut.before);
  // An ordered StatefulSet makes no pods beyond its first stuck one, so it may have none to drop.
  if (has_acted && cut.before.pods && cut.before.pods <= share.assigned) return 0;
  int64_t left = cut.from - share.assigned;
  if (has_acted || ShowsItsLag(share))
    left -= std::max({0, cut.stuck.count - stuck.counted_before, cut.stuck.total - stuck.total});
  return std::clamp<int64_t>(left, 0, stuck.counted_before);
}

}  // namespace

int32_t ReplicasToTake(const Binding& binding, const Share& share, const StuckPods& stuck,
                       const Cuts& cuts) {
  if (!share.IsShort() || stuck.count <= 0 || stuck.count > share.assigned) return 0;
  const int64_t spoken_for =
      std::max(ShownByBinding(binding, share, cuts), LeftOfOwnCut(share, stuck, cuts));
  return std::min(ClampToCount(stuck.count - spoken_for), share.assigned - share.ready.value_or(0));
}

void RememberCut(const Binding& binding, const Share& share, const StuckPods& stuck,
                 int32_t replicas, Cuts& cuts) {
  // A lag that the status shows needs no remembering, and the estimator may be past it already.
  const int64_t earlier = std::max(ShowsItsLag(share) ? 0 : ShownByBinding(binding, share, cuts),
                                   LeftOfOwnCut(share, stuck, cuts));
  cuts[share.cluster] = {ClampToCount(share.assigned + earlier), share.assigned - replicas, share,
                         stuck};
}

}  // namespace plimsoll::descheduler

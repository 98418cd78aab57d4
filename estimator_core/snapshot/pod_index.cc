#include "estimator_core/snapshot/pod_index.h"

#include <algorithm>

namespace plimsoll {

void PodGroups::Count(Epoch now, const std::shared_ptr<const PodProfile>& profile, Slot slot,
                      int change) {
  PodGroup& group = groups_.Edit(now, profile.get()).Edit(now);
  if (!group.profile) {
    group.profile = profile;
    ++size_;
  }
  auto count = std::ranges::lower_bound(group.counts, std::pair(slot, 0));
  if (count == group.counts.end() || count->first != slot)
    count = group.counts.emplace(count, slot, 0);
  count->second += change;
  if (count->second == 0) group.counts.erase(count);
  if (group.counts.empty()) {
    groups_.Erase(now, profile.get());
    --size_;
  }
}

void PodIndex::Count(Epoch now, const std::shared_ptr<const PodProfile>& profile, Slot slot,
                     int change) {
  PodGroups& in_namespace = by_namespace.Edit(now, profile->name_space);
  in_namespace.Count(now, profile, slot, change);
  if (in_namespace.empty()) by_namespace.Erase(now, profile->name_space);
  if (!profile->anti_affinity.empty()) with_anti_affinity.Count(now, profile, slot, change);
  if (!profile->host_ports.empty()) with_host_ports.Count(now, profile, slot, change);
  if (!profile->claims.empty()) with_claims.Count(now, profile, slot, change);
}

}  // namespace plimsoll

#include "estimator_core/snapshot/pod_index.h"

#include <algorithm>

namespace plimsoll {

void PodGroups::Count(Epoch now, const std::shared_ptr<const PodProfile>& profile, Slot slot,
                      int change) {
  Entry& entry = groups_.Edit(now, profile.get());
  PodGroup& group = entry.group.Edit(now);
  if (!group.profile) {
    group.profile = profile;
    entry.label_bits = profile->labels.Bits();
  }
  auto* count = std::ranges::lower_bound(group.counts, std::pair(slot, 0));
  if (count == group.counts.end() || count->first != slot)
    count = group.counts.emplace(count, slot, 0);
  count->second += change;
  if (count->second == 0) group.counts.erase(count);
  if (group.counts.empty()) groups_.Erase(now, profile.get());
}

void PodIndex::CountIdentity(Epoch now, const std::shared_ptr<const PodProfile>& identity,
                             Slot slot, int change) {
  PodGroups& in_namespace = by_namespace.Edit(now, identity->name_space);
  in_namespace.Count(now, identity, slot, change);
  if (in_namespace.empty()) by_namespace.Erase(now, identity->name_space);
  if (!identity->claims.empty() || !identity->disks.empty())
    with_claims.Count(now, identity, slot, change);
}

void PodIndex::CountDemands(Epoch now, const std::shared_ptr<const PodProfile>& demands, Slot slot,
                            int change) {
  if (!demands->anti_affinity.empty()) {
    with_anti_affinity.Count(now, demands, slot, change);
    const std::string reach = internal::ReachOfAntiAffinity(*demands);
    PodGroups& groups = anti_affinity_by_namespace.Edit(now, reach);
    groups.Count(now, demands, slot, change);
    if (groups.empty()) anti_affinity_by_namespace.Erase(now, reach);
  }
  if (!demands->host_ports.empty()) with_host_ports.Count(now, demands, slot, change);
}

std::string internal::ReachOfAntiAffinity(const PodProfile& pod) {
  const auto looks_abroad = [](const PodAffinityTerm& term) {
    return term.namespace_selector || !term.namespaces.empty();
  };
  return std::ranges::any_of(pod.anti_affinity, looks_abroad) ? "" : pod.name_space;
}

}  // namespace plimsoll

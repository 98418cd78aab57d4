#include "estimator_core/estimate/fit/preemption.h"

#include <algorithm>

#include "estimator_core/resources/saturating.h"

namespace plimsoll::internal {
namespace {

bool Conflicts(RuleContext& context, const PodProfile& pod, const StoredPod& other) {
  const auto keeps_off = [&](const std::vector<PodAffinityTerm>& terms, const PodProfile& writer,
                             const PodProfile& about) {
    return std::ranges::any_of(terms, [&](const PodAffinityTerm& term) {
      return context.Matches(term, writer.name_space, about);
    });
  };
  const bool shares_port = std::ranges::any_of(other.spec->host_ports, [&](const PortUse& used) {
    return std::ranges::count(pod.host_ports, used.port, &PortUse::port) > 0;
  });
  return shares_port || keeps_off(pod.anti_affinity, pod, *other.identity) ||
         keeps_off(other.spec->anti_affinity, *other.identity, pod);
}

// An attach limit is taken to stay as it is.
int64_t FitsWithout(const std::vector<const StoredPod*>& victims, const Amounts& footprint,
                    const Room& room, Slot slot) {
  int64_t fits = kMaxCount;
  for (const auto& [resource, amount] : footprint) {
    if (room.Free(resource).empty()) return 0;
    absl::int128 free = room.Free(resource)[slot];
    for (const StoredPod* victim : victims) free += AmountOf(victim->spec->footprint, resource);
    if (const auto allocatable = room.Allocatable(resource); !allocatable.empty())
      free = std::min(free, absl::int128(allocatable[slot]));
    fits = std::min(fits, ClampToAmount(free) / amount);
  }
  return fits;
}

}  // namespace

bool MayGainByPreemption(RuleContext& context, const AdmittedPod& pod, const PodClass& pods,
                         const NodeSet& reachable, const Room& room, bool one_a_node) {
  if (!pod.spec.preempts || !pod.spec.node_name.empty() ||
      !context.snapshot().bound.AnyBelow(pod.priority)) {
    return false;
  }
  std::vector<int32_t> fits;
  room.Count(pods, &fits);
  bool gains = false;
  std::vector<const StoredPod*> victims;
  reachable.ForEach([&](Slot slot) {
    if (gains || (one_a_node && fits[slot] > 0) || context.HasStopped()) return;
    victims.clear();
    for (const StoredPod& other : context.snapshot().PodsOn(slot)) {
      if (other.spec->priority < pod.priority) victims.push_back(&other);
    }
    const auto conflicts = [&](const StoredPod* other) {
      return Conflicts(context, pod.profile, *other);
    };
    gains = !victims.empty() &&
            (pods.eligible.Contains(slot) || std::ranges::any_of(victims, conflicts)) &&
            FitsWithout(victims, pods.footprint, room, slot) > fits[slot];
  });
  return gains;
}

}  // namespace plimsoll::internal

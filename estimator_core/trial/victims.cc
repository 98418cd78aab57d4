// Which pods preemption would delete from one node.

#include "estimator_core/trial/trial.h"

namespace plimsoll::internal {
namespace {

// For one need of a new pod: what would be left beside it.
struct Spare {
  size_t column;
  absl::int128 amount;
};

void AddToSpare(const Trial::Needs& held, int sign, absl::Span<Spare> spare) {
  for (const Trial::Need& need : held) {
    for (Spare& each : spare) each.amount += each.column == need.column ? sign * need.amount : 0;
  }
}

void CountInEach(std::vector<DomainRule>& rules, size_t pod, Slot slot, int change) {
  for (DomainRule& rule : rules) {
    if (rule.counts_class[pod]) rule.Count(slot, change);
  }
}

}  // namespace

// It works on its own sums and on the class's own rules, which is many times faster than evicting
// each candidate and rolling that back.
bool Trial::FindVictims(ClassId id, Slot slot, absl::Span<const PodId> candidates,
                        std::vector<PodId>& victims) {
  victims.clear();
  const Class& pods = classes_[id];
  std::vector<DomainRule>& rules = RulesOf(id);
  if (candidates.empty() || !pods.eligible.Contains(added_.OriginOf(slot)) || IsClosed(slot) ||
      (pods.has_shared_uses && ShortSharedUse(pods, slot) != nullptr) ||
      (pods.devices && !devices_->Fits(*pods.devices, slot))) {
    return false;
  }
  const DomainRule* obstacle = RuleAgainst(rules, slot);
  if (obstacle != nullptr && !obstacle->eviction_lifts && HasResources(pods, slot)) return false;

  absl::InlinedVector<Spare, 4> spare;
  // kube-scheduler counts a victim's volume for as long as it has a VolumeAttachment.
  const bool volumes_linger = !snapshot_->All<VolumeAttachment>().empty();
  for (const Need& need : pods.needs) {
    const bool is_fixed =
        (volumes_linger && room_.Allocatable(column_names_[need.column]).empty()) ||
        (pods.devices && need.column == device_columns_[*pods.devices]);
    const absl::int128* debt = DebtIn(need.column, slot);
    spare.push_back(
        {is_fixed ? SIZE_MAX : need.column,
         absl::int128(Free(need.column, slot)) - need.amount - (debt != nullptr ? *debt : 0)});
  }
  const auto take_off = [&](PodId pod, int sign) {
    const TrackedPod& bound = tracked_[pod];
    AddToSpare(*bound.held, sign, absl::MakeSpan(spare));
    CountInEach(rules, bound.pod, slot, -sign);
  };
  const auto fits = [&] {
    return std::ranges::all_of(spare, [](const Spare& each) { return each.amount >= 0; }) &&
           RuleAgainst(rules, slot) == nullptr;
  };

  for (const PodId pod : candidates) take_off(pod, 1);
  const bool fits_alone = fits();
  for (const PodId pod : candidates) {
    take_off(pod, -1);
    if (!fits_alone || fits()) continue;
    take_off(pod, 1);
    victims.push_back(pod);
  }
  for (const PodId pod : victims) take_off(pod, -1);
  return !victims.empty();
}

}  // namespace plimsoll::internal

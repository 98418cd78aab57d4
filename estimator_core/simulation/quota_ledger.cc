#include "estimator_core/simulation/quota_ledger.h"

#include <algorithm>

#include "absl/strings/match.h"

namespace plimsoll::internal {

QuotaLedger::Charges QuotaLedger::ChargesFor(const std::string& name_space, const PodShape& pod) {
  Charges charges;
  const auto quotas = snapshot_.All<ResourceQuota>().Under(name_space);
  for (const QuotaRoom& room : QuotaRooms(snapshot_, {name_space, {{pod}}}, {})) {
    const auto [number, is_new] =
        numbers_.try_emplace({name_space, room.quota, room.entry}, entries_.size());
    if (is_new) {
      const Quantity used =
          (*std::ranges::find(quotas, room.quota, &ResourceQuota::name))->used.Get(room.entry);
      entries_.push_back({{room.quota, room.entry, room.hard}, used, used});
    }
    if (room.per_set.positive()) charges.amounts.emplace_back(number->second, room.per_set);
    if (!room.refusal.empty() && !charges.refusal) charges.refusal = ReasonFor(room);
  }
  return charges;
}

bool QuotaLedger::Admits(const Charges& charges) const {
  return !charges.refusal && std::ranges::all_of(charges.amounts, [&](const auto& each) {
    return each.second <= Left(each.first);
  });
}

int64_t QuotaLedger::RoomFor(const Charges& charges) const {
  absl::int128 most = charges.refusal ? 0 : INT32_MAX;
  for (const auto& [entry, amount] : charges.amounts)
    most = std::min(most, std::max(Left(entry), Quantity()).millis() / amount.millis());
  return static_cast<int64_t>(most);
}

Reason QuotaLedger::WhyNot(const Charges& charges) const {
  if (charges.refusal) return *charges.refusal;
  const size_t entry = std::ranges::find_if(charges.amounts, [&](const auto& each) {
                         return each.second > Left(each.first);
                       })->first;
  QuotaRoom room = entries_[entry].room;
  room.left = std::max(Left(entry), Quantity());
  return ReasonFor(room);
}

void QuotaLedger::Charge(const Charges& charges) {
  for (const auto& [entry, amount] : charges.amounts)
    entries_[entry].used = entries_[entry].used + amount;
}

void QuotaLedger::Refund(const Charges& charges, bool is_gone) {
  for (const auto& [number, amount] : charges.amounts) {
    Entry& entry = entries_[number];
    const std::string& name = entry.room.entry;
    if (is_gone || (name != "count/pods" && !absl::StrContains(name, ".resource.k8s.io") &&
                    !absl::StrContains(name, ".resource.kubernetes.io/")))
      entry.used = std::max(entry.used - amount, Quantity());
  }
}

void QuotaLedger::Reset() {
  for (Entry& entry : entries_) entry.used = entry.used_at_start;
}

}  // namespace plimsoll::internal

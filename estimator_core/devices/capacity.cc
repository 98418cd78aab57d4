#include "estimator_core/devices/capacity.h"

#include <algorithm>

namespace plimsoll::internal {
namespace {

// Unset if the policy allows no amount that is as large.
std::optional<Quantity> RoundedUp(Quantity wanted, const DeviceCapacity::Policy& policy) {
  if (!policy.valid_values.empty()) {
    const auto next = std::ranges::lower_bound(policy.valid_values, wanted);
    return next == policy.valid_values.end() ? std::nullopt : std::optional(*next);
  }
  if (!policy.min) return wanted;
  wanted = std::max(wanted, *policy.min);
  if (policy.step && policy.step->positive()) {
    const absl::int128 step = policy.step->millis();
    const absl::int128 steps = ((wanted - *policy.min).millis() + step - 1) / step;
    wanted = *policy.min + Quantity::FromMillis(steps * step);
  }
  return policy.max && wanted > *policy.max ? std::nullopt : std::optional(wanted);
}

}  // namespace

std::optional<std::vector<int64_t>> ShareFor(const NamedQuantities& wanted,
                                             const DeviceIndex::Entry& device) {
  std::vector<int64_t> share;
  size_t found = 0;
  for (const DeviceCapacity& capacity : device.device->traits->capacity) {
    const auto asked = std::ranges::find_if(wanted, [&](const auto& each) {
      const absl::string_view bare = NameWithin(device.slice->driver, each.first);
      return bare == capacity.name && (bare != each.first) == capacity.has_drivers_domain;
    });
    std::optional<Quantity> amount = capacity.value;
    if (asked != wanted.end()) {
      ++found;
      amount = capacity.policy ? RoundedUp(asked->second, *capacity.policy) : asked->second;
    } else if (capacity.policy && capacity.policy->by_default) {
      amount = capacity.policy->by_default;
    }
    if (!amount || *amount > capacity.value) return std::nullopt;
    share.push_back(AsCell(*amount));
  }
  return found == wanted.size() ? std::optional(std::move(share)) : std::nullopt;
}

}  // namespace plimsoll::internal

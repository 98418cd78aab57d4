#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "estimator_core/devices/index.h"

namespace plimsoll::internal {

// What a request for `wanted` consumes of each of the device's capacities. Unset if the device can
// never serve it.
std::optional<std::vector<int64_t>> ShareFor(const NamedQuantities& wanted,
                                             const DeviceIndex::Entry& device);

}  // namespace plimsoll::internal

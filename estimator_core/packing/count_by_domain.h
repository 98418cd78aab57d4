#pragma once

#include <cstdint>
#include <optional>

#include "estimator_core/packing/ruled_class.h"

namespace plimsoll {

// Counts the pods of one class, up to `limit`, by arithmetic on nodes and domains. That works, and
// is exact, where no choice of the scheduler's can change the total. Unset otherwise.
// Requires: every rule allows every eligible node now, except for spread rules.
std::optional<Filling> CountByDomain(const RuledClass& ruled, const Room& room, int32_t limit);

}  // namespace plimsoll

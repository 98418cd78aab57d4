#pragma once

#include <optional>

#include "estimator_core/packing/filling.h"

namespace plimsoll::internal {

// Counts the pods of one class, up to `limit`, by arithmetic on nodes and domains. That works, and
// is exact, where no choice of the scheduler's can change the total. Unset otherwise.
// Requires: each rule counts the pods, and allows every eligible node now unless it is a spread.
std::optional<Filling> CountByDomain(const PodClass& pods,
                                     absl::Span<const DomainRule* const> all_rules,
                                     const Room& room, int32_t limit);

}  // namespace plimsoll::internal

#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "estimator_core/snapshot/snapshot.h"

namespace plimsoll {

// The class that admission gives a pod which names none, or "".
std::string DefaultPriorityClass(const Snapshot& snapshot);

// Of a pod after admission, where no class means 0. Unset if the cluster lacks the class.
std::optional<int32_t> PriorityOf(const Snapshot& snapshot, const std::string& priority_class);

}  // namespace plimsoll

#pragma once

#include <string>

#include "estimator_core/resources/quantity.h"

namespace plimsoll {

// The shortest of the exact spellings "1500m", "3", "2G" and "2Gi". Requires: not negative.
std::string FormatQuantity(Quantity quantity);

// Rounded for a glance, such as "2.13Gi", "21.05" or "250m", in the units that suit the resource.
std::string FormatRoughly(Quantity quantity, absl::string_view resource);

}  // namespace plimsoll

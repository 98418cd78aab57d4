#pragma once

#include <string>

#include "estimator_core/resources/quantity.h"

namespace plimsoll {

// The shortest of the exact spellings "1500m", "3", "2G" and "2Gi". Requires: not negative.
std::string FormatQuantity(Quantity quantity);

}  // namespace plimsoll

// Quantities as selectors see them.
#pragma once

#include <vector>

#include "estimator_core/cel/overload.h"
#include "estimator_core/resources/quantity.h"

namespace plimsoll::internal {

// For a quantity that the API server has written in its canonical spelling.
cel::Value CelQuantity(Quantity quantity);

// quantity(), isQuantity() and the methods of the type Quantity. A value that is finer than a
// thousandth, or at which Quantity saturates, is not modelled.
std::vector<cel::Overload> CelQuantityFunctions();

}  // namespace plimsoll::internal

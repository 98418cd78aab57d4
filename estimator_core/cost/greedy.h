#pragma once

#include "estimator_core/base/should_stop.h"
#include "estimator_core/cost/cover.h"

namespace plimsoll::internal {

// Covers what is left, again and again with the filling that is worth most for its price. Then it
// moves each filling to the cheapest bin that holds it. With `reprices` it works the worths out
// anew whenever half is covered. After `should_stop` the cover is not whole.
Cover CoverGreedily(Cover cover, Worths worths, bool reprices, ShouldStop should_stop);

}  // namespace plimsoll::internal

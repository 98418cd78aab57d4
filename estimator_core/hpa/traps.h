#pragma once

#include <string>
#include <vector>

#include "estimator_core/hpa/proposal.h"

namespace plimsoll::hpa {

// The containers that make a Utilization metric's figure mislead. The first is taken to be the
// application. `tolerance` is how far from the target a figure may be before it matters.
std::vector<std::string> SkewsIn(const Metric& metric, const std::vector<ContainerUse>& containers,
                                 double tolerance);

}  // namespace plimsoll::hpa

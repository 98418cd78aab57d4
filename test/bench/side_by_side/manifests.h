// Plans as the JSON that the API server takes.
#pragma once

#include <string>

#include "test/bench/cluster_plan.h"

namespace plimsoll::bench {

std::string ManifestOf(const NodePlan& node);
// With the environment, probes and volumes of a usual pod. It leaves out the claim, since the API
// server has none.
std::string ManifestOf(const PodPlan& pod);

}  // namespace plimsoll::bench

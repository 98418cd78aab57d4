#pragma once

#include <map>
#include <string>
#include <vector>

#include "estimator_core/scaling/node_group.h"

namespace plimsoll::internal {

// The node's instance type, or "".
absl::string_view InstanceTypeOf(const PackedLabels& labels);

enum class Prices : uint8_t { kNone, kSome, kAll, kInCores };

// Gives each group that has no price that of its instance type, if `by_type` has it. If `needs_all`
// and no group has any, each gets its node's cores plus one for every 4 GiB. INVALID_ARGUMENT if
// only some then have one. A group with neither a template nor a member needs none.
absl::StatusOr<Prices> AssignPrices(const Snapshot& snapshot,
                                    const std::map<std::string, double>& by_type, bool needs_all,
                                    std::vector<scaling::NodeGroup>& groups,
                                    ShouldStop should_stop);

}  // namespace plimsoll::internal

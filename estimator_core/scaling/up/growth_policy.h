#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "estimator_core/scaling/up/expanders.h"

namespace plimsoll::scaling {

// The most nodes that one plan adds or counts as upcoming.
inline constexpr int32_t kMostNewNodes = 20'000;

// How a plan chooses between node groups.
struct GrowthPolicy {
  std::vector<Expander> expanders = {Expander::kLeastWaste};
  // Without it, and without the random expander, the first of equally good groups wins.
  std::optional<uint64_t> seed;
  bool balances = false;
  std::vector<std::string> balancing_ignores;
};

}  // namespace plimsoll::scaling

#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "client/autoscaler/decide/shrink.h"

namespace plimsoll::autoscaler {

// What a round found, for the metrics and the status.
struct RoundReport {
  absl::Time time;
  Assessment assessment;
  Shrinkage shrinkage;
  // Why the round did less than it should.
  absl::Status problem;
  int64_t unschedulable_pods = 0;
  // Of the nodes in groups, by the plan's word for why they stay.
  std::map<std::string, int32_t> unremovable;
  size_t removals_under_way = 0;

  int32_t UnneededNodes() const {
    int32_t sum = 0;
    for (const auto& [group, nodes] : shrinkage.unneeded) sum += nodes;
    return sum;
  }
};

}  // namespace plimsoll::autoscaler

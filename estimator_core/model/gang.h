#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace plimsoll::internal {

// Says that a workload's pods form groups, each of which must lie within one topology domain.
struct Gang {
  // Workloads that have a gang of the same name form their groups together. Empty for its own.
  std::string name;
  // Node labels. A domain is the nodes that agree on all of them.
  std::vector<std::string> topology_keys;
  // How many of the workload's pods each group has. It divides the workload's replicas, or the
  // pods of the gang that this one is within.
  int64_t pods = 1;
  // If not empty, no two new groups that have the same text here share a domain.
  std::string exclusive_among;

  bool operator==(const Gang&) const = default;
};

}  // namespace plimsoll::internal

#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "estimator_core/model/reason.h"
#include "estimator_core/scaling/down/drain_rules.h"

namespace plimsoll::internal {

// The bound volumes whose node affinity names one node, and whose data would go with it.
class LocalVolumes {
 public:
  explicit LocalVolumes(const Snapshot& snapshot);

  // A volume that one of `pods` mounts is left to the rules for that pod.
  std::optional<Reason> WhyNodeStays(const StoredNode& node, absl::Span<const StoredPod> pods,
                                     const scaling::DrainRules& rules) const;

 private:
  // A volume's name and its claim's, by a node's name or host name.
  absl::flat_hash_map<std::string, std::vector<std::pair<std::string, std::string>>> by_node_;
};

}  // namespace plimsoll::internal

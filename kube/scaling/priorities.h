// The priority expander's configuration.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "estimator_core/scaling/node_group.h"

namespace plimsoll::kube {

// `yaml` maps priorities to lists of RE2 patterns. Each group gets the highest of which a pattern
// occurs in its name, if that is -1 or more. On an error no group gets any.
absl::Status AssignPriorities(const std::string& yaml, std::vector<scaling::NodeGroup>& groups,
                              ShouldStop should_stop = internal::NeverStop);

// The same from the cluster's ConfigMap. An empty namespace means kube-system.
absl::Status AssignPriorities(const Snapshot& snapshot, const std::string& name_space,
                              std::vector<scaling::NodeGroup>& groups,
                              ShouldStop should_stop = internal::NeverStop);

// The YAML in a file that holds either the ConfigMap or only that.
absl::StatusOr<std::string> LoadPriorities(const std::string& path);

}  // namespace plimsoll::kube

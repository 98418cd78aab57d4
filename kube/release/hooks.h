// When Helm and Argo CD run the hooks of a release.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "kube/files/yaml_node.h"

namespace plimsoll::internal {

// The stages in which an object with these annotations runs, as ReleasedWorkload has them: negative
// before the rest of the release, and positive after it. Empty for a hook that no successful
// install or upgrade runs, and unset for an object that is no hook. `position` is the object's in
// the release.
std::optional<std::vector<int64_t>> StagesOfHook(const kube::YamlNode& annotations, int position);

}  // namespace plimsoll::internal

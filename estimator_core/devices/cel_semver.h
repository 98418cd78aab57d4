// Semantic versions as selectors see them.
#pragma once

#include <vector>

#include "estimator_core/cel/overload.h"

namespace plimsoll::internal {

// An error unless `text` is a version by the rules of Semantic Versioning 2.0.0.
cel::Value CelSemver(absl::string_view text);

// semver(), isSemver() and the methods of the type Semver.
std::vector<cel::Overload> CelSemverFunctions();

}  // namespace plimsoll::internal

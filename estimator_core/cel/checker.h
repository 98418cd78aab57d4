#pragma once

#include "absl/status/statusor.h"
#include "estimator_core/cel/environment.h"
#include "estimator_core/cel/node.h"

namespace plimsoll::internal::cel {

// Readies a parsed tree for evaluation: expands macros, resolves names and compiles patterns.
// Returns its type. Where it infers less than Kubernetes does, it says dyn, so it may accept what
// Kubernetes refuses. INVALID_ARGUMENT takes precedence over UNIMPLEMENTED.
absl::StatusOr<Type> Check(Node& root, const Environment& environment);

}  // namespace plimsoll::internal::cel

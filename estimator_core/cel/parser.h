#pragma once

#include "absl/status/statusor.h"
#include "estimator_core/cel/node.h"

namespace plimsoll::internal::cel {

// Bounds the recursion of everything that walks a tree.
inline constexpr int kMaxDepth = 250;

// Macros are left as calls. UNIMPLEMENTED for a message literal, or nesting beyond kMaxDepth.
absl::StatusOr<Node> Parse(absl::string_view source);

}  // namespace plimsoll::internal::cel

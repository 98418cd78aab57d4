#pragma once

#include <vector>

#include "estimator_core/cel/node.h"

namespace plimsoll::internal::cel {

// Requires: `root` passed Check, and `variables` are in the order of its environment's.
Value Evaluate(const Node& root, std::vector<Value> variables);

}  // namespace plimsoll::internal::cel

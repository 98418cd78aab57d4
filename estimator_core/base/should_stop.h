#pragma once

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace plimsoll {

// Asked between the steps of a long calculation, since the core has no clock. Once it has returned
// true it must keep doing so.
using ShouldStop = absl::FunctionRef<bool()>;

namespace internal {
inline bool NeverStop() { return false; }
}  // namespace internal

inline absl::Status OutOfTime() {
  return absl::DeadlineExceededError("the estimate ran out of time");
}

}  // namespace plimsoll

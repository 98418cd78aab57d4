#pragma once

#include <cmath>
#include <string>

namespace plimsoll::internal {

// How many cores the process can keep busy: those that it may run on, or its container's CPU limit
// if that is lower. So it may be a fraction.
double UsableCores();
// The threads that it takes to do that.
inline int UsableThreads() { return static_cast<int>(std::ceil(UsableCores())); }

// The CPU limit of the control group that is mounted at `folder`, or infinity.
double CpuLimitIn(const std::string& folder);

}  // namespace plimsoll::internal

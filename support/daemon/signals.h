#pragma once

#include "absl/time/time.h"

namespace plimsoll {

// Holds SIGTERM and SIGINT back for WaitForStopSignal, and ignores SIGPIPE. Call before any thread
// starts, so that all of them inherit this.
void HoldStopSignals();

// Returns the signal's name, or null if none came. It may give up early.
const char* WaitForStopSignal(absl::Duration timeout);

}  // namespace plimsoll

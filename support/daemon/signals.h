#pragma once

namespace plimsoll {

// Holds SIGTERM and SIGINT back for WaitForStopSignal, and ignores SIGPIPE. Call before any thread
// starts, so that all of them inherit this.
void HoldStopSignals();

// Returns the signal's name.
const char* WaitForStopSignal();

}  // namespace plimsoll

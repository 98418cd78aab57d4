#pragma once

namespace plimsoll {

// Raises the limit on open files to the most allowed, as Go programs do, and turns off abseil's
// search for deadlocks, which Debian's build runs at every lock that gRPC takes.
void SetUpProcess();

}  // namespace plimsoll

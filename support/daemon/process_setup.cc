#include "support/daemon/process_setup.h"

#include <sys/resource.h>

#include "absl/synchronization/mutex.h"

namespace plimsoll {

void SetUpProcess() {
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
}

}  // namespace plimsoll

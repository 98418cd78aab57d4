#include "support/daemon/cpu_profile.h"

#include <gperftools/profiler.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "support/read_file.h"

namespace plimsoll {

absl::StatusOr<std::string> ProfileCpu(absl::Duration length, const absl::Notification& cut_short) {
  // gperftools writes to a path, and a container may have no folder to write in.
  const int file = memfd_create("cpu-profile", MFD_CLOEXEC);
  if (file < 0) return absl::ErrnoToStatus(errno, "cannot keep a profile");
  const absl::Cleanup close_file = [file] { close(file); };
  const std::string path = absl::StrCat("/proc/self/fd/", file);
  if (ProfilerStart(path.c_str()) == 0)
    return absl::FailedPreconditionError("another profile is being taken");
  cut_short.WaitForNotificationWithTimeout(length);
  ProfilerStop();
  return ReadSmallFile(path);
}

}  // namespace plimsoll

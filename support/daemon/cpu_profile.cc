#include "support/daemon/cpu_profile.h"

#include <gperftools/profiler.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <cerrno>
#include <cstdint>

#include "absl/cleanup/cleanup.h"
#include "absl/debugging/symbolize.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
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

std::string NameFunctions(absl::string_view addresses) {
  std::string lines;
  std::array<char, 1024> name{};
  for (const absl::string_view text : absl::StrSplit(addresses, '+')) {
    uintptr_t address = 0;
    if (absl::SimpleHexAtoi(text, &address) &&
        absl::Symbolize(std::bit_cast<const void*>(address), name.data(), name.size())) {
      absl::StrAppend(&lines, "0x", absl::Hex(address), " ", name.data(), "\n");
    }
  }
  return lines;
}

}  // namespace plimsoll

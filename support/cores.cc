#include "support/cores.h"

#include <sched.h>

#include <algorithm>
#include <fstream>
#include <limits>

namespace plimsoll::internal {

double CpuLimitIn(const std::string& folder) {
  // No limit is written as "max" in version 2 of control groups, and as -1 in version 1.
  double quota = 0;
  double period = 0;
  std::ifstream(folder + "/cpu.max") >> quota >> period;
  std::ifstream(folder + "/cpu/cpu.cfs_quota_us") >> quota;
  std::ifstream(folder + "/cpu/cpu.cfs_period_us") >> period;
  return quota > 0 && period > 0 ? quota / period : std::numeric_limits<double>::infinity();
}

double UsableCores() {
  static const double kCores = [] {
    cpu_set_t allowed;
    const int count =
        sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    return std::min<double>(count, CpuLimitIn("/sys/fs/cgroup"));
  }();
  return kCores;
}

}  // namespace plimsoll::internal

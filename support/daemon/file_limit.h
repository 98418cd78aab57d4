#pragma once

#include <sys/resource.h>

namespace plimsoll {

// To the most allowed, as Go programs do. The usual 1,024 is too few for a large fleet.
inline void RaiseOpenFileLimit() {
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
}

}  // namespace plimsoll

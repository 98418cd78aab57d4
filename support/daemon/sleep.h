#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>

#include "absl/time/time.h"

namespace plimsoll {

// False, and at once, if a stop is requested.
inline bool SleepUnlessStopped(const std::stop_token& stop, absl::Duration duration) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, absl::ToChronoMilliseconds(duration),
                                         [] { return false; });
  return !stop.stop_requested();
}

}  // namespace plimsoll

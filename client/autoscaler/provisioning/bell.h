#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>
#include <utility>

#include "absl/time/time.h"

namespace plimsoll::autoscaler {

// Wakes one thread. A call of Ring is not lost if nobody waits. For any number of threads.
class Bell {
 public:
  void Ring() {
    const std::lock_guard lock(mutex_);
    has_rung_ = true;
    rung_.notify_all();
  }

  // False if the time has passed, or a stop is requested, with no ring since the last wait.
  bool Wait(const std::stop_token& stop, absl::Duration patience) {
    std::unique_lock lock(mutex_);
    rung_.wait_for(lock, stop, absl::ToChronoMicroseconds(patience), [&] { return has_rung_; });
    return std::exchange(has_rung_, false);
  }

 private:
  std::mutex mutex_;
  std::condition_variable_any rung_;
  bool has_rung_ = false;
};

}  // namespace plimsoll::autoscaler

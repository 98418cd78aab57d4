#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <mutex>

namespace plimsoll::internal {

// Shares the processor out among the long calls, and keeps some of it for the short ones while
// those are coming. Thread priorities would not do: a container that has used up its CPU limit is
// paused as a whole. For any number of threads.
class Pacer {
 public:
  using Clock = std::chrono::steady_clock;

  explicit Pacer(double cores) : cores_(cores) {}

  void NoteShortCall(Clock::time_point now) {
    last_short_call_.store(now, std::memory_order_relaxed);
  }

  // A long call has just computed for `used`. Returns how long it must wait before it goes on.
  Clock::duration WaitAfter(Clock::duration used, Clock::time_point now) {
    constexpr std::chrono::milliseconds kQuiet(100);
    const bool is_quiet = last_short_call_.load(std::memory_order_relaxed) < now - kQuiet;
    const double cores = is_quiet ? cores_ : std::max(cores_ - 1, std::min(cores_ * 0.75, 1.0));
    const std::lock_guard lock(mutex_);
    paid_until_ = std::max(paid_until_, now - used) +
                  std::chrono::duration_cast<Clock::duration>(used / cores);
    return std::max(paid_until_ - now, Clock::duration::zero());
  }

 private:
  const double cores_;
  std::atomic<Clock::time_point> last_short_call_ = Clock::time_point::min();
  std::mutex mutex_;
  // When the long calls' share of the processor will have covered all that they have used.
  Clock::time_point paid_until_;
};

}  // namespace plimsoll::internal

#pragma once

#include <algorithm>
#include <atomic>
#include <mutex>
#include <thread>
#include <vector>

#include "estimator_core/base/should_stop.h"

namespace plimsoll::internal {

// Calls work(0), work(1) and so on up to `parts`, on at most `threads` threads, of which this is
// one. Each part gets a ShouldStop of its own, and `should_stop` is called by one at a time.
inline void InParallel(size_t parts, int threads, ShouldStop should_stop,
                       absl::FunctionRef<void(size_t, ShouldStop)> work) {
  const size_t count = std::min<size_t>(parts, std::max(threads, 1));
  std::mutex mutex;
  std::atomic<size_t> next = 0;
  const auto run = [&] {
    // With several threads, taking the lock at each look would make them wait for each other.
    const unsigned looks_between_asks = count > 1 ? 16 : 1;
    unsigned looks = 0;
    bool has_stopped = false;
    const auto should_stop_part = [&] {
      const bool asks = looks++ % looks_between_asks == 0;
      if (has_stopped || !asks) return has_stopped;
      const std::lock_guard lock(mutex);
      return has_stopped = should_stop();
    };
    for (size_t part = next++; part < parts && !has_stopped; part = next++)
      work(part, should_stop_part);
  };
  std::vector<std::jthread> helpers;
  for (size_t i = 1; i < count; ++i) helpers.emplace_back(run);
  run();
}

}  // namespace plimsoll::internal

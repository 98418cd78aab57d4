#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <vector>

#include "absl/time/time.h"

namespace plimsoll::kube {

// When each of an API server's watches was last known to be current. For any number of threads.
class Contact {
 public:
  using Clock = std::chrono::steady_clock;

  // Silence for longer than `patience` makes the watched state stale.
  Contact(absl::Duration patience, size_t watches) : patience_(patience), heard_at_(watches) {
    for (size_t watch = 0; watch < watches; ++watch) Excuse(watch);
  }

  absl::Duration patience() const { return patience_; }

  void Note(size_t watch, Clock::time_point now = Clock::now()) { heard_at_[watch] = now; }
  // Nothing is expected of it, until the next Note. All start so.
  void Excuse(size_t watch) { heard_at_[watch] = Clock::time_point::max(); }

  // The longest silence of any watch.
  absl::Duration Age() const {
    const Clock::time_point now = Clock::now();
    Clock::time_point oldest = now;
    for (const auto& each : heard_at_) oldest = std::min(oldest, each.load());
    return absl::FromChrono(now - oldest);
  }
  bool IsStale() const { return Age() > patience_; }

 private:
  const absl::Duration patience_;
  std::vector<std::atomic<Clock::time_point>> heard_at_;
};

}  // namespace plimsoll::kube

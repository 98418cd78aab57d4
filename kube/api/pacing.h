// How long to wait before the next request. Neither class reads a clock or sleeps.
#pragma once

#include <chrono>
#include <random>

#include "absl/time/time.h"

namespace plimsoll::kube {

// A token bucket.
class RateLimiter {
 public:
  // No limit if `qps` is not positive.
  RateLimiter(double qps, int burst) : qps_(qps), burst_(burst), tokens_(burst) {}

  // Books a request, and returns how long it has to wait.
  absl::Duration Reserve(std::chrono::steady_clock::time_point now);

 private:
  double qps_;
  double burst_;
  double tokens_;
  std::chrono::steady_clock::time_point counted_at_;
};

// Delays that double from half a second to 16, each cut by a random amount of up to half.
class Backoff {
 public:
  explicit Backoff(unsigned seed) : random_(seed) {}

  absl::Duration Next();
  void Reset() { failures_ = 0; }

 private:
  std::minstd_rand random_;
  int failures_ = 0;
};

}  // namespace plimsoll::kube

#include "kube/api/pacing.h"

#include <algorithm>

namespace plimsoll::kube {

absl::Duration RateLimiter::Reserve(std::chrono::steady_clock::time_point now) {
  if (qps_ <= 0) return absl::ZeroDuration();
  const std::chrono::duration<double> elapsed = now - counted_at_;
  counted_at_ = now;
  tokens_ = std::min(burst_, tokens_ + elapsed.count() * qps_) - 1;
  return absl::Seconds(std::max(0.0, -tokens_ / qps_));
}

absl::Duration Backoff::Next() {
  constexpr int kMostDoublings = 5;
  const absl::Duration ceiling = absl::Milliseconds(500 << failures_);
  failures_ = std::min(failures_ + 1, kMostDoublings);
  return ceiling * std::uniform_real_distribution<double>(0.5, 1)(random_);
}

}  // namespace plimsoll::kube

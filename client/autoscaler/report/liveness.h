#pragma once

#include <mutex>
#include <optional>

#include "absl/status/status.h"
#include "absl/time/time.h"

namespace plimsoll::autoscaler {

struct LivenessOptions {
  absl::Duration max_inactivity = absl::Minutes(10);
  absl::Duration max_failing_time = absl::Minutes(15);
  // In place of both, until a round has succeeded.
  absl::Duration max_startup_time = absl::Minutes(20);
};

// What /health-check says. A process that stands by is always well. For any number of threads.
class Liveness {
 public:
  explicit Liveness(const LivenessOptions& options) : options_(options) {}

  void StandBy() {
    const std::lock_guard lock(mutex_);
    times_.reset();
  }
  void NoteActivity(absl::Time now, bool is_success) {
    const std::lock_guard lock(mutex_);
    if (!times_) times_ = {now, now, /*has_succeeded=*/false};
    times_->active = now;
    if (is_success) times_ = {now, now, /*has_succeeded=*/true};
  }

  absl::Status Check(absl::Time now) const {
    const std::lock_guard lock(mutex_);
    if (!times_) return absl::OkStatus();
    const auto is_over = [&](absl::Time since, absl::Duration limit) {
      return now - since > (times_->has_succeeded ? limit : options_.max_startup_time);
    };
    if (is_over(times_->active, options_.max_inactivity))
      return absl::UnavailableError("no round has run for too long");
    if (is_over(times_->succeeded, options_.max_failing_time))
      return absl::UnavailableError("no round has succeeded for too long");
    return absl::OkStatus();
  }

 private:
  struct Times {
    absl::Time active;
    absl::Time succeeded;
    bool has_succeeded;
  };

  const LivenessOptions options_;
  mutable std::mutex mutex_;
  std::optional<Times> times_;
};

}  // namespace plimsoll::autoscaler

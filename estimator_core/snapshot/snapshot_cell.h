#pragma once

#include <memory>
#include <mutex>
#include <utility>

#include "estimator_core/snapshot/snapshot.h"

namespace plimsoll {

// Hands snapshots from one writer to any number of readers. The lock covers a pointer copy only.
class SnapshotCell {
 public:
  // Null until the first Set.
  std::shared_ptr<const Snapshot> Get() const {
    const std::lock_guard lock(mutex_);
    return current_;
  }

  void Set(std::shared_ptr<const Snapshot> snapshot) {
    // The old snapshot goes with the parameter, after the lock is released.
    const std::lock_guard lock(mutex_);
    current_.swap(snapshot);
  }

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<const Snapshot> current_;
};

}  // namespace plimsoll

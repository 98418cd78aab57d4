#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "kube/hpa/objects.h"

namespace plimsoll::internal {

// The autoscalers of a dump. They take time and memory that most servers never need, so they are
// read when first asked for, and then kept. For any number of threads.
class DumpedHpas {
 public:
  explicit DumpedHpas(std::vector<std::string> paths) : paths_(std::move(paths)) {}

  absl::StatusOr<kube::HpaObjects> Get(ShouldStop should_stop);

 private:
  const std::vector<std::string> paths_;
  std::timed_mutex mutex_;
  std::optional<kube::HpaObjects> kept_;
};

}  // namespace plimsoll::internal

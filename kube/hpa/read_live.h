#pragma once

#include <memory>
#include <string>

#include "estimator_core/base/should_stop.h"
#include "kube/api/kubeconfig.h"
#include "kube/api/pacing.h"
#include "kube/hpa/objects.h"

namespace plimsoll::kube {

// Either may be empty for all. Both must be valid names.
struct HpaScope {
  std::string name_space;
  std::string name;
  bool with_pods = true;
  std::shared_ptr<const KindTable> kinds = KindTable::BuiltIn();
};

// Reads the scope's autoscalers with their pods and metrics, and the other autoscalers of their
// namespaces. A target or a metric that cannot be read is noted in the result, and is no error.
absl::StatusOr<HpaObjects> ReadLiveHpas(const Connection& connection, RateLimiter limiter,
                                        const HpaScope& scope, ShouldStop should_stop);

}  // namespace plimsoll::kube

#include "estimator_core/scaling/gpus.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "estimator_core/scaling/totals.h"

namespace plimsoll::internal {

bool IsGpu(absl::string_view resource) {
  return absl::StartsWith(resource, "nvidia.com/mig-") ||
         std::ranges::count(scaling::kGpuResources, absl::StripSuffix(resource, ".shared")) > 0;
}

}  // namespace plimsoll::internal

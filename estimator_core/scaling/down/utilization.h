#pragma once

#include "estimator_core/scaling/down/scale_down.h"

namespace plimsoll::scaling {

struct Utilization {
  // A GPU if the node has any, or else the fuller of CPU and memory.
  absl::string_view resource = kCpu;
  double share = 0;
  bool is_of_gpu = false;
};

Utilization UtilizationOf(const StoredNode& node, absl::Span<const StoredPod> pods,
                          const ScaleDownQuestion& question, const NodeGroup* group = nullptr);

}  // namespace plimsoll::scaling

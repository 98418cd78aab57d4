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

namespace plimsoll::internal {

class DeviceLedger;

// The driver of which the node has the largest share of its own devices in use, or else `others`
// if that share is larger. Every node may have idle devices of some kind, such as its NICs, so they
// never lower its utilization.
scaling::Utilization WithDevices(scaling::Utilization others, DeviceLedger& devices, Slot slot);

}  // namespace plimsoll::internal

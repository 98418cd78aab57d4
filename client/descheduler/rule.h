// How many replicas to take back from a cluster. No clock and no I/O.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <string>

#include "client/descheduler/binding.h"

namespace plimsoll::descheduler {

// An estimator's word on one share.
struct StuckPods {
  int32_t count = 0;
  // Those that were past the threshold at the share's last cut already.
  int32_t counted_before = 0;
  // With those that are not past the threshold yet.
  int32_t total = 0;
  std::chrono::steady_clock::time_point counted_at;
};

// The last cut of a share that this process tried. It need not know whether the write got through,
// since the binding shows that.
struct Cut {
  // What the cluster may still be running: the replicas assigned before the cuts that it has yet to
  // catch up with.
  int32_t from = 0;
  int32_t to = 0;
  Share before;
  StuckPods stuck;
};

// One binding's, by cluster.
using Cuts = std::map<std::string, Cut>;

// Karmada's count, less the stuck pods that earlier cuts have taken off. Never goes below ready.
int32_t ReplicasToTake(const Binding& binding, const Share& share, const StuckPods& stuck,
                       const Cuts& cuts);

// Call before the write that takes `replicas`.
void RememberCut(const Binding& binding, const Share& share, const StuckPods& stuck,
                 int32_t replicas, Cuts& cuts);

}  // namespace plimsoll::descheduler

#pragma once

#include <map>
#include <string>
#include <vector>

#include "estimator_core/scaling/up/scale_up.h"
#include "estimator_core/trial/pod_list.h"

namespace plimsoll::internal {

// The pods that a scale-up is for.
struct PodsToPlace {
  PodList list;
  // By replica group. `unplaced` holds those that a quota would refuse, and `quotas` that quota.
  std::vector<scaling::ScaleUpPlan::Pods> groups;
  std::map<size_t, Reason> quotas;
  std::map<std::string, int64_t> ignored;
};

PodsToPlace FindPodsToPlace(const Snapshot& snapshot, const scaling::ScaleUpQuestion& question,
                            ShouldStop should_stop);

// Adds the pending pods that get their room before the question's workloads, if any do. Returns how
// many each replica group has.
std::map<size_t, int64_t> AddPodsAhead(const Snapshot& snapshot,
                                       const scaling::ScaleUpQuestion& question, PodList& list);

}  // namespace plimsoll::internal

#pragma once

#include <set>
#include <string>
#include <vector>

#include "estimator_core/provisioning/request.h"
#include "estimator_core/trial/trial.h"

namespace plimsoll::internal {

// Where granted requests hold room, for a plan that must leave it to them.
struct HeldRoom {
  struct Pods {
    // Its RequestKey.
    std::string request;
    AdmittedPod pod;
    std::vector<std::pair<Slot, int64_t>> on_nodes;
  };

  // Whether the pod's room is among what is held, so that a plan need not find it any.
  bool Covers(const StoredPod& pod) const {
    return !pod.spec->provisioning_request.empty() &&
           requests.contains(RequestKey(pod.identity->name_space, pod.spec->provisioning_request));
  }

  // Returns the group of the first, which the others follow.
  size_t AddTo(PodList& list) const {
    size_t end = 0;
    for (const Pods& each : pods) end = list.Add(each.pod) + 1;
    return end - pods.size();
  }
  // Calls `place` for each pod that its node takes on this trial. It goes round them, since a
  // spread takes them only in turns.
  void PlaceOn(Trial& trial, size_t first_group, absl::FunctionRef<void(ClassId, Slot)> place,
               ShouldStop should_stop) const;

  std::vector<Pods> pods;
  std::set<std::string> requests;
  // What quotas will be charged for the pods that do not exist yet.
  std::vector<PodSet> charged;
  // A request that has not all its room, or "".
  std::string short_of_room;
};

}  // namespace plimsoll::internal

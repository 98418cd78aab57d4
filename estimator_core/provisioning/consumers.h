#pragma once

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "estimator_core/provisioning/request.h"
#include "estimator_core/rules/admission/admit.h"

namespace plimsoll::internal {

// The pods that say they consume a request. Those that are terminating do not count.
class Consumers {
 public:
  // Of one pod set.
  struct Count {
    int64_t bound = 0;
    int64_t unschedulable = 0;
  };

  // `snapshot` must outlive it.
  explicit Consumers(const Snapshot& snapshot);

  // By pod set. A pod does not name its set, so it goes to the one whose `admitted` pod it is most
  // like, among those that lack a pod.
  std::vector<Count> Of(const ProvisioningRequest& request,
                        absl::Span<const AdmittedPod> admitted) const;
  // Those that have any, in order of slot.
  const std::vector<Slot>& nodes() const { return nodes_; }

 private:
  struct Consumer {
    const StoredPod* pod;
    bool is_bound;
  };

  // By RequestKey, the bound ones first.
  absl::flat_hash_map<std::string, std::vector<Consumer>> by_request_;
  std::vector<Slot> nodes_;
};

}  // namespace plimsoll::internal

#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "estimator_core/model/stored_pod.h"
#include "estimator_core/snapshot/shared_map.h"

namespace plimsoll::internal {

// The name of the workload behind a pod's controller, going by names and labels alone.
absl::string_view WorkloadNameOf(const Owner& controller, const PodProfile& identity);

// Sums over the pods that hold room on a node, for answers that cannot afford a look at each.
class BoundPods {
 public:
  // `change` is 1 or -1. Equal specs must be the same object.
  void Count(Epoch now, const std::shared_ptr<const StoredSpec>& spec, const PodProfile& identity,
             int change);

  bool AnyBelow(int32_t priority) const {
    return !by_priority_->empty() && by_priority_->begin()->first < priority;
  }

  // The pods that consume a ProvisioningRequest.
  int64_t consumers() const { return consumers_; }

  // The pods of the workload with this name that are not terminating and request at least
  // `requests`. 0 if workloads of two kinds have that name.
  int64_t CountOf(absl::string_view name_space, absl::string_view workload,
                  const ResourceList& requests) const;

 private:
  struct Replicas {
    std::shared_ptr<const StoredSpec> spec;
    int64_t count = 0;
  };

  CopyOnWrite<std::map<int32_t, int64_t>> by_priority_;
  // By "NAMESPACE/NAME".
  SharedMap<std::vector<Replicas>> by_workload_;
  int64_t consumers_ = 0;
};

}  // namespace plimsoll::internal

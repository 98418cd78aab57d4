#include "server/handlers/karmada.h"

#include <algorithm>
#include <vector>

#include "estimator_core/base/errors.h"
#include "estimator_core/estimate/capacity.h"
#include "estimator_core/estimate/unschedulable.h"

namespace plimsoll::server {

template <typename Request>
absl::StatusOr<int32_t> KarmadaHandlers::Count(const Request& request,
                                               ShouldStop should_stop) const {
  PLIMSOLL_ASSIGN_OR_RETURN(const auto snapshot, clusters_.Pin(request.cluster()));
  PLIMSOLL_ASSIGN_OR_RETURN(const PodSet wanted, WantedBy(request));
  std::vector<PodSet> assumed;
  if (count_assumed_workloads_) {
    PLIMSOLL_ASSIGN_OR_RETURN(assumed, ConvertAssumed(request.assumedworkloads()));
  }
  return CountSets(*snapshot, wanted, assumed, should_stop);
}

absl::StatusOr<int32_t> KarmadaHandlers::MaxAvailableReplicas(
    const karmada::MaxAvailableReplicasRequest& request, ShouldStop should_stop) const {
  return Count(request, should_stop);
}

absl::StatusOr<int32_t> KarmadaHandlers::MaxAvailableComponentSets(
    const karmada::MaxAvailableComponentSetsRequest& request, ShouldStop should_stop) const {
  return Count(request, should_stop);
}

absl::StatusOr<int32_t> KarmadaHandlers::GetUnschedulableReplicas(
    const karmada::UnschedulableReplicasRequest& request, absl::Time now) const {
  PLIMSOLL_ASSIGN_OR_RETURN(const auto snapshot, clusters_.Pin(request.cluster()));
  PLIMSOLL_ASSIGN_OR_RETURN(const WorkloadName workload, WorkloadOf(request));
  // Karmada takes a negative threshold as none.
  const int64_t threshold = std::max<int64_t>(request.unschedulablethreshold(), 0);
  return CountUnschedulable(*snapshot, workload, now - absl::Nanoseconds(threshold));
}

}  // namespace plimsoll::server

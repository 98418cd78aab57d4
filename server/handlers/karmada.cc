#include "server/handlers/karmada.h"

#include <algorithm>
#include <vector>

#include "estimator_core/base/errors.h"
#include "estimator_core/estimate/capacity.h"
#include "estimator_core/estimate/unschedulable.h"
#include "estimator_core/rules/admission/priority_class.h"

namespace plimsoll::server {
namespace {

void FillInPriorityClass(const std::string& default_class, PodSet& pods) {
  for (Component& component : pods.components) {
    std::string& name = component.shape.traits.priority_class;
    if (name.empty()) name = default_class;
  }
}

}  // namespace

template <typename Request>
absl::StatusOr<int32_t> KarmadaHandlers::Count(const Request& request, ShouldStop should_stop,
                                               const FitWorkload* workload) const {
  PLIMSOLL_ASSIGN_OR_RETURN(const auto snapshot, clusters_.Pin(request.cluster()));
  PLIMSOLL_ASSIGN_OR_RETURN(PodSet wanted, WantedBy(request));
  std::vector<PodSet> assumed;
  if (count_assumed_workloads_) {
    PLIMSOLL_ASSIGN_OR_RETURN(assumed, ConvertAssumed(request.assumedworkloads()));
  }
  const std::string default_class = DefaultPriorityClass(*snapshot);
  FillInPriorityClass(default_class, wanted);
  for (PodSet& pods : assumed) FillInPriorityClass(default_class, pods);
  PLIMSOLL_ASSIGN_OR_RETURN(const int32_t plain,
                            CountSets(*snapshot, wanted, assumed, should_stop));
  if (workload == nullptr || plain == 0) return plain;
  // Karmada sends a workload's claims only to the clusters that it has chosen.
  const FitQuestion question{.workloads = {*workload},
                             .assumed = std::move(assumed),
                             .claims_may_follow = true,
                             .detail = FitQuestion::Detail::kCount};
  PLIMSOLL_ASSIGN_OR_RETURN(const FitAnswer whole, Fit(*snapshot, question, should_stop));
  return std::min(plain, whole.sets);
}

absl::StatusOr<int32_t> KarmadaHandlers::MaxAvailableReplicas(
    const karmada::MaxAvailableReplicasRequest& request, ShouldStop should_stop,
    const FitWorkload* workload) const {
  return Count(request, should_stop, workload);
}

absl::StatusOr<int32_t> KarmadaHandlers::MaxAvailableComponentSets(
    const karmada::MaxAvailableComponentSetsRequest& request, ShouldStop should_stop) const {
  return Count(request, should_stop, nullptr);
}

absl::StatusOr<int32_t> KarmadaHandlers::GetUnschedulableReplicas(
    const karmada::UnschedulableReplicasRequest& request, absl::Time now) const {
  PLIMSOLL_ASSIGN_OR_RETURN(const auto snapshot, clusters_.PinFresh(request.cluster()));
  PLIMSOLL_ASSIGN_OR_RETURN(const WorkloadName workload, WorkloadOf(request));
  // Karmada takes a negative threshold as none.
  const int64_t threshold = std::max<int64_t>(request.unschedulablethreshold(), 0);
  return CountUnschedulable(*snapshot, workload, now - absl::Nanoseconds(threshold));
}

}  // namespace plimsoll::server

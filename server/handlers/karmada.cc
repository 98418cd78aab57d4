#include "server/handlers/karmada.h"

#include <algorithm>
#include <vector>

#include "estimator_core/base/errors.h"
#include "estimator_core/estimate/capacity.h"
#include "estimator_core/estimate/unschedulable.h"
#include "estimator_core/rules/admission/admit.h"
#include "estimator_core/rules/admission/priority_class.h"

namespace plimsoll::server {
namespace {

void FillInPriorityClass(const std::string& priority_class, PodSet& pods) {
  for (Component& component : pods.components) {
    std::string& name = component.shape.traits.priority_class;
    if (name.empty()) name = priority_class;
  }
}

// Karmada assumes all of a workload's replicas until it turns healthy, also those that already hold
// room. It names a workload's only component after the workload, by which those can be found.
void LeaveOutBoundPods(const Snapshot& snapshot, const karmada::AssumedWorkload& stated,
                       PodSet& assumed) {
  if (assumed.components.size() != 1) return;
  Component& pods = assumed.components[0];
  pods.replicas -= std::min(
      pods.replicas,
      snapshot.bound.CountOf(assumed.name_space, stated.components(0).name(), pods.shape.requests));
}

}  // namespace

template <typename Request>
absl::StatusOr<int32_t> KarmadaHandlers::Count(const Request& request, ShouldStop should_stop,
                                               const FitWorkload* workload,
                                               absl::string_view name_space) const {
  PLIMSOLL_ASSIGN_OR_RETURN(const auto snapshot, clusters_.Pin(request.cluster()));
  PLIMSOLL_ASSIGN_OR_RETURN(PodSet wanted, WantedBy(request));
  std::vector<PodSet> assumed;
  if (count_assumed_workloads_) {
    PLIMSOLL_ASSIGN_OR_RETURN(assumed, ConvertAssumed(request.assumedworkloads()));
  }
  const std::string default_class = DefaultPriorityClass(*snapshot);
  if (wanted.name_space.empty()) wanted.name_space = std::string(name_space);
  // By default Karmada leaves this out too.
  if (workload != nullptr) FillInPriorityClass(workload->pod.traits.priority_class, wanted);
  internal::ApplyClusterDefaults(*snapshot, default_class, wanted);
  for (int i = 0; i < std::ssize(assumed); ++i) {
    if (i % 16 == 15 && should_stop()) return OutOfTime();
    LeaveOutBoundPods(*snapshot, request.assumedworkloads(i), assumed[i]);
    internal::ApplyClusterDefaults(*snapshot, default_class, assumed[i]);
  }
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
    const FitWorkload* workload, absl::string_view name_space) const {
  return Count(request, should_stop, workload, name_space);
}

absl::StatusOr<int32_t> KarmadaHandlers::MaxAvailableComponentSets(
    const karmada::MaxAvailableComponentSetsRequest& request, ShouldStop should_stop,
    absl::string_view name_space) const {
  return Count(request, should_stop, nullptr, name_space);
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

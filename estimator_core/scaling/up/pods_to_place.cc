#include "estimator_core/scaling/up/pods_to_place.h"

#include <utility>

#include "estimator_core/provisioning/held_room.h"
#include "estimator_core/rules/admission/quota.h"

namespace plimsoll::internal {
namespace {

void AddStored(const StoredPod& pod, PodsToPlace& wanted) {
  const size_t group = wanted.list.Add(pod);
  if (group == wanted.groups.size()) wanted.groups.push_back({.sample = &pod});
  ++wanted.groups[group].count;
  wanted.groups[group].each.push_back(&pod);
}

// Null if the pod calls for a node.
const char* WhyIgnored(const StuckPod& pod, const Snapshot& snapshot,
                       const scaling::ScaleUpQuestion& question) {
  const StoredSpec& spec = *pod.spec;
  if (spec.role != StoredSpec::Role::kOrdinary) return "daemon";
  if (question.held && !spec.provisioning_request.empty()) return "provisioningRequest";
  if (spec.priority < question.expendable_below) return "expendable";
  if (snapshot.nominated_pods.size() > 0 && snapshot.HasPlaceFor(pod)) return "nominated";
  const absl::Duration delay = std::max(question.new_pod_delay, spec.scale_up_delay);
  const bool is_too_new = delay > absl::ZeroDuration() &&
                          question.now - absl::FromUnixSeconds(pod.times.created) <= delay;
  return is_too_new ? "tooNew" : nullptr;
}

void AddWorkloads(const Snapshot& snapshot, const scaling::ScaleUpQuestion& question,
                  ShouldStop should_stop, PodsToPlace& wanted) {
  std::vector<PodSet> earlier;
  if (question.held) earlier = question.held->charged;
  for (size_t i = 0; i < question.workloads.size() && !should_stop(); ++i) {
    const FitWorkload& workload = question.workloads[i];
    if (workload.daemon_set) {
      ++wanted.ignored["daemon"];
      continue;
    }
    AdmittedPod pod = Admit(snapshot, workload.name_space, workload.pod);
    if (!pod.refusal && pod.priority < question.expendable_below) {
      wanted.ignored["expendable"] += workload.replicas;
      continue;
    }
    if (!pod.refusal && !pod.spec.unplannable.empty())
      pod.refusal = Unplannable(pod.spec.unplannable);
    int64_t admitted = workload.replicas;
    const bool is_charged = i >= question.admitted_workloads;
    for (const QuotaRoom& quota :
         QuotaRooms(snapshot, {workload.name_space, {{pod.shape}}}, earlier)) {
      if (!is_charged || quota.sets >= admitted || pod.refusal) continue;
      admitted = quota.sets;
      wanted.quotas.insert_or_assign(wanted.groups.size(), ReasonFor(quota));
    }
    if (is_charged) earlier.push_back({workload.name_space, {{pod.shape, admitted}}});
    wanted.groups.push_back(
        {.workload = i, .count = workload.replicas, .unplaced = workload.replicas - admitted});
    wanted.list.Add(std::move(pod));
  }
}

}  // namespace

PodsToPlace FindPodsToPlace(const Snapshot& snapshot, const scaling::ScaleUpQuestion& question,
                            ShouldStop should_stop) {
  PodsToPlace wanted;
  AddWorkloads(snapshot, question, should_stop, wanted);
  for (const StoredPod& pod : question.pods) {
    if (pod.spec->role == StoredSpec::Role::kOrdinary) AddStored(pod, wanted);
  }
  if (!question.workloads.empty() || !question.pods.empty()) return wanted;
  std::vector<const StuckPod*> pods;
  pods.reserve(snapshot.stuck_pods.size());
  snapshot.stuck_pods.ForEach([&](const auto& pod) { pods.push_back(pod.get()); });
  for (size_t i = 0; i < pods.size(); ++i) {
    // They lie all over the heap, and waiting for each would take longer than the packing.
    const StuckPod* later = pods[std::min(i + 16, pods.size() - 1)];
    __builtin_prefetch(&later->spec);
    __builtin_prefetch(&later->identity);
    if (const char* why = WhyIgnored(*pods[i], snapshot, question)) {
      ++wanted.ignored[why];
    } else {
      AddStored(*pods[i], wanted);
    }
  }
  return wanted;
}

std::map<size_t, int64_t> AddPodsAhead(const Snapshot& snapshot,
                                       const scaling::ScaleUpQuestion& question, PodList& list) {
  std::map<size_t, int64_t> ahead;
  if (!question.held || question.workloads.empty()) return ahead;
  snapshot.stuck_pods.ForEach([&](const auto& pod) {
    if (pod->spec->role == StoredSpec::Role::kOrdinary && pod->spec->provisioning_request.empty() &&
        !snapshot.HasPlaceFor(*pod))
      ++ahead[list.Add(*pod)];
  });
  return ahead;
}

}  // namespace plimsoll::internal

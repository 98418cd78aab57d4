#include "estimator_core/provisioning/consumers.h"

#include <algorithm>
#include <optional>

namespace plimsoll::internal {

Consumers::Consumers(const Snapshot& snapshot) {
  const auto add = [&](const StoredPod& pod, bool is_bound) {
    if (pod.spec->provisioning_request.empty() || pod.identity->terminating) return false;
    by_request_[RequestKey(pod.identity->name_space, pod.spec->provisioning_request)].push_back(
        {&pod, is_bound});
    return true;
  };
  // Most clusters have none, and then this takes no time.
  if (snapshot.bound.consumers() > 0) {
    snapshot.nodes->present.ForEach([&](Slot slot) {
      bool has_any = false;
      for (const StoredPod& pod : snapshot.PodsOn(slot)) has_any |= add(pod, /*is_bound=*/true);
      if (has_any) nodes_.push_back(slot);
    });
  }
  snapshot.stuck_pods.ForEach([&](const auto& pod) { add(*pod, /*is_bound=*/false); });
}

std::vector<Consumers::Count> Consumers::Of(const ProvisioningRequest& request,
                                            absl::Span<const AdmittedPod> admitted) const {
  std::vector<Count> counts(request.pod_sets.size());
  const auto found = by_request_.find(RequestKey(request.name_space, request.name));
  if (found == by_request_.end()) return counts;
  for (const auto& [pod, is_bound] : found->second) {
    const auto likeness = [&, &own = *pod](size_t set) {
      const bool has_labels =
          std::ranges::all_of(admitted[set].spec.labels, [&](const auto& label) {
            return own.identity->labels.Find(label.first) == absl::string_view(label.second);
          });
      return std::pair(admitted[set].footprint == own.spec->footprint, has_labels);
    };
    std::optional<size_t> best;
    for (size_t set = 0; set < counts.size(); ++set) {
      const bool lacks_pod =
          counts[set].bound + counts[set].unschedulable < request.pod_sets[set].replicas;
      if (lacks_pod && (!best || likeness(set) > likeness(*best))) best = set;
    }
    if (best) ++(is_bound ? counts[*best].bound : counts[*best].unschedulable);
  }
  return counts;
}

}  // namespace plimsoll::internal

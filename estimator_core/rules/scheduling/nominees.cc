#include "estimator_core/rules/scheduling/nominees.h"

namespace plimsoll {

std::vector<Nominee> NomineesAhead(const Snapshot& snapshot, int32_t priority) {
  std::vector<Nominee> nominees;
  const auto& slots = *snapshot.nodes->by_name;
  snapshot.nominated_pods.ForEach([&](const std::shared_ptr<const NominatedPod>& pod) {
    const auto node = slots.find(pod->node);
    if (pod->priority >= priority && node != slots.end())
      nominees.push_back({pod.get(), node->second});
  });
  return nominees;
}

}  // namespace plimsoll

#include "estimator_core/scaling/down/utilization.h"

namespace plimsoll::scaling {

Utilization UtilizationOf(const StoredNode& node, absl::Span<const StoredPod> pods,
                          const ScaleDownQuestion& question) {
  const auto share_of = [&](absl::string_view resource) {
    absl::int128 requested = 0;
    absl::int128 allocatable = AmountOf(node.allocatable, resource);
    for (const StoredPod& pod : pods) {
      if (IsDisregarded(pod, question.drain)) continue;
      const int64_t amount = AmountOf(pod.spec->footprint, resource);
      if ((pod.spec->role == StoredSpec::Role::kDaemon && question.ignore_daemonsets_utilization) ||
          (pod.spec->role == StoredSpec::Role::kMirror &&
           question.ignore_mirror_pods_utilization)) {
        allocatable -= amount;
      } else {
        requested += amount;
      }
    }
    if (allocatable <= 0) return requested > 0 ? 1.0 : 0.0;
    return static_cast<double>(requested) / static_cast<double>(allocatable);
  };
  for (const absl::string_view gpu : kGpuResources) {
    if (AmountOf(node.allocatable, gpu) > 0) return {gpu, share_of(gpu), true};
  }
  const double cpu = share_of(kCpu);
  const double memory = share_of(kMemory);
  return cpu >= memory ? Utilization{kCpu, cpu} : Utilization{kMemory, memory};
}

}  // namespace plimsoll::scaling

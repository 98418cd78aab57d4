#include "estimator_core/scaling/down/utilization.h"

#include <map>

#include "estimator_core/devices/ledger.h"
#include "estimator_core/scaling/gpus.h"

namespace plimsoll::scaling {
namespace {

double RequestedShare(absl::string_view resource, const StoredNode& node,
                      absl::Span<const StoredPod> pods, const ScaleDownQuestion& question,
                      bool ignores_daemons) {
  absl::int128 requested = 0;
  absl::int128 allocatable = AmountOf(node.allocatable, resource);
  for (const StoredPod& pod : pods) {
    if (IsDisregarded(pod, question.drain)) continue;
    const int64_t amount = AmountOf(pod.spec->footprint, resource);
    if ((pod.spec->role == StoredSpec::Role::kDaemon && ignores_daemons) ||
        (pod.spec->role == StoredSpec::Role::kMirror && question.ignore_mirror_pods_utilization)) {
      allocatable -= amount;
    } else {
      requested += amount;
    }
  }
  if (allocatable <= 0) return requested > 0 ? 1.0 : 0.0;
  return static_cast<double>(requested) / static_cast<double>(allocatable);
}

}  // namespace

Utilization UtilizationOf(const StoredNode& node, absl::Span<const StoredPod> pods,
                          const ScaleDownQuestion& question, const NodeGroup* group) {
  bool ignores_daemons = question.ignore_daemonsets_utilization;
  if (group != nullptr)
    ignores_daemons = group->ignore_daemonsets_utilization.value_or(ignores_daemons);
  const auto share_of = [&](absl::string_view resource) {
    return RequestedShare(resource, node, pods, question, ignores_daemons);
  };
  // Of several sizes of slice, the busiest.
  std::optional<Utilization> of_gpus;
  for (const auto& [resource, amount] : node.allocatable) {
    if (amount <= 0 || !internal::IsGpu(resource)) continue;
    const double share = share_of(resource);
    if (!of_gpus || share > of_gpus->share) of_gpus = {resource, share, true};
  }
  if (of_gpus) return *of_gpus;
  const double cpu = share_of(kCpu);
  const double memory = share_of(kMemory);
  return cpu >= memory ? Utilization{kCpu, cpu} : Utilization{kMemory, memory};
}

}  // namespace plimsoll::scaling

namespace plimsoll::internal {

scaling::Utilization WithDevices(scaling::Utilization others, DeviceLedger& devices, Slot slot) {
  struct Stock {
    double in_use = 0;
    double all = 0;
  };
  std::map<absl::string_view, Stock> by_driver;
  for (const DeviceId id : devices.DevicesOn(slot)) {
    if (devices.index().NodesReaching(id) != nullptr) continue;
    Stock& stock = by_driver[devices.index()[id].slice->driver];
    stock.in_use += devices.IsInUse(id) ? 1 : 0;
    ++stock.all;
  }
  for (const auto& [driver, stock] : by_driver) {
    if (stock.in_use / stock.all > others.share) others = {driver, stock.in_use / stock.all, true};
  }
  return others;
}

}  // namespace plimsoll::internal

#include "estimator_core/snapshot/stored.h"

#include <memory>
#include <utility>

namespace plimsoll {

StoredNode StoredOf(const Node& node) {
  return {node.name,
          PackedLabels(node.labels),
          node.taints,
          node.cordoned,
          ToAmounts(node.allocatable),
          ToAmounts(node.capacity.empty() ? node.allocatable : node.capacity),
          node.condition};
}

StoredPod StoredOf(Pod pod) {
  pod.spec.footprint = PodFootprint(pod.requests);
  pod.spec.priority = pod.priority;
  pod.spec.anti_affinity = std::exchange(pod.profile.anti_affinity, {});
  pod.spec.host_ports = std::exchange(pod.profile.host_ports, {});
  return {std::move(pod.name), std::make_shared<const StoredSpec>(std::move(pod.spec)),
          std::make_shared<const PodProfile>(std::move(pod.profile)), pod.times};
}

}  // namespace plimsoll

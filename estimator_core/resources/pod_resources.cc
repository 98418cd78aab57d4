#include "estimator_core/resources/pod_resources.h"

#include <algorithm>

#include "absl/functional/function_ref.h"

namespace plimsoll {
namespace {

// Init containers run one by one, each beside the sidecars before it. Then all sidecars run beside
// the containers. `needs` is told whether the container keeps running.
ResourceList Peak(const PodResources& pod,
                  absl::FunctionRef<ResourceList(const ContainerResources&, bool)> needs) {
  ResourceList running;
  ResourceList peak;
  for (const ContainerResources& init : pod.init_containers) {
    if (init.sidecar) {
      running.Add(needs(init, true));
    } else {
      ResourceList during_init = needs(init, false);
      during_init.Add(running);
      peak.RaiseTo(during_init);
    }
  }
  for (const ContainerResources& container : pod.containers) running.Add(needs(container, true));
  running.RaiseTo(peak);
  return running;
}

ResourceList WithPodLevel(ResourceList total, const ResourceList& pod_level) {
  for (const auto& [resource, quantity] : pod_level) {
    if (IsPodLevelResource(resource)) total[resource] = quantity;
  }
  return total;
}

}  // namespace

bool IsPodLevelResource(absl::string_view resource) {
  return resource == kCpu || resource == kMemory || IsHugePages(resource);
}

ResourceList ContainerRequests(const PodResources& pod) {
  return Peak(pod, [&](const ContainerResources& container, bool keeps_running) {
    if (!keeps_running || !container.granted) return container.requests;
    ResourceList held = *container.granted;
    if (!pod.resize_infeasible) held.RaiseTo(container.requests);
    return held;
  });
}

ResourceList ContainerLimits(const PodResources& pod) {
  return Peak(pod, [](const ContainerResources& container, bool) { return container.limits; });
}

ResourceList PodRequests(const PodResources& pod) {
  ResourceList requests = WithPodLevel(ContainerRequests(pod), pod.pod_level_requests);
  for (const auto& [resource, wanted] : pod.pod_level_requests) {
    if (!pod.pod_level_granted || !IsPodLevelResource(resource)) continue;
    const Quantity granted = pod.pod_level_granted->Get(resource);
    requests[resource] = pod.resize_infeasible ? granted : std::max(granted, wanted);
  }
  requests.Add(pod.overhead);
  return requests;
}

ResourceList PodLimits(const PodResources& pod) {
  ResourceList limits = WithPodLevel(ContainerLimits(pod), pod.pod_level_limits);
  for (const auto& [resource, overhead] : pod.overhead) {
    const Quantity limit = limits.Get(resource);
    if (limit.positive()) limits[resource] = limit + overhead;
  }
  return limits;
}

}  // namespace plimsoll

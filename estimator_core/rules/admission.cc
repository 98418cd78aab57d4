#include "estimator_core/rules/admission.h"

#include <algorithm>
#include <utility>

namespace plimsoll {
namespace {

// A pod rides out a node's short outage unless it has a toleration for that key already, even one
// whose value matches nothing.
void AddDefaultTolerations(std::vector<Toleration>& tolerations) {
  for (const char* key : {"node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"}) {
    const bool has_own = std::ranges::any_of(tolerations, [&](const Toleration& own) {
      return (!own.key || own.key == key) && (!own.effect || own.effect == TaintEffect::kNoExecute);
    });
    if (!has_own) tolerations.push_back({.key = key, .effect = TaintEffect::kNoExecute});
  }
}

// Applies only to a pod with a pod-level limit. The containers' requests come before that limit,
// except for huge pages, whose request always equals their limit.
void DefaultPodLevelRequests(PodResources& pod) {
  if (pod.pod_level_limits.empty()) return;
  for (const auto& [resource, quantity] : ContainerRequests(pod)) {
    if ((resource == kCpu || resource == kMemory) && !pod.pod_level_requests.Has(resource)) {
      pod.pod_level_requests[resource] = quantity;
    }
  }
  pod.pod_level_requests.FillFrom(pod.pod_level_limits);
}

bool HasCpuOrMemory(const ResourceList& resources) {
  return resources.Get(kCpu).positive() || resources.Get(kMemory).positive();
}

// Overhead has no part in the QoS class.
bool IsBestEffort(const PodResources& pod) {
  if (!pod.pod_level_requests.empty() || !pod.pod_level_limits.empty()) {
    return !HasCpuOrMemory(pod.pod_level_requests) && !HasCpuOrMemory(pod.pod_level_limits);
  }
  return !HasCpuOrMemory(ContainerRequests(pod)) && !HasCpuOrMemory(ContainerLimits(pod));
}

}  // namespace

void DefaultRequestsFromLimits(PodResources& pod) {
  for (auto* containers : {&pod.init_containers, &pod.containers}) {
    for (ContainerResources& container : *containers) container.requests.FillFrom(container.limits);
  }
  DefaultPodLevelRequests(pod);
}

PodShape Admit(PodTemplate pod) {
  DefaultRequestsFromLimits(pod.resources);
  AddDefaultTolerations(pod.constraints.tolerations);
  return {.requests = PodRequests(pod.resources),
          .limits = PodLimits(pod.resources),
          .constraints = std::move(pod.constraints),
          .traits = std::move(pod.traits),
          .best_effort = IsBestEffort(pod.resources)};
}

PodShape AdmitFromRequests(ResourceList requests, NodeConstraints constraints,
                           std::string priority_class) {
  AddDefaultTolerations(constraints.tolerations);
  PodShape shape{.requests = std::move(requests),
                 .constraints = std::move(constraints),
                 .traits = {.priority_class = std::move(priority_class)}};
  for (const absl::string_view resource : {kCpu, kMemory}) {
    shape.limits[resource] = shape.requests.Get(resource);
  }
  shape.best_effort = !HasCpuOrMemory(shape.requests);
  return shape;
}

}  // namespace plimsoll

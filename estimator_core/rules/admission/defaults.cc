#include "estimator_core/rules/admission/defaults.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"

namespace plimsoll {
namespace {

bool HasPodLevel(const PodResources& pod) {
  return !pod.pod_level_requests.empty() || !pod.pod_level_limits.empty();
}

void DefaultPodLevelHugePages(PodResources& pod) {
  if (!HasPodLevel(pod)) return;
  for (const auto& [resource, quantity] : ContainerLimits(pod)) {
    if (IsHugePages(resource) && !pod.pod_level_requests.Has(resource) &&
        !pod.pod_level_limits.Has(resource)) {
      pod.pod_level_limits[resource] = quantity;
    }
  }
}

// Pod-level resources excuse the containers from a quota's demands.
std::vector<std::string> Unspecified(const PodResources& pod) {
  std::vector<std::string> entries;
  if (HasPodLevel(pod)) return entries;
  for (const auto* containers : {&pod.init_containers, &pod.containers}) {
    for (const ContainerResources& container : *containers) {
      for (const absl::string_view resource : {kCpu, kMemory}) {
        if (!container.requests.Has(resource))
          entries.push_back(absl::StrCat("requests.", resource));
        if (!container.limits.Has(resource)) entries.push_back(absl::StrCat("limits.", resource));
      }
    }
  }
  return entries;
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
  if (HasPodLevel(pod)) {
    return !HasCpuOrMemory(pod.pod_level_requests) && !HasCpuOrMemory(pod.pod_level_limits);
  }
  return !HasCpuOrMemory(ContainerRequests(pod)) && !HasCpuOrMemory(ContainerLimits(pod));
}

}  // namespace

// A pod rides out a node's short outage unless it has a toleration for that key already, even one
// whose value matches nothing.
void AddDefaultTolerations(std::vector<Toleration>& tolerations) {
  tolerations.reserve(tolerations.size() + 2);
  for (const char* key : {"node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"}) {
    const bool has_own = std::ranges::any_of(tolerations, [&](const Toleration& own) {
      return (!own.key || own.key == key) && (!own.effect || own.effect == TaintEffect::kNoExecute);
    });
    if (!has_own) tolerations.push_back({.key = key, .effect = TaintEffect::kNoExecute});
  }
}

void DefaultRequestsFromLimits(PodResources& pod) {
  for (auto* containers : {&pod.init_containers, &pod.containers}) {
    for (ContainerResources& container : *containers)
      DefaultRequests(container.limits, "its limit", container);
  }
  DefaultPodLevelHugePages(pod);
  DefaultPodLevelRequests(pod);
}

void DefaultRequests(const ResourceList& defaults, const std::string& source,
                     ContainerResources& container) {
  for (const auto& [resource, quantity] : defaults) {
    if (container.requests.Has(resource)) continue;
    container.requests[resource] = quantity;
    container.defaulted_by[resource] = source;
  }
}

PodShape ShapeOf(const PodTemplate& pod) {
  return {.requests = PodRequests(pod.resources),
          .limits = PodLimits(pod.resources),
          .constraints = pod.constraints,
          .traits = pod.traits,
          .best_effort = IsBestEffort(pod.resources),
          .unspecified = Unspecified(pod.resources)};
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

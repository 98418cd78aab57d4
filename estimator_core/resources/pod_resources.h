// How the resources of a pod's containers add up, as in Kubernetes 1.34.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "estimator_core/resources/resource_list.h"

namespace plimsoll {

struct ContainerResources {
  std::string name;
  ResourceList requests;
  ResourceList limits;
  // An init container that keeps running (restartPolicy: Always).
  bool sidecar = false;
  // What the kubelet reports as allocated or applied, whichever is more. It differs from `requests`
  // during an in-place resize.
  std::optional<ResourceList> granted;
  // Where the requests came from that the author did not write, by resource.
  std::map<std::string, std::string> defaulted_by;

  bool operator==(const ContainerResources&) const = default;
};

struct PodResources {
  std::vector<ContainerResources> init_containers;
  std::vector<ContainerResources> containers;
  ResourceList pod_level_requests;
  ResourceList pod_level_limits;
  ResourceList overhead;
  // The kubelet has refused the resize that the containers' requests ask for.
  bool resize_infeasible = false;
  // As `ContainerResources::granted`, for the pod-level requests.
  std::optional<ResourceList> pod_level_granted;

  bool operator==(const PodResources&) const = default;
};

// True for the resources that `spec.resources` may set.
bool IsPodLevelResource(absl::string_view resource);

// The most that the containers need at any one time, without pod-level values or overhead.
ResourceList ContainerRequests(const PodResources& pod);
ResourceList ContainerLimits(const PodResources& pod);

// What the pod holds on its node.
ResourceList PodRequests(const PodResources& pod);
// What the pod counts for under a quota's `limits.*`.
ResourceList PodLimits(const PodResources& pod);

}  // namespace plimsoll

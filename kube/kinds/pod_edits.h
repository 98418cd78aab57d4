// The changes that operators make to the pods that they are given.
#pragma once

#include <map>
#include <string>

#include "proto/k8s/pod.pb.h"

namespace plimsoll::kube {

// From resource to quantity.
using Amounts = std::map<std::string, std::string>;

// Adds the container if the pod has none of that name.
k8s::Container& ContainerNamed(const std::string& name, k8s::PodSpec& pod);
// Leaves the other resources as they are.
void SetResources(const Amounts& requests, const Amounts& limits, k8s::Container& container);

// As a strategic merge patch: maps are merged by key and containers and volumes by name, and
// tolerations and each sort of affinity are replaced.
void MergePod(k8s::PodTemplateSpec patch, k8s::PodTemplateSpec& pod);

// Adds a required anti-affinity term.
k8s::Affinity::ToPods::Term& AddAntiAffinity(const std::string& topology_key, k8s::PodSpec& pod);

}  // namespace plimsoll::kube

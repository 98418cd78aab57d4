// What the API server fills into a pod, whatever else is in the cluster.
#pragma once

#include <string>
#include <vector>

#include "estimator_core/model/pod_shape.h"

namespace plimsoll {

// Fills in the missing requests of the containers and of the pod.
void DefaultRequestsFromLimits(PodResources& pod);

// Fills in the container's missing requests, and notes `source` for the explanation.
void DefaultRequests(const ResourceList& defaults, const std::string& source,
                     ContainerResources& container);

void AddDefaultTolerations(std::vector<Toleration>& tolerations);

// Of a pod whose defaults are filled in.
PodShape ShapeOf(const PodTemplate& pod);

// For a pod of which only the total requests are known, as in Karmada's requests. Its CPU and
// memory limits are taken to equal them: a quota on those limits admits no pod with less.
PodShape AdmitFromRequests(ResourceList requests, NodeConstraints constraints,
                           std::string priority_class);

}  // namespace plimsoll

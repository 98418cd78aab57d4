// What the API server makes of a pod before quotas and kube-scheduler see it.
#pragma once

#include <string>

#include "estimator_core/model/pod_shape.h"

namespace plimsoll {

// Fills in the missing requests of the containers and of the pod.
void DefaultRequestsFromLimits(PodResources& pod);

// Fills in requests from limits, and adds the default tolerations.
PodShape Admit(PodTemplate pod);

// For a pod of which only the total requests are known, as in Karmada's requests. Its CPU and
// memory limits are taken to equal them: a quota on those limits admits no pod with less.
PodShape AdmitFromRequests(ResourceList requests, NodeConstraints constraints,
                           std::string priority_class);

}  // namespace plimsoll

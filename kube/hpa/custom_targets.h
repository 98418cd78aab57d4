// Scale targets of the kinds in the table, and KEDA's objects where no autoscaler stands for them.
#pragma once

#include <string>

#include "kube/hpa/objects.h"

namespace plimsoll::kube {

// Adds the ScaledJobs of the namespace, or of all if it is empty, and the ScaledObjects that have
// no autoscaler among `objects`.
void AddScalers(ObjectSource& source, const std::string& name_space, HpaObjects& objects);

// For a dump, once all its objects are added: reads the scalers and the autoscalers' custom
// targets.
void ReadKeptObjects(const std::string& name_space, HpaObjects& objects);

// `known` is what else was read of the target, and may be null. Its replicas and selector come
// first.
absl::StatusOr<hpa::ScaleTarget> ConvertCustomTarget(const CountedWorkload& workload,
                                                     const k8s::ScaleTarget* known);

hpa::Autoscaler AutoscalerFor(const CountedWorkload& scaler);

}  // namespace plimsoll::kube

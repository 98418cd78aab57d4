#pragma once

#include <string>

#include "estimator_core/hpa/report.h"
#include "kube/hpa/objects.h"

namespace plimsoll::kube {

// Joins each autoscaler of the namespace, or of all if that is empty, to its target and its
// metrics' values, and each pod to its usage.
hpa::Inputs InputsFrom(HpaObjects objects, const std::string& name_space);

}  // namespace plimsoll::kube

#pragma once

#include <map>
#include <string>
#include <vector>

#include "estimator_core/estimate/fit/prepare.h"

namespace plimsoll {

// `room` is the room before any new pod.
WorkloadReport ReportOn(const AdmittedPod& pod, const Prepared& prepared, const Room& room);

// The resource of which more would add a pod. If several are needed, the first.
Reason ScarcestResource(const PodClass& pods, const Room& room);

// The resource of which a whole set asks the largest share.
Reason ScarcestResource(const std::vector<RuledClass>& classes, const Room& room);

Reason ReasonFor(const QuotaRoom& quota);

// Sums `per_node` by the values of a node label, or by name if `label` is empty.
std::map<std::string, int32_t> SumBy(const Scene& scene, const std::string& label,
                                     const std::vector<int32_t>& per_node);

}  // namespace plimsoll

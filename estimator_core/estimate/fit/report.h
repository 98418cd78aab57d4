// The parts of Fit's answer that explain its count.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "estimator_core/estimate/fit/fit.h"
#include "estimator_core/trial/trial.h"

namespace plimsoll {

// The resource of which more would add a pod. If several are needed, the first.
Reason ScarcestResource(const PodClass& pods, const Room& room);

namespace internal {

// `room` is the room before any new pod.
WorkloadReport ReportOn(const AdmittedPod& pod, const Candidates& candidates, const Room& room);

// The resource of which a whole set asks the largest share.
Reason ScarcestResourceOfSet(absl::Span<const Candidates> classes, const Room& room);

// Sums `per_node` by the values of a node label, or by name if `label` is empty.
std::map<std::string, int32_t> SumByLabel(const RuleContext& context, const std::string& label,
                                          const std::vector<int32_t>& per_node);

}  // namespace internal
}  // namespace plimsoll

#pragma once

#include "estimator_core/estimate/fit/prepare.h"
#include "estimator_core/estimate/fit/report.h"

namespace plimsoll {

inline WorkloadReport ReportOn(const AdmittedPod& pod, const Prepared& prepared, const Room& room) {
  return internal::ReportOn(
      pod, {.pods = prepared.ruled.pods, .excluded_nodes = prepared.excluded_nodes}, room);
}

inline Reason ScarcestResource(const std::vector<RuledClass>& classes, const Room& room) {
  std::vector<internal::Candidates> set;
  set.reserve(classes.size());
  for (const RuledClass& ruled : classes) set.push_back({.pods = ruled.pods});
  return internal::ScarcestResourceOfSet(set, room);
}

inline std::map<std::string, int32_t> SumBy(const Scene& scene, const std::string& label,
                                            const std::vector<int32_t>& per_node) {
  return SumByLabel(scene, label, per_node);
}

}  // namespace plimsoll

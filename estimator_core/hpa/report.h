// What each HorizontalPodAutoscaler will ask for, and whether its maximum fits.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "estimator_core/estimate/fit/together.h"
#include "estimator_core/hpa/decision.h"

namespace plimsoll::hpa {

struct Inputs {
  // All those of their namespaces, since two that select the same pods stop each other.
  std::vector<Autoscaler> autoscalers;
  // By namespace. At least those that the autoscalers which are asked about select.
  std::map<std::string, std::vector<ScaledPod>> pods;
};

struct Headroom {
  // Its pods that hold room on a node, and are not on their way out.
  int32_t placed = 0;
  FitAnswer more;
  // Never above the autoscaler's maximum.
  int32_t reachable = 0;
};

}  // namespace plimsoll::hpa

namespace plimsoll::internal {

struct HpaReport {
  const hpa::Autoscaler* autoscaler = nullptr;
  hpa::Decision decision;
  // Unset if it cannot be known.
  std::optional<hpa::Headroom> headroom;
  std::vector<std::string> warnings;
};

struct HpaReports {
  std::vector<HpaReport> each;
  // Whether all of those with a known headroom can reach their maximums at the same time.
  TogetherAnswer together;
};

// The replicas that autoscalers' targets lack to their maximums.
struct LackingReplicas {
  std::vector<FitWorkload> workloads;
  // Of each of those, such as "Deployment/web".
  std::vector<std::string> names;
  // The targets that cannot be read.
  std::vector<std::string> not_modelled;
};
LackingReplicas ReplicasToMaximums(const hpa::Inputs& inputs);

// For the autoscalers called `name`, or all if that is empty. The result refers to `inputs`. The
// only error is DEADLINE_EXCEEDED, after `should_stop`.
absl::StatusOr<HpaReports> ReportOnHpas(const Snapshot& snapshot, const hpa::Inputs& inputs,
                                        const std::string& name, const hpa::Settings& settings,
                                        ShouldStop should_stop);

}  // namespace plimsoll::internal

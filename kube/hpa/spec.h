// From the messages of autoscaling to the core's types.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "estimator_core/hpa/autoscaler.h"
#include "proto/k8s/autoscaling.pb.h"

namespace plimsoll::kube {

// Leaves the target and the metrics' values out. It refuses what the API server would.
absl::Status ConvertAutoscaler(const k8s::HorizontalPodAutoscaler& autoscaler,
                               hpa::Autoscaler& out);

// The part of the metric that its type names.
const k8s::HorizontalPodAutoscaler::Source& SourceOf(
    const k8s::HorizontalPodAutoscaler::Metric& metric);

absl::StatusOr<LabelSelector> SelectorOf(const k8s::ScaleTarget& target);
absl::StatusOr<hpa::ScaleTarget> ConvertTarget(const k8s::ScaleTarget& target,
                                               const std::string& name);

absl::Status ConvertUsage(const k8s::PodMetrics& metrics, hpa::PodUsage& out);

// In kubectl's syntax. Requires: a valid selector.
std::string SelectorText(const k8s::LabelSelector& selector);

}  // namespace plimsoll::kube

#pragma once

#include <map>
#include <string>

#include "estimator_core/model/labels.h"
#include "kube/api/discovery.h"
#include "proto/k8s/autoscaling.pb.h"

namespace plimsoll::kube {

// The API's preferred version, or an error that says what is not installed.
absl::StatusOr<std::string> RequireMetricsApi(Discovery& discovery, const std::string& group);

// Asks custom.metrics.k8s.io and external.metrics.k8s.io as the controller does.
class MetricsApis {
 public:
  // An API that once takes `patience` to fail is not asked again.
  MetricsApis(JsonClient& api, Discovery& discovery, absl::Duration patience)
      : api_(api), discovery_(discovery), patience_(patience) {}

  // Adds the values of a Pods, Object or External metric to `out`.
  absl::Status Read(const k8s::HorizontalPodAutoscaler::Metric& metric,
                    const std::string& name_space, const LabelSelector& pods,
                    k8s::MetricReading& out);

 private:
  absl::StatusOr<ApiRequest> RequestFor(const k8s::HorizontalPodAutoscaler::Metric& metric,
                                        const std::string& api_version,
                                        const std::string& name_space, const LabelSelector& pods);

  JsonClient& api_;
  Discovery& discovery_;
  const absl::Duration patience_;
  std::map<std::string, absl::Status> hung_;
};

}  // namespace plimsoll::kube

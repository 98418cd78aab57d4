#include "kube/hpa/metrics_apis.h"

#include <chrono>

#include "absl/strings/str_cat.h"
#include "kube/convert/cluster_objects.h"
#include "kube/convert/selectors.h"
#include "kube/files/bind.h"
#include "kube/hpa/spec.h"

namespace plimsoll::kube {

absl::StatusOr<std::string> RequireMetricsApi(Discovery& discovery, const std::string& group) {
  const absl::StatusOr<std::vector<std::string>> versions = discovery.VersionsOf(group);
  if (versions.ok()) return versions->front();
  if (!absl::IsNotFound(versions.status())) return WithContext(group, versions.status());
  return absl::NotFoundError(absl::StrCat(
      "the cluster does not serve ", group, "; is ",
      group == "metrics.k8s.io" ? "metrics-server" : "a metrics adapter", " installed?"));
}

absl::StatusOr<ApiRequest> MetricsApis::RequestFor(
    const k8s::HorizontalPodAutoscaler::Metric& metric, const std::string& api_version,
    const std::string& name_space, const LabelSelector& pods) {
  const k8s::HorizontalPodAutoscaler::Source& source = SourceOf(metric);
  const k8s::ObjectName& object = source.described_object();
  const GroupKind kind{GroupOf(object.api_version()), object.kind()};
  ApiRequest request;
  std::string about;
  if (metric.type() == "Pods") {
    about = "pods/*/";
    request.query.emplace_back("labelSelector", FormatSelector(pods));
  } else if (metric.type() == "Object" && kind == GroupKind{"", "Namespace"}) {
    // Always the autoscaler's own.
    about = "metrics/";
  } else if (metric.type() == "Object") {
    PLIMSOLL_ASSIGN_OR_RETURN(const Discovery::Resource resource, discovery_.Find(kind));
    about = absl::StrCat(resource.plural, kind.group.empty() ? "" : ".", PathSegment(kind.group),
                         "/", PathSegment(object.name()), "/");
  }
  request.path =
      CollectionPath(api_version, name_space, about + PathSegment(source.metric().name()));
  if (const std::string selector = SelectorText(source.metric().selector()); !selector.empty())
    request.query.emplace_back(
        metric.type() == "External" ? "labelSelector" : "metricLabelSelector", selector);
  return request;
}

absl::Status MetricsApis::Read(const k8s::HorizontalPodAutoscaler::Metric& metric,
                               const std::string& name_space, const LabelSelector& pods,
                               k8s::MetricReading& out) {
  const std::string group =
      metric.type() == "External" ? "external.metrics.k8s.io" : "custom.metrics.k8s.io";
  PLIMSOLL_RETURN_IF_ERROR(hung_[group]);
  PLIMSOLL_ASSIGN_OR_RETURN(const std::string api_version, RequireMetricsApi(discovery_, group));
  PLIMSOLL_ASSIGN_OR_RETURN(const ApiRequest request,
                            RequestFor(metric, api_version, name_space, pods));
  const auto start = std::chrono::steady_clock::now();
  const absl::StatusOr<ApiJson> list = api_.Get(request.path, request.query);
  if (!list.ok()) {
    absl::Status failure = WithContext(group, list.status());
    if (absl::FromChrono(std::chrono::steady_clock::now() - start) >= patience_)
      hung_[group] = failure;
    return failure;
  }
  for (const ApiJson& item : ItemsAt(*list, {"items"})) {
    const ApiJson kept = {{"describedObject", {{"name", At(item, {"describedObject", "name"})}}},
                          {"value", At(item, {"value"})}};
    PLIMSOLL_RETURN_IF_ERROR(WithContext(group, BindJson(kept, *out.add_values())));
  }
  if (metric.type() != "Object" || out.values_size() == 1) return absl::OkStatus();
  return absl::DataLossError(
      absl::StrCat(group, " gave ", out.values_size(), " values for one object"));
}

}  // namespace plimsoll::kube

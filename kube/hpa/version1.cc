#include "kube/hpa/version1.h"

#include <string>

#include "absl/strings/ascii.h"
#include "estimator_core/base/errors.h"
#include "kube/convert/field_error.h"
#include "kube/convert/metadata.h"
#include "kube/files/bind.h"

namespace plimsoll::kube {
namespace {

std::string Uncapitalized(std::string word) {
  if (!word.empty()) word[0] = absl::ascii_tolower(word[0]);
  return word;
}

// `behavior` is kept under the names of its Go fields.
ApiJson WithSmallKeys(const ApiJson& value) {
  if (value.is_primitive()) return value;
  ApiJson result = ApiJson(value.type());
  for (const auto& entry : value.items()) {
    ApiJson inner = WithSmallKeys(entry.value());
    (value.is_array() ? result.emplace_back() : result[Uncapitalized(entry.key())]) =
        std::move(inner);
  }
  return result;
}

ApiJson UpgradedMetric(const ApiJson& metric) {
  const std::string type = TextAt(metric, {"type"});
  const std::string key = Uncapitalized(type);
  const ApiJson& old = At(metric, {key.c_str()});
  const auto either = [&](const char* first, const char* second) {
    return At(old, {old.contains(first) ? first : second});
  };
  const ApiJson average = either("targetAverageValue", "averageValue");
  const ApiJson source = {
      {"name", At(old, {"name"})},
      {"container", At(old, {"container"})},
      {"describedObject", At(old, {"target"})},
      {"metric",
       {{"name", At(old, {"metricName"})}, {"selector", either("selector", "metricSelector")}}},
      {"target",
       {{"type", average.is_null() ? "Value" : "AverageValue"},
        {"value", At(old, {"targetValue"})},
        {"averageValue", average},
        {"averageUtilization", At(old, {"targetAverageUtilization"})}}}};
  return {{"type", type}, {key, source}};
}

// Null if absent.
absl::StatusOr<ApiJson> JsonAnnotation(const k8s::ObjectMeta& metadata, const std::string& name) {
  const std::string text = AnnotationOf(metadata, "autoscaling.alpha.kubernetes.io/" + name);
  return ParseJson(text.empty() ? "null" : text);
}

absl::Status AddAnnotations(k8s::HorizontalPodAutoscaler& autoscaler) {
  k8s::HorizontalPodAutoscaler::Spec& spec = *autoscaler.mutable_spec();
  PLIMSOLL_ASSIGN_OR_RETURN(const ApiJson metrics,
                            JsonAnnotation(autoscaler.metadata(), "metrics"));
  for (const ApiJson& metric : ItemsAt(metrics, {}))
    PLIMSOLL_RETURN_IF_ERROR(BindJson(UpgradedMetric(metric), *spec.add_metrics()));
  PLIMSOLL_ASSIGN_OR_RETURN(const ApiJson conditions,
                            JsonAnnotation(autoscaler.metadata(), "conditions"));
  for (const ApiJson& condition : ItemsAt(conditions, {}))
    PLIMSOLL_RETURN_IF_ERROR(BindJson(condition, *autoscaler.mutable_status()->add_conditions()));
  PLIMSOLL_ASSIGN_OR_RETURN(const ApiJson behavior,
                            JsonAnnotation(autoscaler.metadata(), "behavior"));
  if (behavior.is_null() || spec.has_behavior()) return absl::OkStatus();
  return BindJson(WithSmallKeys(behavior), *spec.mutable_behavior());
}

}  // namespace

absl::Status UpgradeToVersion2(k8s::HorizontalPodAutoscaler& autoscaler) {
  k8s::HorizontalPodAutoscaler::Spec& spec = *autoscaler.mutable_spec();
  if (!spec.metrics().empty()) return absl::OkStatus();
  if (const absl::Status status = AddAnnotations(autoscaler); !status.ok())
    return FieldError("metadata.annotations", status.message());
  if (spec.has_target_cpu() || spec.metrics().empty()) {
    k8s::HorizontalPodAutoscaler::Metric& metric = *spec.add_metrics();
    metric.set_type("Resource");
    metric.mutable_resource()->set_name("cpu");
    metric.mutable_resource()->mutable_target()->set_type("Utilization");
    metric.mutable_resource()->mutable_target()->set_average_utilization(spec.target_cpu());
    spec.clear_target_cpu();
  }
  return absl::OkStatus();
}

}  // namespace plimsoll::kube

#include "kube/hpa/inputs.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "kube/convert/selectors.h"
#include "kube/hpa/custom_targets.h"
#include "kube/hpa/spec.h"

namespace plimsoll::kube {
namespace {

using Source = hpa::Metric::Source;
using Values = std::vector<hpa::Metric::Value>;

constexpr const char* kHint = "; `plimsoll snapshot --hpa` saves what autoscalers read";

hpa::Metric::Value ValueOf(const k8s::MetricValue& value) {
  return {value.described_object().name(),
          Quantity::Parse(value.value().string()).value_or(Quantity())};
}

// Whether the value could have come from the controller's query for the metric.
bool Answers(const k8s::MetricValue& value, const k8s::HorizontalPodAutoscaler::Source& wanted,
             Source type, const std::string& name_space) {
  const std::string& name = value.has_metric() ? value.metric().name() : value.metric_name();
  if (name != wanted.metric().name() || value.has_described_object() == (type == Source::kExternal))
    return false;
  if (type == Source::kExternal) {
    LabelSelector selector;
    ConvertLabelSelector(wanted.metric().selector(), selector).IgnoreError();
    // Some adapters do not repeat the labels.
    return value.metric_labels().empty() ||
           PackedLabels::From(value.metric_labels()).Match(selector);
  }
  if (SelectorText(value.has_metric() ? value.metric().selector() : value.selector()) !=
      SelectorText(wanted.metric().selector())) {
    return false;
  }
  const k8s::ObjectName& object = value.described_object();
  const std::string& kind = type == Source::kPods ? "Pod" : wanted.described_object().kind();
  if (object.kind() != kind) return false;
  if (kind == "Namespace") return object.name() == name_space;
  return object.namespace_() == name_space &&
         (type == Source::kPods || object.name() == wanted.described_object().name());
}

absl::StatusOr<Values> ValuesFor(const HpaObjects& objects, const HpaObjects::Key& autoscaler,
                                 const k8s::HorizontalPodAutoscaler::Metric& stated,
                                 const hpa::Metric& metric) {
  Values values;
  const auto own = objects.readings.find(autoscaler);
  if (own != objects.readings.end() && own->second.contains(metric.description)) {
    const k8s::MetricReading& reading = own->second.at(metric.description);
    if (reading.has_error()) return absl::UnavailableError(reading.error());
    std::ranges::transform(reading.values(), std::back_inserter(values), ValueOf);
    return values;
  }
  if (metric.source == Source::kResource || metric.source == Source::kContainerResource) {
    if (!objects.usage.empty()) return values;
    return absl::NotFoundError(
        absl::StrCat("the snapshot holds nothing from metrics.k8s.io", kHint));
  }
  for (const k8s::MetricValue& value : objects.loose_values) {
    if (!Answers(value, SourceOf(stated), metric.source, autoscaler.first)) continue;
    // A dump may hold the answers to two autoscalers' equal queries.
    if (metric.source == Source::kObject) values.clear();
    values.push_back(ValueOf(value));
  }
  if (!values.empty()) return values;
  return absl::NotFoundError(absl::StrCat(
      "the snapshot holds no value for it from ",
      metric.source == Source::kExternal ? "external" : "custom", ".metrics.k8s.io", kHint));
}

absl::StatusOr<hpa::ScaleTarget> TargetNamed(const HpaObjects& objects,
                                             const std::string& name_space,
                                             const k8s::ObjectName& name) {
  const HpaObjects::TargetKey key = HpaObjects::KeyOf(name_space, name);
  const auto found = objects.targets.find(key);
  const k8s::ScaleTarget* known = found != objects.targets.end() ? &found->second : nullptr;
  const auto custom = objects.custom_targets.find(key);
  const bool is_custom = custom != objects.custom_targets.end();
  if (is_custom && custom->second.ok()) return ConvertCustomTarget(*custom->second, known);
  if (known == nullptr) {
    return is_custom ? custom->second.status()
                     : absl::NotFoundError(absl::StrCat("there is no ", name.kind(), " ",
                                                        Quoted(name.name()), " with apiVersion ",
                                                        Quoted(name.api_version())));
  }
  absl::StatusOr<hpa::ScaleTarget> target = ConvertTarget(*known, name.name());
  if (is_custom && target.ok()) target->pod = custom->second.status();
  return target;
}

hpa::Autoscaler Joined(const HpaObjects& objects, const HpaObjects::Key& key,
                       const k8s::HorizontalPodAutoscaler& stated) {
  hpa::Autoscaler autoscaler;
  ConvertAutoscaler(stated, autoscaler).IgnoreError();
  autoscaler.target = TargetNamed(objects, key.first, stated.spec().scale_target_ref());
  for (int i = 0; i < stated.spec().metrics_size(); ++i) {
    hpa::Metric& metric = autoscaler.metrics[i];
    if (metric.values.ok())
      metric.values = ValuesFor(objects, key, stated.spec().metrics(i), metric);
  }
  return autoscaler;
}

}  // namespace

hpa::Inputs InputsFrom(HpaObjects objects, const std::string& name_space) {
  hpa::Inputs inputs;
  for (const auto& [key, autoscaler] : objects.autoscalers) {
    if (!name_space.empty() && key.first != name_space) continue;
    inputs.autoscalers.push_back(Joined(objects, key, autoscaler));
    inputs.pods[key.first];
  }
  for (const CountedWorkload& scaler : objects.scalers) {
    inputs.autoscalers.push_back(AutoscalerFor(scaler));
    inputs.pods[scaler.name_space];
  }
  std::ranges::sort(inputs.autoscalers, {}, [](const hpa::Autoscaler& each) {
    return std::tie(each.name_space, each.name, each.target_name);
  });
  for (const auto& [key, metrics] : objects.usage) {
    const auto [pod, is_gone] = objects.pods.try_emplace(key);
    if (is_gone)
      pod->second = {key.second, PackedLabels::From(metrics.metadata().labels()),
                     hpa::ScaledPod::Phase::kGone};
    ConvertUsage(metrics, pod->second.usage.emplace()).IgnoreError();
  }
  for (auto& [key, pod] : objects.pods) {
    if (const auto local = inputs.pods.find(key.first); local != inputs.pods.end())
      local->second.push_back(std::move(pod));
  }
  return inputs;
}

}  // namespace plimsoll::kube

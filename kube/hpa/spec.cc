#include "kube/hpa/spec.h"

#include <array>

#include "absl/strings/str_cat.h"
#include "kube/convert/metadata.h"
#include "kube/convert/pod_template.h"
#include "kube/convert/resources.h"
#include "kube/convert/selectors.h"

namespace plimsoll::kube {
namespace {

using Hpa = k8s::HorizontalPodAutoscaler;
using Source = hpa::Metric::Source;
using Target = hpa::Metric::Target;

// Bind has checked it.
Quantity ValueOf(const k8s::Quantity& quantity) {
  return Quantity::Parse(quantity.string()).value_or(Quantity());
}

// For most types the controller looks at which field is set, and not at the target's `type`.
absl::Status ConvertGoal(const Hpa::Target& target, hpa::Metric& out) {
  const bool is_resource =
      out.source == Source::kResource || out.source == Source::kContainerResource;
  const bool is_average = out.source == Source::kObject
                              ? target.type() == "AverageValue"
                              : out.source == Source::kPods || target.has_average_value();
  if (is_average) {
    out.target = Target::kAverageValue;
    out.goal = ValueOf(target.average_value());
  } else if (is_resource) {
    out.goal = Quantity::FromUnits(target.average_utilization());
  } else {
    out.target = Target::kValue;
    out.goal = ValueOf(target.value());
  }
  if (out.goal.positive()) return absl::OkStatus();
  const char* field = is_average ? "averageValue" : is_resource ? "averageUtilization" : "value";
  return absl::InvalidArgumentError(absl::StrCat("needs a positive target.", field));
}

// Saved snapshots refer to a metric by these words.
std::string Describe(const Hpa::Source& source, Source type) {
  if (type == Source::kResource) return source.name();
  if (type == Source::kContainerResource)
    return absl::StrCat(source.name(), " of container ", source.container());
  const std::string selector = SelectorText(source.metric().selector());
  const std::string name =
      absl::StrCat(source.metric().name(), selector.empty() ? "" : "{" + selector + "}");
  if (type == Source::kPods) return name + " of its pods";
  if (type == Source::kExternal) return "external " + name;
  return absl::StrCat(name, " of ", source.described_object().kind(), "/",
                      source.described_object().name());
}

absl::Status ConvertMetric(const Hpa::Metric& metric, hpa::Metric& out) {
  constexpr std::array<absl::string_view, 5> kTypes = {"Resource", "ContainerResource", "Pods",
                                                       "Object", "External"};
  PLIMSOLL_RETURN_IF_ERROR(ConvertName("type", metric.type(), kTypes, out.source));
  const Hpa::Source& source = SourceOf(metric);
  out.resource = source.name();
  if (out.source == Source::kContainerResource) out.container = source.container();
  if (source.name().empty() && source.metric().name().empty())
    return FieldError("type", "names a metric that has no name, or is not there");
  // The API server admits these two, and the controller then fails the metric.
  if (LabelSelector selector; !ConvertLabelSelector(source.metric().selector(), selector).ok()) {
    out.description = source.metric().name();
    out.values = absl::InvalidArgumentError("its selector is not valid");
    return absl::OkStatus();
  }
  out.description = Describe(source, out.source);
  if (const absl::Status goal = ConvertGoal(source.target(), out); !goal.ok()) out.values = goal;
  return absl::OkStatus();
}

absl::Status ConvertRules(const Hpa::Rules& rules, hpa::ScalingRules& out) {
  if (rules.has_select_policy()) {
    constexpr std::array<absl::string_view, 3> kNames = {"Max", "Min", "Disabled"};
    PLIMSOLL_RETURN_IF_ERROR(
        ConvertName("selectPolicy", rules.select_policy(), kNames, out.select));
  }
  if (rules.has_stabilization_window_seconds())
    out.window = absl::Seconds(rules.stabilization_window_seconds());
  // A product, as in Go, since a quotient can differ in the last bit.
  if (rules.has_tolerance())
    out.tolerance = static_cast<double>(ValueOf(rules.tolerance()).millis()) * 0.001;
  if (out.tolerance.value_or(0) < 0) return FieldError("tolerance", "must not be negative");
  return ForEachItem("policies", rules.policies(), [&](const Hpa::Rules::Policy& policy) {
    if (policy.value() <= 0) return FieldError("value", "must be positive");
    constexpr std::array<absl::string_view, 2> kNames = {"Pods", "Percent"};
    return ConvertName(
        "type", policy.type(), kNames,
        out.policies.emplace_back(hpa::ScalingRules::Policy{.value = policy.value()}).is_percent);
  });
}

absl::Status ConvertSpec(const Hpa::Spec& spec, hpa::Autoscaler& out) {
  const k8s::ObjectName& target = spec.scale_target_ref();
  if (target.kind().empty() || target.name().empty())
    return FieldError("scaleTargetRef", "needs a kind and a name");
  out.target_name = absl::StrCat(target.kind(), "/", target.name());
  out.min_replicas = spec.min_replicas();
  out.max_replicas = spec.max_replicas();
  if (out.min_replicas < 0) return FieldError("minReplicas", "must not be negative");
  if (out.max_replicas < std::max(out.min_replicas, 1))
    return FieldError("maxReplicas", "must be at least 1, and at least minReplicas");
  if (spec.has_behavior()) {
    hpa::Behavior& behavior = out.behavior.emplace();
    PLIMSOLL_RETURN_IF_ERROR(
        Within("behavior.scaleUp", ConvertRules(spec.behavior().scale_up(), behavior.up)));
    PLIMSOLL_RETURN_IF_ERROR(
        Within("behavior.scaleDown", ConvertRules(spec.behavior().scale_down(), behavior.down)));
  }
  return ForEachItem("metrics", spec.metrics(), [&](const Hpa::Metric& metric) {
    return ConvertMetric(metric, out.metrics.emplace_back());
  });
}

absl::StatusOr<PodTemplate> PodOf(const k8s::ScaleTarget& target, const std::string& name) {
  if (target.spec().template_().spec().containers().empty())
    return absl::NotFoundError("the target has no pod template at spec.template");
  v1::Workload workload;
  workload.set_name(name);
  *workload.mutable_pod_template() = target.spec().template_();
  *workload.mutable_volume_claim_templates() = target.spec().volume_claim_templates();
  PodTemplate pod;
  PLIMSOLL_RETURN_IF_ERROR(ConvertWorkload(workload, pod));
  return pod;
}

}  // namespace

absl::Status ConvertAutoscaler(const Hpa& autoscaler, hpa::Autoscaler& out) {
  out.name_space = NamespaceOf(autoscaler.metadata());
  out.name = autoscaler.metadata().name();
  out.last_seen_replicas = autoscaler.status().current_replicas();
  out.scaled_to_zero = std::ranges::any_of(autoscaler.status().conditions(), [](const auto& each) {
    return each.type() == "ScaledToZero" && each.status() == "True";
  });
  if (out.name.empty()) return FieldError("metadata.name", "is missing");
  return Within("spec", ConvertSpec(autoscaler.spec(), out));
}

const Hpa::Source& SourceOf(const Hpa::Metric& metric) {
  if (metric.type() == "Resource") return metric.resource();
  if (metric.type() == "ContainerResource") return metric.container_resource();
  if (metric.type() == "Pods") return metric.pods();
  return metric.type() == "Object" ? metric.object() : metric.external();
}

absl::StatusOr<LabelSelector> SelectorOf(const k8s::ScaleTarget& target) {
  if (target.has_error()) return absl::UnavailableError(target.error());
  k8s::LabelSelector stated = target.spec().selector();
  // As for a ReplicationController, whose selector has another form.
  if (stated.match_labels().empty() && stated.match_expressions().empty())
    *stated.mutable_match_labels() = target.spec().template_().metadata().labels();
  LabelSelector selector;
  if (target.status().selector().empty()) {
    PLIMSOLL_RETURN_IF_ERROR(Within("spec.selector", ConvertLabelSelector(stated, selector)));
  } else {
    PLIMSOLL_ASSIGN_OR_RETURN(selector, ParseSelector(target.status().selector()));
  }
  const auto compares = [](const Requirement& each) {
    return each.op == SelectorOperator::kGt || each.op == SelectorOperator::kLt;
  };
  if (selector.empty() || std::ranges::any_of(selector, compares))
    return absl::NotFoundError("it has no selector for its pods");
  return selector;
}

absl::StatusOr<hpa::ScaleTarget> ConvertTarget(const k8s::ScaleTarget& target,
                                               const std::string& name) {
  PLIMSOLL_ASSIGN_OR_RETURN(LabelSelector selector, SelectorOf(target));
  return hpa::ScaleTarget{std::max(target.spec().replicas(), 0),
                          std::max(target.status().replicas(), 0), std::move(selector),
                          PodOf(target, name)};
}

absl::Status ConvertUsage(const k8s::PodMetrics& metrics, hpa::PodUsage& out) {
  out.time = absl::FromUnixSeconds(metrics.timestamp().seconds());
  if (metrics.has_window() && !absl::ParseDuration(metrics.window(), &out.window))
    return FieldError("window", "must be a duration such as 15s");
  return ForEachItem(
      "containers", metrics.containers(), [&](const k8s::PodMetrics::Container& container) {
        return ConvertResources(
            "usage", container.usage(),
            out.containers.emplace_back(hpa::PodUsage::OfContainer{container.name()}).usage);
      });
}

std::string SelectorText(const k8s::LabelSelector& selector) {
  LabelSelector converted;
  ConvertLabelSelector(selector, converted).IgnoreError();
  return FormatSelector(converted);
}

}  // namespace plimsoll::kube

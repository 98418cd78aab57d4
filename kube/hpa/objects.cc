#include "kube/hpa/objects.h"

#include <algorithm>

#include "absl/time/clock.h"
#include "estimator_core/base/errors.h"
#include "estimator_core/rules/admission/defaults.h"
#include "kube/convert/metadata.h"
#include "kube/convert/resources.h"
#include "kube/files/bind.h"
#include "kube/hpa/spec.h"
#include "kube/hpa/version1.h"
#include "kube/kinds/read_workload.h"

namespace plimsoll::kube {
namespace {

using Phase = hpa::ScaledPod::Phase;

constexpr const char* kOwnVersion = "plimsoll/v1";

HpaObjects::Key NameOf(const k8s::ObjectMeta& metadata) {
  return {NamespaceOf(metadata), metadata.name()};
}

absl::Time TimeOf(const k8s::Time& time) { return absl::FromUnixSeconds(time.seconds()); }

void Saw(const k8s::Time& time, HpaObjects& out) {
  out.time = std::max(out.time, std::min(TimeOf(time), absl::Now()));
}

Phase PhaseOf(const k8s::Pod& pod) {
  const std::string& phase = pod.status().phase();
  // The API server gives a new pod this phase, so only a written one has none.
  if (phase == "Pending" || phase.empty()) return Phase::kPending;
  if (phase == "Running") return Phase::kRunning;
  if (phase == "Succeeded") return Phase::kSucceeded;
  return phase == "Failed" ? Phase::kFailed : Phase::kOther;
}

// Passes the bound message to `take`.
template <typename Message, typename Take>
absl::Status With(const Manifest& manifest, Take take) {
  Message message;
  PLIMSOLL_RETURN_IF_ERROR(Bind(manifest.body, message, BindAs::kStored));
  return take(message);
}

// A saved target comes before the workload itself, of which a saved snapshot has less.
absl::Status AddTarget(const Manifest& manifest, HpaObjects& out) {
  const bool is_saved = manifest.group == GroupOf(kOwnVersion);
  const bool is_built_in = FindKind(manifest.group, manifest.kind) && manifest.group == "apps";
  if (is_saved && manifest.kind != "ScaleTarget") return absl::OkStatus();
  const YamlNode* spec = manifest.body.Find("spec");
  if (!is_saved && !is_built_in && (spec == nullptr || spec->Find("replicas") == nullptr))
    return absl::OkStatus();
  k8s::ScaleTarget target;
  const absl::Status status = Bind(manifest.body, target, BindAs::kStored);
  if (is_saved || is_built_in) PLIMSOLL_RETURN_IF_ERROR(status);
  // Another kind's fields may mean something else.
  if (!status.ok()) {
    target.set_error(std::string(status.message()));
    target.mutable_metadata()->set_namespace_(std::string(manifest.name_space()));
    target.mutable_metadata()->set_name(std::string(manifest.name()));
  }
  const std::string name_space = NamespaceOf(target.metadata());
  if (is_saved) {
    out.targets[HpaObjects::KeyOf(name_space, target.of())].Swap(&target);
  } else {
    out.targets.try_emplace({name_space, manifest.group, manifest.kind, target.metadata().name()},
                            target);
  }
  return absl::OkStatus();
}

absl::Status AddTo(HpaObjects& out, const Manifest& manifest) {
  const auto is = [&](absl::string_view group, absl::string_view kind) {
    return manifest.kind == kind && manifest.group == group;
  };
  if (is("", "Pod")) {
    return With<k8s::Pod>(manifest, [&](const auto& pod) {
      out.AddPod(pod);
      return absl::OkStatus();
    });
  }
  if (is("autoscaling", "HorizontalPodAutoscaler"))
    return out.AddAutoscaler(
        [&](auto& message) { return Bind(manifest.body, message, BindAs::kStored); });
  if (is("metrics.k8s.io", "PodMetrics"))
    return With<k8s::PodMetrics>(manifest,
                                 [&](auto& metrics) { return out.AddUsage(std::move(metrics)); });
  if (is("custom.metrics.k8s.io", "MetricValue") ||
      is("external.metrics.k8s.io", "ExternalMetricValue"))
    return Bind(manifest.body, out.loose_values.emplace_back());
  if (!is(GroupOf(kOwnVersion), "MetricReading")) return AddTarget(manifest, out);
  return With<k8s::MetricReading>(manifest, [&](const auto& reading) {
    out.readings[NameOf(reading.metadata())][reading.metric()] = reading;
    return absl::OkStatus();
  });
}

Json ManifestOf(const char* api_version, const char* kind,
                const google::protobuf::Message& message) {
  Json manifest = {{"apiVersion", api_version}, {"kind", kind}};
  manifest.update(ToManifest(message));
  return manifest;
}

}  // namespace

HpaObjects::TargetKey HpaObjects::KeyOf(const std::string& name_space,
                                        const k8s::ObjectName& target) {
  return {name_space, GroupOf(target.api_version()), target.kind(), target.name()};
}

absl::Status HpaObjects::Add(const Manifest& manifest) {
  // Those of that group are many, and are kept as targets.
  if (manifest.group != "apps") kept.AddIfOfUse(manifest, *kinds);
  return InManifest(manifest, AddTo(*this, manifest));
}

void HpaObjects::AddCustomTarget(const KeptObject& object, ObjectSource& others) {
  Remarks remarks;
  custom_targets[{object.name_space, object.type.group, object.type.kind, object.name}] =
      ReadCustomWorkload(object, *kinds, others, remarks);
}

absl::Status HpaObjects::AddAutoscaler(Decode decode) {
  k8s::HorizontalPodAutoscaler autoscaler;
  PLIMSOLL_RETURN_IF_ERROR(decode(autoscaler));
  absl::Status status = UpgradeToVersion2(autoscaler);
  if (hpa::Autoscaler checked; status.ok()) status = ConvertAutoscaler(autoscaler, checked);
  // Without a UID a person wrote it, and would rather hear of the slip.
  if (!status.ok() && autoscaler.metadata().uid().empty()) return status;
  const Key key = NameOf(autoscaler.metadata());
  if (status.ok()) {
    autoscalers[key].Swap(&autoscaler);
  } else {
    set_aside[key] = {autoscaler.metadata(), std::string(status.message())};
  }
  return absl::OkStatus();
}

void HpaObjects::AddPod(const k8s::Pod& pod) {
  hpa::ScaledPod scaled{.name = pod.metadata().name(),
                        .labels = PackedLabels::From(pod.metadata().labels()),
                        .phase = PhaseOf(pod),
                        .is_bound = !pod.spec().node_name().empty(),
                        .is_terminating = pod.metadata().has_deletion_timestamp()};
  if (pod.status().has_start_time()) scaled.started = TimeOf(pod.status().start_time());
  if (const auto* ready = FindCondition(pod.status(), "Ready")) {
    scaled.readiness = {.since = TimeOf(ready->last_transition_time())};
    if (ready->status() == "True" || ready->status() == "False")
      scaled.readiness->is_ready = ready->status() == "True";
    Saw(ready->last_transition_time(), *this);
  }
  Saw(pod.metadata().creation_timestamp(), *this);
  // The snapshot has set such a pod aside, and names it. Here it is one without requests.
  if (!CheckResourceCount(pod.spec()).ok() ||
      !ConvertPodResources(pod.spec(), scaled.resources).ok())
    scaled.resources = {.containers = {{}}};
  if (pod.metadata().uid().empty()) DefaultRequestsFromLimits(scaled.resources);
  pods[NameOf(pod.metadata())] = std::move(scaled);
}

absl::Status HpaObjects::AddUsage(k8s::PodMetrics metrics) {
  hpa::PodUsage checked;
  PLIMSOLL_RETURN_IF_ERROR(ConvertUsage(metrics, checked));
  Saw(metrics.timestamp(), *this);
  usage[NameOf(metrics.metadata())].Swap(&metrics);
  return absl::OkStatus();
}

std::vector<Json> HpaObjects::ToManifests() const {
  std::vector<Json> manifests;
  for (const auto& [key, autoscaler] : autoscalers) {
    manifests.push_back(ManifestOf("autoscaling/v2", "HorizontalPodAutoscaler", autoscaler));
    const k8s::ObjectName& name = autoscaler.spec().scale_target_ref();
    const auto found = targets.find(KeyOf(key.first, name));
    if (found == targets.end()) continue;
    k8s::ScaleTarget target = found->second;
    *target.mutable_of() = name;
    target.mutable_metadata()->set_namespace_(key.first);
    manifests.push_back(ManifestOf(kOwnVersion, "ScaleTarget", target));
  }
  // Without a spec it is set aside again, so that answers from the snapshot name it too.
  for (const auto& [key, odd] : set_aside) {
    k8s::HorizontalPodAutoscaler bare;
    *bare.mutable_metadata() = odd.first;
    manifests.push_back(ManifestOf("autoscaling/v2", "HorizontalPodAutoscaler", bare));
  }
  for (const auto& [key, metrics] : usage)
    manifests.push_back(ManifestOf("metrics.k8s.io/v1beta1", "PodMetrics", metrics));
  for (const auto& [key, by_metric] : readings) {
    for (const auto& [metric, reading] : by_metric)
      manifests.push_back(ManifestOf(kOwnVersion, "MetricReading", reading));
  }
  for (const k8s::MetricValue& value : loose_values) {
    manifests.push_back(
        value.has_described_object()
            ? ManifestOf("custom.metrics.k8s.io/v1beta2", "MetricValue", value)
            : ManifestOf("external.metrics.k8s.io/v1beta1", "ExternalMetricValue", value));
  }
  return manifests;
}

}  // namespace plimsoll::kube

#include "kube/convert/scaling_objects.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_split.h"
#include "kube/convert/cluster_objects.h"
#include "kube/convert/device_objects.h"
#include "kube/convert/metadata.h"
#include "kube/convert/pod_template.h"
#include "kube/convert/selectors.h"

namespace plimsoll::kube {
namespace {

using Role = StoredSpec::Role;
using SafeToEvict = StoredSpec::SafeToEvict;

std::string LocalVolumeOf(const k8s::Pod& pod) {
  for (const k8s::Volume& volume : pod.spec().volumes()) {
    const k8s::Volume::Source& source = volume.inlined();
    if (!source.has_host_path() &&
        (!source.has_empty_dir() || source.empty_dir().medium() == "Memory")) {
      continue;
    }
    const std::vector<std::string> expendable =
        absl::StrSplit(AnnotationOf(pod.metadata(), kSafeVolumesAnnotation), absl::ByAnyChar(", "));
    if (std::ranges::count(expendable, volume.name()) == 0) return volume.name();
  }
  return "";
}

void ReadAnnotations(const k8s::ObjectMeta& metadata, StoredSpec& out) {
  for (const auto& [key, value] : metadata.annotations()) {
    if (key == kMirrorAnnotation) {
      out.role = Role::kMirror;
    } else if (key == kDaemonAnnotation && value == "true") {
      out.role = std::max(out.role, Role::kDaemon);
    } else if (key == kSafeToEvictAnnotation) {
      if (value == "true") out.safe_to_evict = SafeToEvict::kYes;
      if (value == "false") out.safe_to_evict = SafeToEvict::kNo;
      if (value == "on-completion") out.safe_to_evict = SafeToEvict::kOnCompletion;
    } else if (key == kConsumesAnnotation ||
               (key == kOldConsumesAnnotation && out.provisioning_request.empty())) {
      out.provisioning_request = value;
    } else if (key == kVpaUpdatesAnnotation) {
      out.is_sized_by_autoscaler = true;
    } else if (key == kScaleUpDelayAnnotation) {
      absl::ParseDuration(value, &out.scale_up_delay);
    }
  }
}

}  // namespace

StoredSpec StoredSpecOf(const k8s::Pod& pod) {
  StoredSpec spec;
  for (const k8s::OwnerReference& owner : pod.metadata().owner_references()) {
    if (!owner.controller()) continue;
    spec.controller = {GroupOf(owner.api_version()), owner.kind(), owner.name(), owner.uid()};
    if (owner.kind() == "DaemonSet") spec.role = Role::kDaemon;
  }
  ReadAnnotations(pod.metadata(), spec);
  // A mirror pod's controller is its node, which would give each a spec of its own.
  if (spec.role == Role::kMirror) spec.controller.reset();
  if (!internal::ConvertResourceClaims(pod.spec(), spec.resource_claims).ok())
    spec.unplannable = kDeviceClaims;
  if (spec.role != Role::kOrdinary) return spec;

  spec.local_volume = LocalVolumeOf(pod);
  for (const k8s::Volume& volume : pod.spec().volumes()) {
    spec.has_empty_dir |= volume.inlined().has_empty_dir();
    if (volume.inlined().has_ephemeral()) spec.ephemeral_volumes.push_back(volume.name());
  }
  spec.preempts = pod.spec().preemption_policy() != "Never";
  PodTemplate rules;
  if (const absl::Status status = ConvertStoredRules(pod, rules); !status.ok())
    spec.unplannable = absl::StrCat("rules that cannot be read (", status.message(), ")");

  spec.constraints = std::move(rules.constraints);
  spec.affinity = std::move(rules.affinity);
  spec.spread = std::move(rules.spread);
  spec.not_modelled = std::move(rules.not_modelled);
  return spec;
}

PodTimes TimesOf(const k8s::Pod& pod) {
  PodTimes times{.created = pod.metadata().creation_timestamp().seconds()};
  times.is_pending = pod.status().phase() == "Pending" && !pod.spec().node_name().empty();
  const auto* ready = FindCondition(pod.status(), "Ready");
  times.is_unready = ready != nullptr && ready->status() != "True";
  times.started = static_cast<uint32_t>(
      std::clamp<int64_t>(pod.status().start_time().seconds(), 0, UINT32_MAX));
  if (pod.metadata().has_deletion_timestamp()) {
    const auto bounded = [](int64_t seconds) {
      return std::clamp(seconds, int64_t{0}, int64_t{1} << 40);
    };
    times.gone_by = bounded(pod.metadata().deletion_timestamp().seconds()) +
                    bounded(pod.spec().termination_grace_period_seconds());
  }
  return times;
}

absl::Status Convert(const k8s::DaemonSet& daemons, DaemonSet& out) {
  out = {NamespaceOf(daemons.metadata()), daemons.metadata().name()};
  PodTemplate pod;
  PLIMSOLL_RETURN_IF_ERROR(
      Within("spec.template", ConvertPodTemplate(daemons.spec().template_(), pod)));
  internal::AddDaemonTolerations(daemons.spec().template_().spec(), pod);
  out.pod = std::move(pod);
  return absl::OkStatus();
}

absl::Status Convert(const k8s::PodDisruptionBudget& budget, DisruptionBudget& out) {
  out = {.name_space = NamespaceOf(budget.metadata()),
         .name = budget.metadata().name(),
         .disruptions_allowed = budget.status().disruptions_allowed()};
  const int32_t desired = budget.status().desired_healthy();
  out.lets_unready_go = budget.spec().unhealthy_pod_eviction_policy() == "AlwaysAllow" ||
                        (desired > 0 && budget.status().current_healthy() >= desired);
  // A dump that someone has written or trimmed may lack observedGeneration, and is believed.
  out.is_stale = budget.status().has_observed_generation() &&
                 budget.status().observed_generation() < budget.metadata().generation();
  if (out.is_stale) out.disruptions_allowed = 0;
  if (!budget.spec().has_selector()) return absl::OkStatus();
  absl::Status status = Within(
      "spec.selector", ConvertLabelSelector(budget.spec().selector(), out.selector.emplace()));
  // Any pod of its namespace may be one that it protects.
  if (!status.ok()) out = {out.name_space, out.name, LabelSelector()};
  return status;
}

absl::Status Convert(const k8s::ConfigMap& config, ExpanderPriorities& out) {
  const auto text = config.data().find("priorities");
  out = {NamespaceOf(config.metadata()), config.metadata().name(),
         text == config.data().end() ? "" : text->second};
  return absl::OkStatus();
}

}  // namespace plimsoll::kube

namespace plimsoll::internal {

void AddDaemonTolerations(const k8s::PodSpec& spec, PodTemplate& pod) {
  const auto tolerate = [&](const char* condition, TaintEffect effect) {
    pod.constraints.tolerations.push_back(
        {.key = absl::StrCat("node.kubernetes.io/", condition), .effect = effect});
  };
  for (const char* each : {"not-ready", "unreachable"}) tolerate(each, TaintEffect::kNoExecute);
  for (const char* each : {"disk-pressure", "memory-pressure", "pid-pressure", "unschedulable"})
    tolerate(each, TaintEffect::kNoSchedule);
  if (spec.host_network()) tolerate("network-unavailable", TaintEffect::kNoSchedule);
}

}  // namespace plimsoll::internal

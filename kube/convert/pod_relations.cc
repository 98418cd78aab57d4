#include "kube/convert/pod_relations.h"

#include "kube/convert/metadata.h"
#include "kube/convert/request_limits.h"
#include "kube/convert/selectors.h"

namespace plimsoll::kube {
namespace {

constexpr const char* kAffinityField =
    "affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution";
constexpr const char* kAntiAffinityField =
    "affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution";

// Terms and spread constraints share these fields.
template <typename Message, typename Rule>
absl::Status ConvertCommon(const Message& message, Rule& out) {
  out.topology_key = message.topology_key();
  if (out.topology_key.empty()) return FieldError("topologyKey", "is missing");
  out.match_label_keys.assign(message.match_label_keys().begin(), message.match_label_keys().end());
  if (!message.has_label_selector()) return absl::OkStatus();
  return Within("labelSelector",
                ConvertLabelSelector(message.label_selector(), out.selector.emplace()));
}

absl::Status ConvertTerms(absl::string_view field, const k8s::Affinity::ToPods& affinity,
                          std::vector<PodAffinityTerm>& out) {
  return ForEachItem(field, affinity.required(), [&](const k8s::Affinity::ToPods::Term& term) {
    PodAffinityTerm& added = out.emplace_back();
    PLIMSOLL_RETURN_IF_ERROR(ConvertCommon(term, added));
    added.namespaces.assign(term.namespaces().begin(), term.namespaces().end());
    added.mismatch_label_keys.assign(term.mismatch_label_keys().begin(),
                                     term.mismatch_label_keys().end());
    if (!term.has_namespace_selector()) return absl::OkStatus();
    return Within("namespaceSelector", ConvertLabelSelector(term.namespace_selector(),
                                                            added.namespace_selector.emplace()));
  });
}

absl::Status AddSpread(const k8s::TopologySpreadConstraint& spread,
                       std::vector<SpreadConstraint>& out) {
  constexpr std::array<absl::string_view, 2> kActions = {"ScheduleAnyway", "DoNotSchedule"};
  constexpr std::array<absl::string_view, 2> kPolicies = {"Ignore", "Honor"};
  bool is_required = false;
  PLIMSOLL_RETURN_IF_ERROR(
      ConvertName("whenUnsatisfiable", spread.when_unsatisfiable(), kActions, is_required));
  if (!is_required) return absl::OkStatus();

  SpreadConstraint& added = out.emplace_back();
  added.max_skew = spread.max_skew();
  if (added.max_skew <= 0) return FieldError("maxSkew", "must be positive");
  if (spread.has_min_domains()) added.min_domains = spread.min_domains();
  if (added.min_domains <= 0) return FieldError("minDomains", "must be positive");
  if (spread.has_node_affinity_policy()) {
    PLIMSOLL_RETURN_IF_ERROR(ConvertName("nodeAffinityPolicy", spread.node_affinity_policy(),
                                         kPolicies, added.honors_node_affinity));
  }
  if (spread.has_node_taints_policy()) {
    PLIMSOLL_RETURN_IF_ERROR(ConvertName("nodeTaintsPolicy", spread.node_taints_policy(), kPolicies,
                                         added.honors_taints));
  }
  return ConvertCommon(spread, added);
}

// On the host's network every port is a host port. An init container's are free again by the time
// the pod runs, unless it is a sidecar.
std::vector<PortUse> HostPortsOf(const k8s::PodSpec& spec) {
  std::vector<PortUse> ports;
  const auto add = [&](const k8s::Container& container) {
    for (const k8s::Container::Port& port : container.ports()) {
      const int32_t number =
          port.host_port() == 0 && spec.host_network() ? port.container_port() : port.host_port();
      if (number <= 0) continue;
      ports.push_back({port.host_ip() == "0.0.0.0" ? "" : port.host_ip(),
                       port.protocol().empty() ? "TCP" : port.protocol(), number});
    }
  };
  for (const k8s::Container& init : spec.init_containers()) {
    if (init.restart_policy() == "Always") add(init);
  }
  for (const k8s::Container& container : spec.containers()) add(container);
  return ports;
}

}  // namespace

absl::Status ConvertProfile(const k8s::Pod& pod, PodProfile& out) {
  const k8s::ObjectMeta& metadata = pod.metadata();
  out.name_space = NamespaceOf(metadata);
  out.labels = PackedLabels::From(metadata.labels());
  out.terminating = metadata.has_deletion_timestamp();
  out.host_ports = HostPortsOf(pod.spec());
  for (const k8s::Volume& volume : pod.spec().volumes()) {
    if (volume.inlined().has_persistent_volume_claim()) {
      out.claims.push_back(volume.inlined().persistent_volume_claim().claim_name());
    } else if (volume.inlined().has_ephemeral()) {
      out.claims.push_back(absl::StrCat(metadata.name(), "-", volume.name()));
    }
  }
  return ConvertTerms(kAntiAffinityField, pod.spec().affinity().pod_anti_affinity(),
                      out.anti_affinity);
}

absl::Status ConvertRelations(const k8s::PodSpec& spec, PodTemplate& out) {
  constexpr const char* kSpreadField = "topologySpreadConstraints";
  const k8s::Affinity& affinity = spec.affinity();
  out.host_ports = HostPortsOf(spec);
  PLIMSOLL_RETURN_IF_ERROR(CheckLimit("containers.ports", out.host_ports.size(), kMaxHostPorts));
  PLIMSOLL_RETURN_IF_ERROR(
      CheckLimit(kAffinityField, affinity.pod_affinity().required_size(), kMaxPodTerms));
  PLIMSOLL_RETURN_IF_ERROR(
      CheckLimit(kAntiAffinityField, affinity.pod_anti_affinity().required_size(), kMaxPodTerms));
  PLIMSOLL_RETURN_IF_ERROR(
      CheckLimit(kSpreadField, spec.topology_spread_constraints_size(), kMaxPodTerms));
  PLIMSOLL_RETURN_IF_ERROR(ConvertTerms(kAffinityField, affinity.pod_affinity(), out.affinity));
  PLIMSOLL_RETURN_IF_ERROR(
      ConvertTerms(kAntiAffinityField, affinity.pod_anti_affinity(), out.anti_affinity));
  return ForEachItem(kSpreadField, spec.topology_spread_constraints(),
                     [&](const auto& each) { return AddSpread(each, out.spread); });
}

bool UsesDefaultScheduler(const k8s::PodSpec& spec) {
  return spec.scheduler_name().empty() || spec.scheduler_name() == "default-scheduler";
}

}  // namespace plimsoll::kube

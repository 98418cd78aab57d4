#include "kube/convert/pod_template.h"

#include <algorithm>

#include "estimator_core/base/errors.h"
#include "kube/convert/field_error.h"
#include "kube/convert/node_constraints.h"
#include "kube/convert/request_limits.h"
#include "kube/convert/resources.h"

namespace plimsoll::kube {
namespace {

absl::Status CheckSize(const k8s::ResourceRequirements& resources) {
  return CheckLimit("resources", std::max(resources.requests().size(), resources.limits().size()),
                    kMaxResourcesPerList);
}

absl::Status CheckSize(absl::string_view field,
                       const google::protobuf::RepeatedPtrField<k8s::Container>& containers) {
  PLIMSOLL_RETURN_IF_ERROR(CheckLimit(field, containers.size(), kMaxContainers));
  return ForEachItem(field, containers,
                     [](const auto& each) { return CheckSize(each.resources()); });
}

absl::Status CheckSize(const k8s::PodSpec& spec) {
  if (spec.containers().empty()) return FieldError("containers", "must not be empty");
  PLIMSOLL_RETURN_IF_ERROR(CheckSize("containers", spec.containers()));
  PLIMSOLL_RETURN_IF_ERROR(CheckSize("initContainers", spec.init_containers()));
  PLIMSOLL_RETURN_IF_ERROR(CheckSize(spec.resources()));
  PLIMSOLL_RETURN_IF_ERROR(CheckLimit("overhead", spec.overhead().size(), kMaxResourcesPerList));
  return CheckLimit("tolerations", spec.tolerations_size(), kMaxTolerations);
}

bool CrossesNamespaces(const k8s::Affinity::ToPods& affinity) {
  const auto crosses = [](const k8s::Affinity::ToPods::Term& term) {
    return !term.namespaces().empty() || term.has_namespace_selector();
  };
  return std::ranges::any_of(affinity.required(), crosses) ||
         std::ranges::any_of(affinity.preferred(),
                             [&](const auto& each) { return crosses(each.pod_affinity_term()); });
}

bool UsesHostPorts(const k8s::PodSpec& spec) {
  const auto uses = [&](const k8s::Container& container) {
    return std::ranges::any_of(container.ports(), [&](const k8s::Container::Port& port) {
      return spec.host_network() || port.host_port() != 0;
    });
  };
  return std::ranges::any_of(spec.containers(), uses) ||
         std::ranges::any_of(spec.init_containers(), uses);
}

}  // namespace

absl::Status ConvertPodTemplate(const k8s::PodSpec& spec, PodTemplate& out) {
  PLIMSOLL_RETURN_IF_ERROR(CheckSize(spec));
  PLIMSOLL_RETURN_IF_ERROR(ConvertPodResources(spec, out.resources));

  const k8s::Affinity& affinity = spec.affinity();
  out.traits = {.priority_class = spec.priority_class_name(),
                .has_deadline = spec.has_active_deadline_seconds(),
                .cross_namespace_affinity = CrossesNamespaces(affinity.pod_affinity()) ||
                                            CrossesNamespaces(affinity.pod_anti_affinity())};

  out.constraints.node_selector.insert(spec.node_selector().begin(), spec.node_selector().end());
  if (affinity.node_affinity().has_required()) {
    PLIMSOLL_RETURN_IF_ERROR(
        Within("affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution",
               ConvertNodeAffinity(affinity.node_affinity().required(),
                                   out.constraints.affinity.emplace())));
  }
  return ForEachItem("tolerations", spec.tolerations(), [&](const auto& toleration) {
    return ConvertToleration(toleration, out.constraints.tolerations);
  });
}

std::vector<std::string> NotModelledIn(const k8s::PodSpec& spec) {
  std::vector<std::string> names;
  const auto note = [&](bool applies, const char* name) {
    if (applies) names.emplace_back(name);
  };
  note(UsesHostPorts(spec), "host ports");
  note(!spec.affinity().pod_affinity().required().empty(), "pod affinity");
  note(!spec.affinity().pod_anti_affinity().required().empty(), "pod anti-affinity");
  note(std::ranges::any_of(
           spec.topology_spread_constraints(),
           [](const auto& spread) { return spread.when_unsatisfiable() != "ScheduleAnyway"; }),
       "topology spread");
  note(std::ranges::any_of(spec.volumes(),
                           [](const k8s::Volume& volume) {
                             return volume.inlined().has_persistent_volume_claim() ||
                                    volume.inlined().has_ephemeral();
                           }),
       "persistent volumes");
  note(!spec.runtime_class_name().empty(), "RuntimeClass");
  note(!spec.resource_claims().empty(), "device claims");
  note(!spec.scheduling_gates().empty(), "scheduling gates");
  note(!spec.scheduler_name().empty() && spec.scheduler_name() != "default-scheduler",
       "another scheduler");
  note(!spec.node_name().empty(), "nodeName");
  return names;
}

}  // namespace plimsoll::kube

#include "kube/convert/pod_template.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "estimator_core/base/errors.h"
#include "estimator_core/rules/admission/steps.h"
#include "kube/convert/device_objects.h"
#include "kube/convert/field_error.h"
#include "kube/convert/gangs.h"
#include "kube/convert/node_constraints.h"
#include "kube/convert/pod_relations.h"
#include "kube/convert/request_limits.h"
#include "kube/convert/resources.h"
#include "kube/convert/scaling_objects.h"
#include "kube/convert/storage_objects.h"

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
  PLIMSOLL_RETURN_IF_ERROR(CheckResourceCount(spec));
  PLIMSOLL_RETURN_IF_ERROR(CheckLimit("overhead", spec.overhead().size(), kMaxResourcesPerList));
  PLIMSOLL_RETURN_IF_ERROR(CheckLimit("volumes", spec.volumes_size(), kMaxVolumes));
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

// The API server refuses any other name, so it is most likely a slip, such as "Memory".
absl::Status CheckResourceNames(const k8s::ResourceRequirements& resources, bool pod_level) {
  for (const auto& [field, list] :
       {std::pair("requests", &resources.requests()), std::pair("limits", &resources.limits())}) {
    for (const auto& [name, quantity] : *list) {
      if (IsPodLevelResource(name)) continue;
      if (!pod_level && (name == kEphemeralStorage || absl::StrContains(name, '/'))) continue;
      return FieldError(
          absl::StrCat("resources.", field, "[", Quoted(name), "]"),
          pod_level ? "is not cpu, memory or hugepages-SIZE; other resources go in a container"
                    : "is not cpu, memory, ephemeral-storage, hugepages-SIZE or DOMAIN/NAME");
    }
  }
  return absl::OkStatus();
}

absl::Status CheckContainers(const k8s::PodSpec& spec) {
  const auto check = [](const k8s::Container& each) {
    const std::string& policy = each.restart_policy();
    if (!policy.empty() && policy != "Always" && policy != "OnFailure" && policy != "Never") {
      return FieldError("restartPolicy",
                        Quoted(policy) + " is not one of Always, OnFailure, Never");
    }
    return CheckResourceNames(each.resources(), /*pod_level=*/false);
  };
  PLIMSOLL_RETURN_IF_ERROR(ForEachItem("containers", spec.containers(), check));
  PLIMSOLL_RETURN_IF_ERROR(ForEachItem("initContainers", spec.init_containers(), check));
  return CheckResourceNames(spec.resources(), /*pod_level=*/true);
}

std::vector<std::string> FactsOf(const k8s::PodSpec& spec) {
  std::vector<std::string> facts;
  if (spec.host_network() && !spec.host_users())
    facts.emplace_back("hostNetwork,hostUsers=true,false");
  for (const auto* containers : {&spec.init_containers(), &spec.containers()}) {
    for (const k8s::Container& container : *containers) {
      for (const auto& rule : container.restart_policy_rules())
        facts.push_back("restartPolicyRules=" + rule.action());
    }
  }
  return facts;
}

absl::Status ConvertConstraints(const k8s::PodSpec& spec, NodeConstraints& out) {
  out.facts = FactsOf(spec);
  out.node_selector.insert(spec.node_selector().begin(), spec.node_selector().end());
  if (spec.affinity().node_affinity().has_required()) {
    PLIMSOLL_RETURN_IF_ERROR(Within(
        "affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution",
        ConvertNodeAffinity(spec.affinity().node_affinity().required(), out.affinity.emplace())));
  }
  return ForEachItem("tolerations", spec.tolerations(), [&](const auto& toleration) {
    return ConvertToleration(toleration, out.tolerations);
  });
}

bool IsDiskWithoutClaim(const k8s::Volume& volume) {
  const k8s::Volume::Source& source = volume.inlined();
  return source.has_gce_persistent_disk() || source.has_aws_elastic_block_store() ||
         source.has_iscsi() || source.has_rbd() || source.has_cinder() || source.has_azure_disk();
}

absl::Status ConvertVolume(const k8s::Volume& volume, PodTemplate& out) {
  const k8s::Volume::Source& source = volume.inlined();
  if (source.has_persistent_volume_claim())
    out.shared_claims.push_back(source.persistent_volume_claim().claim_name());
  if (!source.has_ephemeral()) return absl::OkStatus();
  Claim& claim = out.own_claims.emplace_back();
  const absl::Status status = Convert(source.ephemeral().volume_claim_template(), claim);
  claim.name = volume.name();
  return Within("ephemeral.volumeClaimTemplate", status);
}

void NoteWhatIsNotModelled(const k8s::PodSpec& spec, std::vector<std::string>& names) {
  if (std::ranges::any_of(spec.volumes(), IsDiskWithoutClaim))
    names.emplace_back("disks mounted without a claim");
  if (!spec.scheduling_gates().empty()) names.emplace_back("scheduling gates (schedulingGates)");
  if (spec.has_workload_ref()) names.emplace_back("gang scheduling (workloadRef)");
  if (spec.has_scheduling_group()) names.emplace_back("gang scheduling (schedulingGroup)");
  if (!UsesDefaultScheduler(spec))
    names.push_back("another scheduler (schedulerName " + Quoted(spec.scheduler_name()) + ")");
  if (std::ranges::any_of(spec.tolerations(), [](const auto& each) {
        return each.operator_() == "Lt" || each.operator_() == "Gt";
      })) {
    names.emplace_back("tolerations with Lt or Gt");
  }
}

absl::Status ConvertSpec(const k8s::PodSpec& spec, PodTemplate& out) {
  PLIMSOLL_RETURN_IF_ERROR(CheckSize(spec));
  PLIMSOLL_RETURN_IF_ERROR(CheckContainers(spec));
  PLIMSOLL_RETURN_IF_ERROR(ConvertPodResources(spec, out.resources));
  PLIMSOLL_RETURN_IF_ERROR(ConvertConstraints(spec, out.constraints));
  PLIMSOLL_RETURN_IF_ERROR(ConvertRelations(spec, out));
  out.traits = ScopeTraitsOf(spec);
  out.runtime_class = spec.runtime_class_name();
  out.node_name = spec.node_name();
  out.preempts = spec.preemption_policy() != "Never";
  if (!spec.preemption_policy().empty()) out.stated_preempts = out.preempts;
  if (spec.has_priority()) out.stated_priority = spec.priority();
  if (!out.node_name.empty())
    out.not_modelled.emplace_back("the kubelet's own admission (nodeName)");
  NoteWhatIsNotModelled(spec, out.not_modelled);
  PLIMSOLL_RETURN_IF_ERROR(internal::ConvertResourceClaims(spec, out.resource_claims));
  return ForEachItem("volumes", spec.volumes(),
                     [&](const auto& each) { return ConvertVolume(each, out); });
}

absl::Status ConvertNewDeviceClaims(const v1::Workload& workload, PodTemplate& out) {
  PLIMSOLL_RETURN_IF_ERROR(
      CheckLimit("new_resource_claims",
                 workload.new_resource_claims_size() + workload.new_resource_claim_templates_size(),
                 kMaxDeviceClaims));
  PLIMSOLL_RETURN_IF_ERROR(
      ForEachItem("new_resource_claims", workload.new_resource_claims(), [&](const auto& each) {
        return internal::ConvertNew(each, out.new_resource_claims.emplace_back());
      }));
  return ForEachItem("new_resource_claim_templates", workload.new_resource_claim_templates(),
                     [&](const auto& each) {
                       return internal::ConvertNew(each,
                                                   out.new_resource_claim_templates.emplace_back());
                     });
}

}  // namespace

ScopeTraits ScopeTraitsOf(const k8s::PodSpec& spec) {
  return {.priority_class = spec.priority_class_name(),
          .has_deadline = spec.has_active_deadline_seconds(),
          .cross_namespace_affinity = CrossesNamespaces(spec.affinity().pod_affinity()) ||
                                      CrossesNamespaces(spec.affinity().pod_anti_affinity())};
}

absl::Status ConvertPodTemplate(const k8s::PodTemplateSpec& pod_template, PodTemplate& out) {
  out.labels.insert(pod_template.metadata().labels().begin(),
                    pod_template.metadata().labels().end());
  return Within("spec", ConvertSpec(pod_template.spec(), out));
}

absl::Status ConvertStoredRules(const k8s::Pod& pod, PodTemplate& out) {
  const k8s::PodSpec& spec = pod.spec();
  PLIMSOLL_RETURN_IF_ERROR(ConvertConstraints(spec, out.constraints));
  if (spec.affinity().has_pod_affinity() || !spec.topology_spread_constraints().empty()) {
    PLIMSOLL_RETURN_IF_ERROR(ConvertRelations(spec, out));
    out.labels.insert(pod.metadata().labels().begin(), pod.metadata().labels().end());
    ApplyLabelKeys(out);
    // Its controller has added its labels by now.
    out.not_modelled.clear();
  }
  NoteWhatIsNotModelled(spec, out.not_modelled);
  return absl::OkStatus();
}

absl::Status ConvertClaimTemplates(absl::string_view field, const v1::Workload& workload,
                                   PodTemplate& out) {
  return ForEachItem(field, workload.volume_claim_templates(), [&](const auto& each) {
    out.reusable_claim_prefixes.push_back(
        absl::StrCat(each.metadata().name(), "-", workload.name(), "-"));
    return Convert(each, out.own_claims.emplace_back());
  });
}

absl::Status ConvertWorkload(const v1::Workload& workload, PodTemplate& out) {
  PLIMSOLL_RETURN_IF_ERROR(
      CheckLimit("volume_claim_templates", workload.volume_claim_templates_size(), kMaxVolumes));
  out.brings_namespace = workload.new_namespace();
  k8s::PodTemplateSpec pod_template = workload.pod_template();
  for (k8s::Volume& volume : *pod_template.mutable_spec()->mutable_volumes()) {
    // The StatefulSet controller replaces a volume that has a claim template's name.
    if (std::ranges::any_of(workload.volume_claim_templates(), [&](const auto& claim) {
          return claim.metadata().name() == volume.name();
        }))
      volume.clear_inlined();
  }
  PLIMSOLL_RETURN_IF_ERROR(Within("pod_template", ConvertPodTemplate(pod_template, out)));
  PLIMSOLL_RETURN_IF_ERROR(CheckLimit("new_claims", workload.new_claims_size(), kMaxVolumes));
  PLIMSOLL_RETURN_IF_ERROR(ForEachItem("new_claims", workload.new_claims(), [&](const auto& each) {
    return Convert(each, out.new_claims.emplace_back());
  }));
  PLIMSOLL_RETURN_IF_ERROR(ConvertNewDeviceClaims(workload, out));
  PLIMSOLL_RETURN_IF_ERROR(internal::ConvertGangs(workload, out));
  constexpr size_t kMostNotes = 64;
  PLIMSOLL_RETURN_IF_ERROR(CheckLimit("not_modelled", workload.not_modelled_size(), kMostNotes));
  out.not_modelled.insert(out.not_modelled.end(), workload.not_modelled().begin(),
                          workload.not_modelled().end());
  if (workload.on_each_node()) internal::AddDaemonTolerations(pod_template.spec(), out);
  return ConvertClaimTemplates("volume_claim_templates", workload, out);
}

}  // namespace plimsoll::kube

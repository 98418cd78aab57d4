#include "estimator_core/rules/admission/admit.h"

#include <utility>

#include "estimator_core/rules/admission/defaults.h"
#include "estimator_core/rules/admission/device_claims.h"
#include "estimator_core/rules/admission/limit_range.h"
#include "estimator_core/rules/admission/steps.h"
#include "estimator_core/rules/missing.h"

namespace plimsoll {
namespace {

// Most likely it is misspelt, but it may also be made just before the workload.
void NoteIfNamespaceIsMissing(const Snapshot& snapshot, const std::string& name, PodTemplate& pod) {
  // Every cluster has this one, even if a dump leaves it out.
  if (name == "default" || pod.brings_namespace || snapshot.All<Namespace>().empty()) return;
  pod.not_modelled.push_back(absl::StrCat(
      "namespace ", Quoted(name), ", which does not exist; it admits no pod until it is made"));
}

Refusal CheckNamespace(const Snapshot& snapshot, const std::string& name, PodTemplate& pod) {
  const Namespace* name_space = snapshot.All<Namespace>().Find(name);
  if (name_space == nullptr) {
    if (!internal::NoteSetAside(snapshot, Kind::kNamespace, "", name, pod.not_modelled))
      NoteIfNamespaceIsMissing(snapshot, name, pod);
    return std::nullopt;
  }
  const absl::string_view level =
      name_space->labels.Find("pod-security.kubernetes.io/enforce").value_or("privileged");
  if (level != "privileged")
    pod.not_modelled.push_back("Pod Security admission, at level " + Quoted(level));
  if (!name_space->terminating) return std::nullopt;
  return Reason{"namespace", name, absl::StrCat("namespace ", Quoted(name), " is being deleted")};
}

}  // namespace

AdmittedPod Admit(const Snapshot& snapshot, const std::string& name_space, PodTemplate pod) {
  AdmittedPod admitted;
  const auto keep_first = [&](Refusal refusal) {
    if (!admitted.refusal) admitted.refusal = std::move(refusal);
  };
  keep_first(CheckNamespace(snapshot, name_space, pod));
  DefaultRequestsFromLimits(pod.resources);
  ApplyLimitRangeDefaults(snapshot, name_space, pod);
  keep_first(ApplyPriorityClass(snapshot, pod, admitted.priority));
  AddDefaultTolerations(pod.constraints.tolerations);
  keep_first(ApplyRuntimeClass(snapshot, pod));
  ApplyLabelKeys(pod);
  ResourceList claim_charges = ApplyStorageClasses(snapshot, name_space, pod);
  claim_charges.Add(internal::DeviceCharges(snapshot, name_space, pod));
  claim_charges.Add(internal::StandInCharges(snapshot, name_space, pod));
  pod.unplannable = internal::UnplannableIn(snapshot, pod);
  keep_first(CheckResources(pod.resources));
  keep_first(CheckLimitRanges(snapshot, name_space, pod));
  NoteIfHidden(snapshot, Kind::kResourceQuota, pod.not_modelled);
  for (const Kind kind : {Kind::kLimitRange, Kind::kResourceQuota})
    internal::NoteSetAside(snapshot, kind, name_space, "", pod.not_modelled);

  admitted.shape = ShapeOf(pod);
  admitted.footprint = PodFootprint(admitted.shape.requests);
  admitted.shape.claim_charges = std::move(claim_charges);
  admitted.shape.replicas_with_claims = internal::ReplicasWithClaims(snapshot, name_space, pod);
  admitted.profile = {.name_space = name_space,
                      .labels = PackedLabels(pod.labels),
                      .anti_affinity = pod.anti_affinity,
                      .host_ports = pod.host_ports,
                      .claims = pod.shared_claims};
  admitted.spec = std::move(pod);
  return admitted;
}

AdmittedPod internal::AsAdmitted(const StoredSpec& spec, PodProfile identity) {
  identity.anti_affinity = spec.anti_affinity;
  identity.host_ports = spec.host_ports;
  AdmittedPod pod{.spec = {.constraints = spec.constraints,
                           .affinity = spec.affinity,
                           .anti_affinity = spec.anti_affinity,
                           .spread = spec.spread,
                           .shared_claims = identity.claims,
                           .not_modelled = spec.not_modelled,
                           .preempts = spec.preempts,
                           .resource_claims = spec.resource_claims},
                  .priority = spec.priority,
                  .footprint = spec.footprint};
  pod.profile = std::move(identity);
  if (!spec.unplannable.empty()) pod.refusal = Unplannable(spec.unplannable);
  return pod;
}

PodShape internal::ShapeOfStored(const StoredSpec& spec) {
  PodShape shape{.limits = spec.limits, .traits = spec.traits, .best_effort = spec.best_effort};
  for (const auto& [resource, amount] : spec.footprint)
    shape.requests[resource] = QuantityOf(resource, amount);
  return shape;
}

PodShape internal::ShapeOfStored(const Snapshot& snapshot, const std::string& name_space,
                                 const StoredSpec& spec) {
  PodShape shape = ShapeOfStored(spec);
  if (!spec.resource_claims.empty())
    shape.claim_charges =
        DeviceCharges(snapshot, name_space, {.resource_claims = spec.resource_claims});
  return shape;
}

void internal::ApplyClusterDefaults(const Snapshot& snapshot, const std::string& default_class,
                                    PodSet& pods) {
  for (auto& [shape, replicas] : pods.components) {
    if (shape.traits.priority_class.empty()) shape.traits.priority_class = default_class;
    ApplyLimitRangeDefaults(snapshot, pods.name_space, shape);
  }
}

}  // namespace plimsoll

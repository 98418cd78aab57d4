// The pods that a question is about.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "estimator_core/model/device_objects.h"
#include "estimator_core/model/gang.h"
#include "estimator_core/model/node_constraints.h"
#include "estimator_core/model/pod_relations.h"
#include "estimator_core/model/storage_objects.h"
#include "estimator_core/resources/pod_resources.h"
#include "estimator_core/resources/resource_list.h"

namespace plimsoll {

// What a quota's scopes ask about a pod, apart from its QoS class.
struct ScopeTraits {
  std::string priority_class;
  // Has `activeDeadlineSeconds`.
  bool has_deadline = false;
  bool cross_namespace_affinity = false;

  auto operator<=>(const ScopeTraits&) const = default;
};

// A pod as its author wrote it.
struct PodTemplate {
  PodResources resources;
  NodeConstraints constraints;
  ScopeTraits traits;
  Labels labels;
  std::string runtime_class;
  // Set, it takes the pod past the scheduler.
  std::string node_name;
  std::vector<PodAffinityTerm> affinity;
  std::vector<PodAffinityTerm> anti_affinity;
  std::vector<SpreadConstraint> spread;
  std::vector<PortUse> host_ports;
  // The claims that all replicas use, by name, and those of which each gets its own.
  std::vector<std::string> shared_claims;
  std::vector<Claim> own_claims;
  // Shared claims that will be made along with the workload, unless they exist.
  std::vector<Claim> new_claims;
  // How the names of a StatefulSet's claims start. A new replica takes over one that is left.
  std::vector<std::string> reusable_claim_prefixes;
  // What the template also has, and these fields cannot express.
  std::vector<std::string> not_modelled;

  // Its preemptionPolicy, or after admission its class's, is not Never.
  bool preempts = true;
  // Its namespace will be made along with it, unless that exists.
  bool brings_namespace = false;
  // One of `not_modelled` that is so far from the model that no plan may place the pod, or "".
  std::string unplannable;
  // What it says of these two itself. Admission refuses any other value than its class's.
  std::optional<int32_t> stated_priority;
  std::optional<bool> stated_preempts;

  std::vector<internal::PodResourceClaim> resource_claims;
  // Those that will be made along with the workload. A claim that exists comes before its like
  // here, and a template here before the cluster's.
  std::vector<internal::ResourceClaim> new_resource_claims;
  std::vector<internal::ResourceClaimTemplate> new_resource_claim_templates;
  // The widest first, each within the one before.
  std::vector<internal::Gang> gangs;

  bool operator==(const PodTemplate&) const = default;
};

// A pod as quotas and kube-scheduler see it. rules/admission/defaults.h makes one.
struct PodShape {
  ResourceList requests;
  ResourceList limits;
  NodeConstraints constraints;
  ScopeTraits traits;
  bool best_effort = false;
  // Those of "requests.cpu", "limits.memory" and the like that some container leaves unset.
  std::vector<std::string> unspecified;
  // What its own claims add to quotas, by the quota's entry.
  ResourceList claim_charges;
  // The next replicas of a StatefulSet that find their claims there, and so add none to quotas.
  int64_t replicas_with_claims = 0;
};

struct Component {
  PodShape shape;
  // Not negative.
  int64_t replicas = 1;
};

// Pods that are wanted together. With no namespace, no quota applies.
struct PodSet {
  std::string name_space;
  std::vector<Component> components;
};

}  // namespace plimsoll

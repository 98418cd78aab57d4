// The pods that a question is about.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "estimator_core/model/node_constraints.h"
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
};

// A pod as quotas and kube-scheduler see it. rules/admission.h makes one.
struct PodShape {
  ResourceList requests;
  ResourceList limits;
  NodeConstraints constraints;
  ScopeTraits traits;
  bool best_effort = false;

  auto operator<=>(const PodShape&) const = default;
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

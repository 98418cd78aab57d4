// What scaling plans need of a pod that exists.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/time/time.h"
#include "estimator_core/model/node_constraints.h"
#include "estimator_core/model/pod_relations.h"
#include "estimator_core/model/pod_shape.h"
#include "estimator_core/resources/resource_list.h"

namespace plimsoll {

// An object in the same namespace as the one that refers to it.
struct Owner {
  std::string group;
  std::string kind;
  std::string name;
  std::string uid;

  bool operator==(const Owner&) const = default;
};

// The part that a controller's pods have in common.
struct StoredSpec {
  // The last two belong to their node, and have no constraints here since they never move.
  enum class Role : uint8_t { kOrdinary, kDaemon, kMirror };
  enum class SafeToEvict : uint8_t { kUnsaid, kYes, kNo, kOnCompletion };

  // StoredOf fills these in from the rest of the pod.
  Amounts footprint;
  int32_t priority = 0;
  std::vector<PodAffinityTerm> anti_affinity;
  std::vector<PortUse> host_ports;

  NodeConstraints constraints;
  std::vector<PodAffinityTerm> affinity;
  std::vector<SpreadConstraint> spread;
  bool preempts = true;
  std::vector<std::string> not_modelled;
  // Something so far from the model that no plan may place the pod, or "".
  std::string unplannable;

  Role role = Role::kOrdinary;
  std::optional<Owner> controller;
  SafeToEvict safe_to_evict = SafeToEvict::kUnsaid;
  // A volume whose data would be lost with the node, or "".
  std::string local_volume;
  absl::Duration scale_up_delay;

  // With the footprint, what a quota is charged for it.
  ResourceList limits;
  ScopeTraits traits;
  bool best_effort = false;

  bool has_empty_dir = false;
  // Its generic ephemeral volumes. Their claims go with the pod, and a replacement gets new ones.
  std::vector<std::string> ephemeral_volumes;
  std::vector<internal::PodResourceClaim> resource_claims;
  // The ProvisioningRequest of its namespace that it consumes, or "".
  std::string provisioning_request;
  // A VerticalPodAutoscaler has set its requests, and will set those of its replacement.
  bool is_sized_by_autoscaler = false;

  bool operator==(const StoredSpec&) const = default;

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const StoredSpec& spec) {
    if (spec.controller) hash = Hash::combine(std::move(hash), spec.controller->name);
    if (spec.constraints.affinity) {
      for (const NodeSelectorTerm& term : *spec.constraints.affinity)
        hash = Hash::combine(std::move(hash), term.on_labels, term.on_name);
    }
    return Hash::combine(std::move(hash), spec.footprint, spec.constraints.node_selector,
                         spec.affinity, spec.anti_affinity);
  }
};

// In Unix seconds, and 0 if there is none.
struct PodTimes {
  int64_t created = 0;
  // Its deletion time plus its grace period.
  int64_t gone_by = 0;
  // These two are not times, but like them differ between a controller's pods.
  bool is_pending = false;
  bool is_unready = false;
  // Its status.startTime. Narrow, so that it takes no more memory than the padding here would.
  uint32_t started = 0;

  // It should have ended 30 s ago, so its node is not going to report on it.
  bool IsLongGone(absl::Time now) const {
    return gone_by != 0 && absl::FromUnixSeconds(gone_by) + absl::Seconds(30) < now;
  }

  bool operator==(const PodTimes&) const = default;
};

// Equal specs, and equal identities, are the same objects within a snapshot.
struct StoredPod {
  std::string name;
  std::shared_ptr<const StoredSpec> spec;
  // Without anti-affinity and host ports, which are in the spec.
  std::shared_ptr<const PodProfile> identity;
  PodTimes times;

  bool operator==(const StoredPod&) const = default;
};

}  // namespace plimsoll

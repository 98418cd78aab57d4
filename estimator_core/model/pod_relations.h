// What decides which pods may run near each other.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "estimator_core/model/labels.h"

namespace plimsoll {

struct PodAffinityTerm {
  // Unset, it matches no pod.
  std::optional<LabelSelector> selector;
  // With neither of these, the term is about its own pod's namespace.
  std::vector<std::string> namespaces;
  std::optional<LabelSelector> namespace_selector;
  std::string topology_key;
  // Admission folds these into the selector.
  std::vector<std::string> match_label_keys;
  std::vector<std::string> mismatch_label_keys;

  bool operator==(const PodAffinityTerm&) const = default;

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const PodAffinityTerm& term) {
    if (term.selector) hash = Hash::combine(std::move(hash), *term.selector);
    return Hash::combine(std::move(hash), term.namespaces, term.topology_key);
  }
};

// One with whenUnsatisfiable: DoNotSchedule. The others exclude no node.
struct SpreadConstraint {
  std::optional<LabelSelector> selector;
  std::string topology_key;
  int32_t max_skew = 1;
  int32_t min_domains = 1;
  bool honors_node_affinity = true;
  bool honors_taints = false;
  std::vector<std::string> match_label_keys;

  bool operator==(const SpreadConstraint&) const = default;
};

struct PortUse {
  // Empty for every address.
  std::string ip;
  std::string protocol;
  int32_t port = 0;

  bool operator==(const PortUse&) const = default;
};

// All that a pod on a node means to other pods, its resources apart.
struct PodProfile {
  std::string name_space;
  PackedLabels labels;
  bool terminating = false;
  std::vector<PodAffinityTerm> anti_affinity;
  std::vector<PortUse> host_ports;
  // The names of its PersistentVolumeClaims.
  std::vector<std::string> claims;
  // Disks that it mounts without a claim: the CSI driver that attaches each, and a name for it.
  std::vector<std::pair<std::string, std::string>> disks;

  bool operator==(const PodProfile&) const = default;

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const PodProfile& pod) {
    return Hash::combine(std::move(hash), pod.name_space, pod.labels.bytes(), pod.claims,
                         pod.anti_affinity,
                         pod.host_ports.empty() ? 0 : pod.host_ports.front().port);
  }
};

}  // namespace plimsoll

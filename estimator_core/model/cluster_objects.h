// What the core keeps of each Kubernetes object.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "absl/time/time.h"
#include "estimator_core/model/kind.h"
#include "estimator_core/model/node_constraints.h"
#include "estimator_core/model/pod_relations.h"
#include "estimator_core/model/policy_objects.h"
#include "estimator_core/model/storage_objects.h"
#include "estimator_core/resources/resource_list.h"

namespace plimsoll {

struct Node {
  std::string name;
  Labels labels;
  std::vector<Taint> taints;
  bool cordoned = false;
  ResourceList allocatable;
};

// An object in the same namespace as the one that refers to it.
struct Owner {
  std::string group;
  std::string kind;
  std::string name;
  std::string uid;

  bool operator==(const Owner&) const = default;
};

struct Pod {
  std::string name;
  PodProfile profile;
  // Empty until the pod is bound.
  std::string node;
  // The node on which kube-scheduler has made room for an unbound pod.
  std::string nominated_node;
  int32_t priority = 0;
  // Succeeded or Failed.
  bool finished = false;
  ResourceList requests;
  // Set while kube-scheduler reports that the pod fits nowhere.
  std::optional<absl::Time> unschedulable_since;
  std::string scheduler_message;
  std::vector<Owner> owners;
};

// One of kOwnerKinds: a link between a pod and what owns it.
struct Workload {
  Kind kind = Kind::kDeployment;
  std::string name_space;
  std::string name;
  std::string uid;
  std::vector<Owner> owners;
  // Equal for a Deployment and a ReplicaSet with the same pod template, within one process.
  std::optional<uint64_t> template_digest;
  // The Deployment controller's number for a ReplicaSet; 0 if it has none.
  int64_t revision = 0;

  bool operator==(const Workload&) const = default;
};

using ClusterObject =
    std::variant<Node, Pod, Workload, ResourceQuota, LimitRange, RuntimeClass, PriorityClass,
                 Namespace, Claim, PersistentVolume, StorageClass, CsiDriver, CsiNode>;

}  // namespace plimsoll

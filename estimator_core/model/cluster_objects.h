// What the core keeps of each Kubernetes object.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "absl/time/time.h"
#include "estimator_core/model/controller_template.h"
#include "estimator_core/model/device_objects.h"
#include "estimator_core/model/kind.h"
#include "estimator_core/model/node_constraints.h"
#include "estimator_core/model/pod_relations.h"
#include "estimator_core/model/policy_objects.h"
#include "estimator_core/model/scaling_objects.h"
#include "estimator_core/model/storage_objects.h"
#include "estimator_core/model/stored_pod.h"
#include "estimator_core/resources/resource_list.h"

namespace plimsoll {

// In Unix seconds where it is a time.
struct NodeCondition {
  // As an autoscaler judges it.
  bool ready = true;
  int64_t ready_since = 0;
  int64_t created = 0;
  bool scale_down_disabled = false;

  bool operator==(const NodeCondition&) const = default;
};

struct Node {
  std::string name;
  Labels labels;
  std::vector<Taint> taints;
  bool cordoned = false;
  ResourceList allocatable;
  // Empty if it is the same.
  ResourceList capacity;
  NodeCondition condition;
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
  StoredSpec spec;
  PodTimes times;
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
  // Of a ReplicaSet, a ReplicationController or a StatefulSet.
  int32_t replicas = 1;
  // A StatefulSet that makes a pod without waiting for the lower ordinals to be ready.
  bool is_parallel = false;
  // A Job that replaces a pod only once it has ended, and not while it terminates.
  bool waits_for_failure = false;
  // A Job fails once more of its pods than this have.
  std::optional<int32_t> failures_left;
  // Null unless it makes pods itself, wants some, and has a template that can be read.
  internal::SharedControllerTemplate pod_template;

  bool operator==(const Workload&) const = default;
};

using ClusterObject =
    std::variant<Node, Pod, Workload, ResourceQuota, LimitRange, RuntimeClass, PriorityClass,
                 Namespace, Claim, PersistentVolume, StorageClass, CsiDriver, CsiNode, DaemonSet,
                 DisruptionBudget, ExpanderPriorities, internal::VolumeAttachment,
                 internal::DeviceClass, internal::ResourceSlice, internal::ResourceClaim,
                 internal::ResourceClaimTemplate>;

}  // namespace plimsoll

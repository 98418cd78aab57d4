// A release, and what is known of the workloads that it replaces.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "estimator_core/model/cluster_objects.h"

namespace plimsoll::internal {

// A number of pods, or a percentage of a workload's.
struct CountOrPercent {
  int32_t value = 0;
  bool is_percent = false;

  int64_t Of(int64_t pods, bool rounds_up) const {
    return is_percent ? (pods * value + (rounds_up ? 99 : 0)) / 100 : value;
  }
};

struct UpdateStrategy {
  // kOnDelete also stands for a controller that does not replace running pods. With kSideBySide
  // no old pod goes before all new ones serve, and `max_surge` is 100%.
  enum class Type : uint8_t { kRollingUpdate, kRecreate, kOnDelete, kSideBySide };
  Type type = Type::kRollingUpdate;
  CountOrPercent max_surge;
  CountOrPercent max_unavailable;
  int32_t partition = 0;
};

// The workload of the same kind and name that the cluster has.
struct RunningWorkload {
  int32_t replicas = 1;
  // Whether its template is the release's. Unset if that cannot be told.
  std::optional<bool> has_same_template;
  // All its pods have its template.
  bool is_settled = true;
  // Pods whose revision label has this value have the release's template already. May be empty.
  std::string same_revision;
  // Of its template, to tell what webhooks add to its pods.
  std::optional<PodResources> resources;
  // The ReplicationController that has its pods, for a DeploymentConfig.
  std::string pods_owner;
  // A field that the release changes and that the API server lets nobody change, or "".
  std::string changed_immutable_field;
};

// An object of a custom kind, whose pods are played as those of one of Kubernetes' own.
struct CustomObject {
  std::string group;
  std::string kind;
  // An object with several shapes of pod is several workloads, which share this.
  std::string name;
  // The label by which its controller tells templates apart. Empty if that controller is not
  // modelled, so that the object is played only if it is new.
  std::string revision_label;
  // Why it could not be looked up in the cluster, or "".
  std::string lookup_error;
};

// What an answer lists as not modelled for such an object that is not new.
inline std::string UpdateNotPlayed(const std::string& kind, const std::string& name_space,
                                   const std::string& name) {
  return "any change to " + kind + " " + name_space + "/" + name + ", which runs already";
}

struct ReleasedWorkload {
  struct ReplicaRange {
    int32_t min = 1;
    int32_t max = 1;
  };

  Kind kind = Kind::kDeployment;
  std::string name_space;
  std::string name;
  PodTemplate pod;
  // Unset if the manifest has none.
  std::optional<int32_t> replicas;
  UpdateStrategy strategy;
  // For a StatefulSet.
  bool is_parallel = false;
  int32_t first_ordinal = 0;
  // A Job or a Pod that runs anew with each release, and then ends.
  bool is_hook = false;
  // It starts once all workloads of lower stages have completed. Only a hook's is not 0.
  int64_t stage = 0;

  std::optional<RunningWorkload> running;
  // Set if a HorizontalPodAutoscaler owns its replicas.
  std::optional<ReplicaRange> autoscaler;
  // If set, `kind` is the one that it is played as.
  std::optional<CustomObject> custom;
};

struct Release {
  std::vector<ReleasedWorkload> workloads;
  // Their `hard` is their spec's, and `used` is not read.
  std::vector<ResourceQuota> quotas;
  std::vector<LimitRange> limit_ranges;
  std::vector<PriorityClass> priority_classes;
  std::vector<RuntimeClass> runtime_classes;
  std::vector<StorageClass> storage_classes;
  std::vector<Claim> claims;
  std::vector<DeviceClass> device_classes;
  std::vector<ResourceClaim> resource_claims;
  std::vector<ResourceClaimTemplate> resource_claim_templates;
};

}  // namespace plimsoll::internal

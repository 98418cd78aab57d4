#include "estimator_core/model/kind.h"

#include <algorithm>

namespace plimsoll {

const KindNames& NamesOf(Kind kind) {
  // In the order of the enum.
  static constexpr std::array<KindNames, kAllKinds.size()> kNames = {{
      {"", "Node", "nodes"},
      {"", "Pod", "pods"},
      {"", "ResourceQuota", "resourcequotas"},
      {"apps", "Deployment", "deployments"},
      {"apps", "ReplicaSet", "replicasets"},
      {"apps", "StatefulSet", "statefulsets"},
      {"batch", "Job", "jobs"},
      {"batch", "CronJob", "cronjobs"},
      {"", "Namespace", "namespaces"},
      {"", "LimitRange", "limitranges"},
      {"node.k8s.io", "RuntimeClass", "runtimeclasses"},
      {"scheduling.k8s.io", "PriorityClass", "priorityclasses"},
      {"", "PersistentVolumeClaim", "persistentvolumeclaims"},
      {"", "PersistentVolume", "persistentvolumes"},
      {"storage.k8s.io", "StorageClass", "storageclasses"},
      {"storage.k8s.io", "CSIDriver", "csidrivers"},
      {"storage.k8s.io", "CSINode", "csinodes"},
      {"", "ReplicationController", "replicationcontrollers"},
      {"apps", "DaemonSet", "daemonsets"},
      {"policy", "PodDisruptionBudget", "poddisruptionbudgets"},
      {"", "ConfigMap", "configmaps"},
      {"storage.k8s.io", "VolumeAttachment", "volumeattachments"},
      {"resource.k8s.io", "DeviceClass", "deviceclasses"},
      {"resource.k8s.io", "ResourceSlice", "resourceslices"},
      {"resource.k8s.io", "ResourceClaim", "resourceclaims"},
      {"resource.k8s.io", "ResourceClaimTemplate", "resourceclaimtemplates"},
  }};
  return kNames.at(static_cast<size_t>(kind));
}

bool IsOwnerKind(Kind kind) { return std::ranges::count(kOwnerKinds, kind) > 0; }

bool IsOnlyForPlans(Kind kind) {
  return kind == Kind::kDaemonSet || kind == Kind::kPodDisruptionBudget || kind == Kind::kConfigMap;
}

std::optional<Kind> FindKind(absl::string_view group, absl::string_view kind) {
  for (const Kind candidate : kAllKinds) {
    if (NamesOf(candidate).group == group && NamesOf(candidate).kind == kind) return candidate;
  }
  return std::nullopt;
}

}  // namespace plimsoll

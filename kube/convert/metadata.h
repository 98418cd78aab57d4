#pragma once

#include <array>
#include <string>

#include "absl/strings/string_view.h"
#include "proto/k8s/meta.pb.h"

namespace plimsoll::kube {

inline constexpr const char* kRevisionAnnotation = "deployment.kubernetes.io/revision";
inline constexpr const char* kBindCompletedAnnotation = "pv.kubernetes.io/bind-completed";
inline constexpr const char* kSelectedNodeAnnotation = "volume.kubernetes.io/selected-node";
inline constexpr const char* kOldStorageClassAnnotation = "volume.beta.kubernetes.io/storage-class";
inline constexpr const char* kDefaultClassAnnotation =
    "storageclass.kubernetes.io/is-default-class";
inline constexpr const char* kOldDefaultClassAnnotation =
    "storageclass.beta.kubernetes.io/is-default-class";

inline constexpr const char* kMirrorAnnotation = "kubernetes.io/config.mirror";
inline constexpr const char* kDaemonAnnotation = "cluster-autoscaler.kubernetes.io/daemonset-pod";
inline constexpr const char* kSafeToEvictAnnotation =
    "cluster-autoscaler.kubernetes.io/safe-to-evict";
inline constexpr const char* kSafeVolumesAnnotation =
    "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes";
inline constexpr const char* kScaleUpDelayAnnotation =
    "cluster-autoscaler.kubernetes.io/pod-scale-up-delay";
inline constexpr const char* kNoScaleDownAnnotation =
    "cluster-autoscaler.kubernetes.io/scale-down-disabled";

inline constexpr const char* kMigratedPluginsAnnotation =
    "storage.alpha.kubernetes.io/migrated-plugins";
// On a ResourceClaim that was made for one pod.
inline constexpr const char* kPodClaimAnnotation = "resource.kubernetes.io/pod-claim-name";
inline constexpr const char* kConsumesAnnotation =
    "autoscaling.x-k8s.io/consume-provisioning-request";
inline constexpr const char* kOldConsumesAnnotation =
    "cluster-autoscaler.kubernetes.io/consume-provisioning-request";
// The admission controller of the Vertical Pod Autoscaler puts it on the pods that it has sized.
inline constexpr const char* kVpaUpdatesAnnotation = "vpaUpdates";
// A saved snapshot keeps no others.
inline constexpr std::array<absl::string_view, 17> kAnnotationsRead = {
    kRevisionAnnotation,        kBindCompletedAnnotation, kSelectedNodeAnnotation,
    kOldStorageClassAnnotation, kDefaultClassAnnotation,  kOldDefaultClassAnnotation,
    kMirrorAnnotation,          kDaemonAnnotation,        kSafeToEvictAnnotation,
    kSafeVolumesAnnotation,     kScaleUpDelayAnnotation,  kNoScaleDownAnnotation,
    kMigratedPluginsAnnotation, kPodClaimAnnotation,      kConsumesAnnotation,
    kOldConsumesAnnotation,     kVpaUpdatesAnnotation};

// Empty if absent.
inline std::string AnnotationOf(const k8s::ObjectMeta& metadata, const std::string& name) {
  const auto annotation = metadata.annotations().find(name);
  return annotation == metadata.annotations().end() ? "" : annotation->second;
}

// A written file may leave it out.
inline std::string NamespaceOf(const k8s::ObjectMeta& metadata) {
  return metadata.namespace_().empty() ? "default" : metadata.namespace_();
}

}  // namespace plimsoll::kube

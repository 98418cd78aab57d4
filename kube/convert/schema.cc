#include "kube/convert/schema.h"

#include "proto/k8s/apps.pb.h"
#include "proto/k8s/core.pb.h"
#include "proto/k8s/policy.pb.h"
#include "proto/k8s/resource.pb.h"
#include "proto/k8s/storage.pb.h"

namespace plimsoll::kube {

std::unique_ptr<google::protobuf::Message> NewMessageFor(Kind kind) {
  switch (kind) {
    case Kind::kNode:
      return std::make_unique<k8s::Node>();
    case Kind::kPod:
      return std::make_unique<k8s::Pod>();
    case Kind::kResourceQuota:
      return std::make_unique<k8s::ResourceQuota>();
    case Kind::kDeployment:
    case Kind::kReplicaSet:
    case Kind::kReplicationController:
      return std::make_unique<k8s::ReplicatedWorkload>();
    case Kind::kStatefulSet:
      return std::make_unique<k8s::StatefulSet>();
    case Kind::kJob:
      return std::make_unique<k8s::Job>();
    case Kind::kCronJob:
      return std::make_unique<k8s::CronJob>();
    case Kind::kLimitRange:
      return std::make_unique<k8s::LimitRange>();
    case Kind::kRuntimeClass:
      return std::make_unique<k8s::RuntimeClass>();
    case Kind::kPriorityClass:
      return std::make_unique<k8s::PriorityClass>();
    case Kind::kPersistentVolumeClaim:
      return std::make_unique<k8s::PersistentVolumeClaim>();
    case Kind::kPersistentVolume:
      return std::make_unique<k8s::PersistentVolume>();
    case Kind::kStorageClass:
      return std::make_unique<k8s::StorageClass>();
    case Kind::kCsiDriver:
      return std::make_unique<k8s::CSIDriver>();
    case Kind::kCsiNode:
      return std::make_unique<k8s::CSINode>();
    case Kind::kVolumeAttachment:
      return std::make_unique<k8s::VolumeAttachment>();
    case Kind::kDeviceClass:
      return std::make_unique<k8s::DeviceClass>();
    case Kind::kResourceSlice:
      return std::make_unique<k8s::ResourceSlice>();
    case Kind::kResourceClaim:
      return std::make_unique<k8s::ResourceClaim>();
    case Kind::kResourceClaimTemplate:
      return std::make_unique<k8s::ResourceClaimTemplate>();
    case Kind::kDaemonSet:
      return std::make_unique<k8s::DaemonSet>();
    case Kind::kPodDisruptionBudget:
      return std::make_unique<k8s::PodDisruptionBudget>();
    case Kind::kConfigMap:
      return std::make_unique<k8s::ConfigMap>();
    case Kind::kNamespace:
      break;
  }
  return std::make_unique<k8s::AnyObject>();
}

}  // namespace plimsoll::kube

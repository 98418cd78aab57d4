#pragma once

#include "absl/status/status.h"
#include "estimator_core/model/storage_objects.h"
#include "proto/k8s/pod.pb.h"
#include "proto/k8s/storage.pb.h"

namespace plimsoll::kube {

absl::Status Convert(const k8s::PersistentVolumeClaim& claim, Claim& out);
absl::Status Convert(const k8s::PersistentVolume& volume, PersistentVolume& out);
absl::Status Convert(const k8s::StorageClass& storage, StorageClass& out);
absl::Status Convert(const k8s::CSIDriver& driver, CsiDriver& out);
absl::Status Convert(const k8s::CSINode& node, CsiNode& out);
absl::Status Convert(const k8s::VolumeAttachment& attachment, internal::VolumeAttachment& out);

// See PodProfile::disks.
std::vector<std::pair<std::string, std::string>> DisksOf(const k8s::Pod& pod);

}  // namespace plimsoll::kube

#pragma once

#include <bitset>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "estimator_core/model/cluster_objects.h"
#include "estimator_core/model/kind.h"
#include "estimator_core/model/set_aside.h"
#include "estimator_core/snapshot/bound_pods.h"
#include "estimator_core/snapshot/catalog.h"
#include "estimator_core/snapshot/copy_on_write.h"
#include "estimator_core/snapshot/derived.h"
#include "estimator_core/snapshot/node_index.h"
#include "estimator_core/snapshot/pod_index.h"
#include "estimator_core/snapshot/shared_map.h"
#include "estimator_core/snapshot/stored.h"

namespace plimsoll {

// One amount a slot, in the units of `Amounts`. Never negative, and zero where there is no node.
using Column = std::vector<int64_t>;

struct ResourceColumns {
  CopyOnWrite<Column> allocatable;
  CopyOnWrite<Column> free;
};

// A pod that kube-scheduler could not place, and that is still wanted.
struct StuckPod : StoredPod {
  std::string name_space;
  absl::Time since;
  std::string scheduler_message;
  std::vector<Owner> owners;
  bool is_nominated = false;
  std::string nominated_node;

  bool operator==(const StuckPod&) const = default;
};

struct NominatedPod {
  std::string node;
  int32_t priority = 0;
  Amounts footprint;
  PodProfile profile;

  bool operator==(const NominatedPod&) const = default;
};

// CSI volumes, as their driver and a name that is unique within it.
using Volumes = std::set<std::pair<std::string, std::string>>;

namespace internal {

// By slot, and never null.
using VolumesByNode = std::vector<std::shared_ptr<const Volumes>>;

// Each node's volumes as a call last worked them out, which takes long. Snapshots share one memo
// for as long as they have the same nodes and storage objects.
struct VolumeMemo {
  std::mutex mutex;
  VolumesByNode volumes;
  // For each of those, the `Snapshot::volume_stamps` entry that it is for.
  std::vector<uint32_t> stamps;
};

// The kinds on which that depends, nodes and pods apart.
inline bool DecidesVolumes(Kind kind) {
  return kind == Kind::kPersistentVolumeClaim || kind == Kind::kPersistentVolume ||
         kind == Kind::kStorageClass || kind == Kind::kVolumeAttachment;
}

// Snapshots share one for as long as they have the same ResourceSlices, and the same nodes with
// the same labels. See devices/inventory.h.
class DeviceInventory;
struct DeviceMemo {
  std::once_flag once;
  std::shared_ptr<DeviceInventory> inventory;
};

}  // namespace internal

template <template <typename> typename Each>
using PerCatalogKind =
    std::tuple<Each<ResourceQuota>, Each<LimitRange>, Each<RuntimeClass>, Each<PriorityClass>,
               Each<Namespace>, Each<Claim>, Each<PersistentVolume>, Each<StorageClass>,
               Each<CsiDriver>, Each<CsiNode>, Each<DaemonSet>, Each<DisruptionBudget>,
               Each<ExpanderPriorities>, Each<internal::VolumeAttachment>,
               Each<internal::DeviceClass>, Each<internal::ResourceSlice>,
               Each<internal::ResourceClaim>, Each<internal::ResourceClaimTemplate>>;

// One cluster at one moment. A published snapshot never changes, so any thread may read it.
struct Snapshot {
  CopyOnWrite<NodeIndex> nodes;
  // By name, for each resource that some node offers.
  absl::flat_hash_map<std::string, ResourceColumns> resources;
  PodIndex pods;
  SharedMap<std::shared_ptr<const NominatedPod>> nominated_pods;
  PerCatalogKind<Catalog> catalogs;
  // By WorkloadKey.
  SharedMap<std::shared_ptr<const Workload>> workloads;
  // The WorkloadKeys of a Deployment's ReplicaSets, by the Deployment's.
  SharedMap<std::set<std::string>> replica_sets;
  SharedMap<std::shared_ptr<const StuckPod>> stuck_pods;
  // Pods that hold room on a node.
  int64_t bound_pods = 0;
  int64_t bound_pods_below_priority_zero = 0;
  SharedMap<std::shared_ptr<const StoredNode>, Slot> stored_nodes;
  // In no particular order.
  SharedMap<CopyOnWrite<std::vector<StoredPod>>, Slot> pods_by_slot;
  // See volume_use.h.
  Derived<std::vector<Volumes>> attached_volumes;
  Derived<std::set<std::string>> unused_claims;

  // The kinds of which the snapshot holds a full list, and those that its source may not read.
  std::bitset<kAllKinds.size()> listed;
  std::bitset<kAllKinds.size()> hidden;

  internal::BoundPods bound;
  CopyOnWrite<std::map<internal::SetAside::Key, internal::SetAside>> set_aside;
  // It is from a file that was saved without tolerationSeconds and the controllers' policies.
  bool lacks_policies = false;

  // By slot, up to the last that needs one: it changes whenever a pod with volumes comes or goes.
  CopyOnWrite<std::vector<uint32_t>> volume_stamps;
  std::shared_ptr<internal::VolumeMemo> volume_memo = std::make_shared<internal::VolumeMemo>();
  Derived<internal::VolumesByNode> volumes_by_node;
  std::shared_ptr<internal::DeviceMemo> device_memo = std::make_shared<internal::DeviceMemo>();

  template <typename Object>
  const Catalog<Object>& All() const {
    return std::get<Catalog<Object>>(catalogs);
  }

  absl::Span<const StoredPod> PodsOn(Slot slot) const {
    const auto* found = pods_by_slot.Find(slot);
    return found != nullptr ? absl::MakeConstSpan(**found) : absl::Span<const StoredPod>();
  }

  // kube-scheduler keeps a nomination to a node that has gone, though it means nothing then.
  bool HasPlaceFor(const StuckPod& pod) const {
    return pod.is_nominated && nodes->by_name->contains(pod.nominated_node);
  }

  bool Lists(Kind kind) const { return listed[static_cast<size_t>(kind)]; }
  bool Hides(Kind kind) const { return hidden[static_cast<size_t>(kind)]; }
};

inline std::string WorkloadKey(Kind kind, absl::string_view name_space, absl::string_view name) {
  return absl::StrCat(static_cast<int>(kind), "/", name_space, "/", name);
}

}  // namespace plimsoll

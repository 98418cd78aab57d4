#include "estimator_core/snapshot/volume_use.h"

#include <utility>

#include "absl/container/flat_hash_set.h"

namespace plimsoll {

Volumes VolumesOf(const Snapshot& snapshot, const std::string& name_space,
                  const std::vector<std::string>& claims) {
  Volumes volumes;
  for (const std::string& name : claims) {
    const std::string key = absl::StrCat(name_space, "/", name);
    const Claim* claim = snapshot.All<Claim>().Find(key);
    if (claim == nullptr) continue;
    if (const PersistentVolume* volume = snapshot.All<PersistentVolume>().Find(claim->volume)) {
      if (!volume->driver.empty()) volumes.emplace(volume->driver, volume->handle);
    } else if (const auto* storage =
                   snapshot.All<StorageClass>().Find(claim->storage_class.value_or(""))) {
      volumes.emplace(storage->provisioner, "claim " + key);
    }
  }
  return volumes;
}

Volumes internal::VolumesOfPod(const Snapshot& snapshot, const PodProfile& pod) {
  Volumes volumes = VolumesOf(snapshot, pod.name_space, pod.claims);
  volumes.insert(pod.disks.begin(), pod.disks.end());
  return volumes;
}

namespace {

// kube-scheduler counts an attachment only if its volume was made by a CSI driver.
void AddAttachments(const Snapshot& snapshot, absl::flat_hash_map<Slot, Volumes>& by_slot) {
  snapshot.All<internal::VolumeAttachment>().ForEach([&](const auto& attachment) {
    const auto node = snapshot.nodes->by_name->find(attachment.node);
    const auto volumes =
        node == snapshot.nodes->by_name->end() ? by_slot.end() : by_slot.find(node->second);
    if (volumes == by_slot.end()) return;
    const PersistentVolume* volume = snapshot.All<PersistentVolume>().Find(attachment.volume);
    if (volume != nullptr && !volume->driver.empty() && !volume->is_in_tree)
      volumes->second.emplace(attachment.driver, volume->handle);
  });
}

internal::VolumesByNode UpdateMemo(const Snapshot& snapshot, internal::VolumeMemo& memo) {
  const std::lock_guard lock(memo.mutex);
  const size_t slots = snapshot.nodes->slots;
  memo.volumes.resize(std::max(memo.volumes.size(), slots));
  memo.stamps.resize(memo.volumes.size());
  absl::flat_hash_map<Slot, Volumes> changed;
  for (Slot slot = 0; slot < slots; ++slot) {
    const uint32_t stamp =
        slot < snapshot.volume_stamps->size() ? (*snapshot.volume_stamps)[slot] : 0;
    if (std::exchange(memo.stamps[slot], stamp) == stamp && memo.volumes[slot]) continue;
    Volumes& volumes = changed[slot];
    for (const StoredPod& pod : snapshot.PodsOn(slot))
      volumes.merge(internal::VolumesOfPod(snapshot, *pod.identity));
  }
  if (!changed.empty()) AddAttachments(snapshot, changed);
  for (auto& [slot, volumes] : changed)
    memo.volumes[slot] = std::make_shared<const Volumes>(std::move(volumes));
  return {memo.volumes.begin(), memo.volumes.begin() + static_cast<ptrdiff_t>(slots)};
}

}  // namespace

const Volumes& internal::VolumesOn(const Snapshot& snapshot, Slot slot) {
  static const auto* const kNone = new Volumes();
  const VolumesByNode& all =
      snapshot.volumes_by_node.Get([&] { return UpdateMemo(snapshot, *snapshot.volume_memo); });
  return slot < all.size() ? *all[slot] : *kNone;
}

const std::vector<Volumes>& AttachedVolumes(const Snapshot& snapshot) {
  return snapshot.attached_volumes.Get([&] {
    std::vector<Volumes> attached;
    attached.reserve(snapshot.nodes->slots);
    for (Slot slot = 0; slot < snapshot.nodes->slots; ++slot)
      attached.push_back(internal::VolumesOn(snapshot, slot));
    while (!attached.empty() && attached.back().empty()) attached.pop_back();
    return attached;
  });
}

const std::set<std::string>& UnusedClaims(const Snapshot& snapshot) {
  return snapshot.unused_claims.Get([&] {
    absl::flat_hash_set<std::pair<absl::string_view, absl::string_view>> used;
    snapshot.pods.with_claims.ForEach([&](const PodGroup& group) {
      for (const std::string& name : group.profile->claims)
        used.emplace(group.profile->name_space, name);
    });
    std::set<std::string> unused;
    snapshot.All<Claim>().ForEach([&](const Claim& claim) {
      if (!used.contains({claim.name_space, claim.name}))
        unused.insert(absl::StrCat(claim.name_space, "/", claim.name));
    });
    return unused;
  });
}

}  // namespace plimsoll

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

const std::vector<Volumes>& AttachedVolumes(const Snapshot& snapshot) {
  return snapshot.attached_volumes.Get([&] {
    std::vector<Volumes> attached;
    const auto on = [&](Slot slot) -> Volumes& {
      if (slot >= attached.size()) attached.resize(slot + 1);
      return attached[slot];
    };
    snapshot.pods.with_claims.ForEach([&](const PodGroup& group) {
      const Volumes volumes = internal::VolumesOfPod(snapshot, *group.profile);
      for (const auto& [slot, count] : group.counts)
        on(slot).insert(volumes.begin(), volumes.end());
    });
    // kube-scheduler counts an attachment only if its volume was made by a CSI driver.
    snapshot.All<internal::VolumeAttachment>().ForEach([&](const auto& attachment) {
      const PersistentVolume* volume = snapshot.All<PersistentVolume>().Find(attachment.volume);
      const auto node = snapshot.nodes->by_name->find(attachment.node);
      if (volume == nullptr || volume->driver.empty() || volume->is_in_tree ||
          node == snapshot.nodes->by_name->end()) {
        return;
      }
      on(node->second).emplace(attachment.driver, volume->handle);
    });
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

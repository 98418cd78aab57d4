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

const std::vector<Volumes>& AttachedVolumes(const Snapshot& snapshot) {
  return snapshot.attached_volumes.Get([&] {
    std::vector<Volumes> attached;
    snapshot.pods.with_claims.ForEach([&](const PodGroup& group) {
      const Volumes volumes = VolumesOf(snapshot, group.profile->name_space, group.profile->claims);
      for (const auto& [slot, count] : group.counts) {
        if (slot >= attached.size()) attached.resize(slot + 1);
        attached[slot].insert(volumes.begin(), volumes.end());
      }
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

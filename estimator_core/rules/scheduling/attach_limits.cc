#include <algorithm>
#include <set>

#include "estimator_core/resources/saturating.h"
#include "estimator_core/rules/missing.h"
#include "estimator_core/rules/scheduling/filters.h"

namespace plimsoll {
namespace {

// CSI volumes, as their driver and a name that is unique within it.
using Volumes = std::set<std::pair<std::string, std::string>>;

// A claim that has no volume yet counts for its class's provisioner.
Volumes VolumesOf(const Snapshot& snapshot, const PodProfile& pod) {
  Volumes volumes;
  for (const std::string& name : pod.claims) {
    const std::string key = pod.name_space + "/" + name;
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

std::vector<Volumes> AttachedBySlot(const Scene& scene, int32_t priority) {
  std::vector<Volumes> attached(scene.index().slots);
  scene.snapshot().pods.with_claims.ForEach([&](const PodGroup& group) {
    const Volumes volumes = VolumesOf(scene.snapshot(), *group.profile);
    for (const auto& [slot, count] : group.counts)
      attached[slot].insert(volumes.begin(), volumes.end());
  });
  for (const auto& [nominee, slot] : scene.NomineesAhead(priority)) {
    attached[slot].merge(VolumesOf(scene.snapshot(), nominee->profile));
  }
  return attached;
}

}  // namespace

std::map<std::string, Column> AddAttachLimits(Scene& scene, const AdmittedPod& pod,
                                              Conditions& conditions) {
  const Volumes shared = VolumesOf(scene.snapshot(), pod.profile);
  std::map<std::string, Column> left;
  for (const auto& [driver, handle] : shared) left[driver];
  for (const auto& [driver, count] : conditions.attachments) left[driver];
  if (left.empty()) return left;
  for (const Kind kind : {Kind::kCsiNode, Kind::kPersistentVolumeClaim, Kind::kPersistentVolume}) {
    NoteIfHidden(scene.snapshot(), kind, scene.not_modelled());
  }

  const std::vector<Volumes> attached = AttachedBySlot(scene, pod.priority);
  for (auto& entry : left) {
    const std::string& driver = entry.first;
    Column& column = entry.second;
    column.assign(scene.index().slots, kMaxCount);
    NodeSet full = scene.index().None();
    bool adds_shared = false;
    scene.snapshot().All<CsiNode>().ForEach([&](const CsiNode& node) {
      const auto limit = node.attach_limits.find(driver);
      const auto slot = scene.index().by_name->find(node.name);
      if (limit == node.attach_limits.end() || slot == scene.index().by_name->end()) return;
      const Volumes& here = attached[slot->second];
      const int64_t old_ones = std::ranges::count(here, driver, &Volumes::value_type::first);
      const int64_t new_ones = std::ranges::count_if(shared, [&](const auto& volume) {
        return volume.first == driver && !here.contains(volume);
      });
      adds_shared = adds_shared || new_ones > 0;
      if (new_ones > 0 && old_ones + new_ones > limit->second) full.Insert(slot->second);
      column[slot->second] = std::max<int64_t>(0, limit->second - old_ones - new_ones);
    });
    if (adds_shared && scene.new_pods().size() > 1)
      scene.not_modelled().emplace_back(
          "how different workloads' shared volumes add up against attach limits");
    conditions.Bar({"attachLimit", driver, absl::StrCat("the attach limit of ", driver)},
                   std::move(full));
  }
  std::erase_if(left,
                [&](const auto& entry) { return !conditions.attachments.contains(entry.first); });
  return left;
}

}  // namespace plimsoll

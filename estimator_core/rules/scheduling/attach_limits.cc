#include <algorithm>

#include "estimator_core/resources/saturating.h"
#include "estimator_core/rules/missing.h"
#include "estimator_core/rules/scheduling/filters.h"
#include "estimator_core/rules/scheduling/shortage.h"
#include "estimator_core/snapshot/volume_use.h"

namespace plimsoll {
namespace {

// Calls visit(slot, limit, volumes) for each node that limits the driver. The volumes are of any
// driver, and include those of the nominated pods that come before `priority`.
void ForEachLimit(Scene& scene, const std::string& driver, int32_t priority,
                  absl::FunctionRef<void(Slot, int64_t, const Volumes&)> visit) {
  const Snapshot& snapshot = scene.snapshot();
  for (const Kind kind : {Kind::kCsiNode, Kind::kPersistentVolumeClaim, Kind::kPersistentVolume})
    NoteIfHidden(snapshot, kind, scene.not_modelled());
  for (const Kind kind : {Kind::kCsiNode, Kind::kPersistentVolume})
    internal::NoteSetAside(snapshot, kind, "", "", scene.not_modelled());
  const Volumes none;
  const auto bound_on = [&](Slot slot) -> const Volumes& {
    const std::vector<Volumes>& attached = AttachedVolumes(snapshot);
    return slot < attached.size() ? attached[slot] : none;
  };
  std::map<Slot, Volumes> with_nominees;
  for (const auto& [nominee, slot] : scene.NomineesAhead(priority)) {
    with_nominees.try_emplace(slot, bound_on(slot))
        .first->second.merge(
            VolumesOf(snapshot, nominee->profile.name_space, nominee->profile.claims));
  }
  snapshot.All<CsiNode>().ForEach([&](const CsiNode& node) {
    const auto limit = node.attach_limits.find(driver);
    const auto slot = scene.index().by_name->find(node.name);
    if (limit == node.attach_limits.end() || slot == scene.index().by_name->end()) return;
    const auto more = with_nominees.find(slot->second);
    visit(slot->second, limit->second,
          more != with_nominees.end() ? more->second : bound_on(slot->second));
  });
}

int64_t CountOf(const std::string& driver, const Volumes& volumes) {
  return std::ranges::count(volumes, driver, &Volumes::value_type::first);
}

}  // namespace

Column AttachRoom(Scene& scene, const std::string& driver) {
  Column column(scene.index().slots, kMaxCount);
  ForEachLimit(scene, driver, INT32_MIN, [&](Slot slot, int64_t limit, const Volumes& here) {
    column[slot] = std::max<int64_t>(0, limit - CountOf(driver, here));
  });
  return column;
}

std::map<std::string, Column> AddAttachLimits(Scene& scene, const AdmittedPod& pod,
                                              Conditions& conditions) {
  const Volumes shared = VolumesOf(scene.snapshot(), pod.profile.name_space, pod.profile.claims);
  std::map<std::string, Column> left;
  for (const auto& [driver, handle] : shared) left[driver];
  for (const auto& [driver, count] : conditions.attachments) left[driver];

  for (auto& entry : left) {
    const std::string& driver = entry.first;
    Column& column = entry.second;
    column.assign(scene.index().slots, kMaxCount);
    NodeSet full = scene.index().None();
    bool adds_shared = false;
    ForEachLimit(scene, driver, pod.priority, [&](Slot slot, int64_t limit, const Volumes& here) {
      const int64_t old_ones = CountOf(driver, here);
      const int64_t new_ones = std::ranges::count_if(shared, [&](const auto& volume) {
        return volume.first == driver && !here.contains(volume);
      });
      adds_shared = adds_shared || new_ones > 0;
      if (new_ones > 0 && old_ones + new_ones > limit) full.Insert(slot);
      column[slot] = std::max<int64_t>(0, limit - old_ones - new_ones);
    });
    if (adds_shared && scene.new_pods().size() > 1)
      scene.not_modelled().emplace_back(
          "how different workloads' shared volumes add up against attach limits");
    conditions.Bar(ShortageOf(absl::StrCat(kVolumesOf, driver)), std::move(full));
  }
  std::erase_if(left,
                [&](const auto& entry) { return !conditions.attachments.contains(entry.first); });
  return left;
}

}  // namespace plimsoll

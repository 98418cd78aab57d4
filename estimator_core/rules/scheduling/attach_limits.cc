// A node's CSINode says how many volumes each driver can attach to it.

#include "estimator_core/rules/scheduling/attach_limits.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"
#include "estimator_core/constraints/shortage.h"
#include "estimator_core/resources/saturating.h"
#include "estimator_core/rules/missing.h"
#include "estimator_core/rules/scheduling/claims.h"
#include "estimator_core/rules/table.h"
#include "estimator_core/snapshot/volume_use.h"

namespace plimsoll::internal {
namespace {

// For each node with nominated pods, the volumes that it will have once they are there.
std::map<Slot, Volumes> VolumesWithNominees(const RuleContext& context, int32_t priority) {
  const Snapshot& snapshot = context.snapshot();
  std::map<Slot, Volumes> volumes;
  for (const auto& [nominee, slot] : context.NomineesAhead(priority)) {
    volumes.try_emplace(slot, VolumesOn(snapshot, slot))
        .first->second.merge(VolumesOfPod(snapshot, nominee->profile));
  }
  return volumes;
}

// Negative if the volumes exceed the limit, and unset if the node has none for the driver.
std::optional<int64_t> AttachSlotsLeft(const CsiNode* node, const std::string& driver,
                                       const Volumes& volumes) {
  if (node == nullptr || !node->attach_limits.contains(driver)) return std::nullopt;
  return node->attach_limits.at(driver) -
         std::ranges::count(volumes, driver, &Volumes::value_type::first);
}

// The resource that stands for the driver's attach slots. Unset if no node limits them.
std::optional<std::string> AttachResource(RuleContext& context, const std::string& driver) {
  const std::string resource = absl::StrCat(kVolumesOf, driver);
  const bool is_limited = context.Provide(resource, [&] {
    return RuleContext::Supply{ShortageOf(resource),
                               FreeAttachSlots(context, driver, context.lowest_priority)};
  });
  return is_limited ? std::optional(resource) : std::nullopt;
}

// The nodes on which a nominated pod has been given an attach slot for the volume.
std::set<Slot> NodesAwaiting(const RuleContext& context, const Volumes::value_type& volume) {
  const Snapshot& snapshot = context.snapshot();
  std::set<Slot> nodes;
  for (const auto& [slot, volumes] : VolumesWithNominees(context, context.lowest_priority)) {
    const CsiNode* node = snapshot.All<CsiNode>().Find((*snapshot.stored_nodes.Find(slot))->name);
    if (volumes.contains(volume) && AttachSlotsLeft(node, volume.first, volumes).value_or(0) >= 0)
      nodes.insert(slot);
  }
  return nodes;
}

// The drivers of the volumes that a claim from the template may get.
std::set<std::string> DriversFor(const Snapshot& snapshot, const AdmittedPod& pod,
                                 const Claim& claim) {
  if (!NeedsExistingVolume(snapshot, claim))
    return {snapshot.All<StorageClass>().Find(*claim.storage_class)->provisioner};
  std::set<std::string> drivers;
  if (const auto volumes = VolumesOpenTo(snapshot, pod, claim)) {
    for (const PersistentVolume* volume : *volumes) drivers.insert(volume->driver);
  }
  drivers.erase("");
  return drivers;
}

// kube-scheduler counts a volume twice for a new pod if it is attached and no pod mounts it.
bool IsMountedOn(const Snapshot& snapshot, Slot slot, const Volumes::value_type& volume) {
  return snapshot.All<VolumeAttachment>().empty() ||
         std::ranges::any_of(snapshot.PodsOn(slot), [&](const StoredPod& pod) {
           return VolumesOfPod(snapshot, *pod.identity).contains(volume);
         });
}

void UseAttachSlots(RuleContext& context, const AdmittedPod& pod, Constraints& out) {
  using State = Constraints::SharedUse::State;
  const Snapshot& snapshot = context.snapshot();
  for (const Claim& claim : pod.spec.own_claims) {
    if (context.HasStopped()) return;
    for (const std::string& driver : DriversFor(snapshot, pod, claim)) {
      if (const auto resource = AttachResource(context, driver)) ++out.uses[*resource];
    }
  }
  for (const auto& volume : VolumesOf(snapshot, pod.profile.name_space, pod.profile.claims)) {
    const std::optional<std::string> resource = AttachResource(context, volume.first);
    if (!resource || context.HasStopped()) continue;
    out.shared_uses.push_back(
        {*resource, volume.second,
         [&snapshot, volume, awaiting = NodesAwaiting(context, volume)](Slot slot) {
           if (VolumesOn(snapshot, slot).contains(volume))
             return IsMountedOn(snapshot, slot, volume) ? State::kInUse : State::kIdle;
           return awaiting.contains(slot) ? State::kInUse : State::kAbsent;
         }});
  }
}

void UseAttachSlot(RuleContext& context, const AdmittedPod& pod, const std::string& claim,
                   Constraints& out) {
  for (const auto& volume : VolumesOf(context.snapshot(), pod.profile.name_space, {claim})) {
    if (const auto resource = AttachResource(context, volume.first)) ++out.uses[*resource];
  }
}

}  // namespace

Column FreeAttachSlots(RuleContext& context, const std::string& driver, int32_t priority) {
  const Snapshot& snapshot = context.snapshot();
  for (const Kind kind : {Kind::kCsiNode, Kind::kPersistentVolumeClaim, Kind::kPersistentVolume})
    NoteIfHidden(snapshot, kind, context.not_modelled());
  for (const Kind kind : {Kind::kCsiNode, Kind::kPersistentVolume})
    NoteSetAside(snapshot, kind, "", "", context.not_modelled());

  const std::map<Slot, Volumes> with_nominees = VolumesWithNominees(context, priority);
  Column free;
  ForEachCsiNode(context, [&](Slot slot, const CsiNode& node) {
    const std::optional<int64_t> left = AttachSlotsLeft(
        &node, driver,
        with_nominees.contains(slot) ? with_nominees.at(slot) : VolumesOn(snapshot, slot));
    if (!left) return;
    free.resize(context.index().slots, kMaxCount);
    free[slot] = std::max<int64_t>(*left, 0);
  });
  for (const auto& [slot, like] : context.templates()) {
    if (like.empty())
      context.not_modelled().emplace_back("the attach limits of node groups that have no node");
  }
  if (!free.empty()) NoteIfHidden(snapshot, Kind::kVolumeAttachment, context.not_modelled());
  return free;
}

SchedulingRule AttachLimitRule() {
  return {.constrain = UseAttachSlots, .constrain_by_claim = UseAttachSlot};
}

}  // namespace plimsoll::internal

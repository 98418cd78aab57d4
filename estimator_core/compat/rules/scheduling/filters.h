#pragma once

#include <iterator>

#include "estimator_core/resources/saturating.h"
#include "estimator_core/rules/scheduling/attach_limits.h"
#include "estimator_core/rules/scheduling/scene.h"
#include "estimator_core/rules/scheduling/shortage.h"
#include "estimator_core/rules/table.h"

namespace plimsoll {

namespace internal {

inline void AppendTo(Conditions& conditions, Constraints added) {
  std::ranges::move(added.barriers, std::back_inserter(conditions.barriers));
  std::ranges::move(added.rules, std::back_inserter(conditions.rules));
  if (!conditions.impossible) conditions.impossible = std::move(added.impossible);
  conditions.stricter_than_scheduler |= added.stricter_than_scheduler;
}

inline void RunRules(std::initializer_list<SchedulingRule> rules, RuleContext& context,
                     const AdmittedPod& pod, Conditions& conditions) {
  Constraints added;
  for (const SchedulingRule& rule : rules) rule.constrain(context, pod, added);
  AppendTo(conditions, std::move(added));
}

}  // namespace internal

// Each of these runs some rules of the table, and adds their constraints to `conditions`.

inline void AddNodeRules(const Scene& scene, const PodTemplate& pod, Conditions& conditions) {
  internal::RuleContext context(scene.snapshot(), scene.present(), {});
  RunRules({internal::NodeNameRule(), internal::TaintRule(), internal::NodeAffinityRule()}, context,
           {.spec = pod}, conditions);
}

inline void AddHostPorts(Scene& scene, const AdmittedPod& pod, Conditions& conditions) {
  RunRules({internal::HostPortRule()}, scene, pod, conditions);
}

inline void AddTopologySpread(Scene& scene, const AdmittedPod& pod, Conditions& conditions) {
  RunRules({internal::TopologySpreadRule()}, scene, pod, conditions);
}

inline void AddPodAffinity(Scene& scene, const AdmittedPod& pod, Conditions& conditions) {
  RunRules({internal::PodAffinityRule()}, scene, pod, conditions);
}

inline void AddPodAntiAffinity(Scene& scene, const AdmittedPod& pod, Conditions& conditions) {
  RunRules({internal::PodAntiAffinityRule()}, scene, pod, conditions);
}

inline void AddVolumes(Scene& scene, const AdmittedPod& pod, bool claims_may_follow,
                       Conditions& conditions) {
  scene.claims_may_follow = claims_may_follow;
  RunRules(
      {internal::VolumeBindingRule(), internal::ClaimSharingRule(), internal::ClaimTemplateRule()},
      scene, pod, conditions);
  for (const Claim& claim : pod.spec.own_claims) {
    const auto* storage =
        scene.snapshot().All<StorageClass>().Find(claim.storage_class.value_or(""));
    if (storage != nullptr && !storage->provisioner.empty())
      ++conditions.attachments[storage->provisioner];
  }
}

inline void AddUnsharedClaim(Scene& scene, const std::string& name_space, const std::string& claim,
                             Conditions& conditions) {
  internal::Constraints added;
  scene.claims_may_follow = false;
  internal::VolumeBindingRule().constrain_by_claim(scene, {.profile = {name_space}}, claim, added);
  AppendTo(conditions, std::move(added));
}

// How many more volumes of the driver each node can attach.
inline Column AttachRoom(Scene& scene, const std::string& driver) {
  Column free = internal::FreeAttachSlots(scene, driver, INT32_MIN);
  free.resize(scene.index().slots, kMaxCount);
  return free;
}

// Bars the nodes that cannot attach the pod's shared volumes. Returns, for each driver of its own
// volumes, how many more each node can attach besides those. Call after AddVolumes.
inline std::map<std::string, Column> AddAttachLimits(Scene& scene, const AdmittedPod& pod,
                                                     Conditions& conditions) {
  internal::Constraints added;
  internal::AttachLimitRule().constrain(scene, pod, added);
  std::map<std::string, Column> left;
  const auto left_of = [&](const std::string& driver) -> Column& {
    Column& column = left[driver];
    if (column.empty()) column = internal::FreeAttachSlots(scene, driver, pod.priority);
    column.resize(scene.index().slots, kMaxCount);
    return column;
  };
  for (const auto& use : added.shared_uses) {
    Column& column = left_of(use.resource.substr(kVolumesOf.size()));
    NodeSet full = scene.index().None();
    scene.present().ForEach([&](Slot slot) {
      using State = internal::Constraints::SharedUse::State;
      if (column[slot] == 0 && use.state_on(slot) != State::kInUse) full.Insert(slot);
      if (column[slot] > 0 && use.state_on(slot) == State::kAbsent) --column[slot];
    });
    conditions.Bar(ShortageOf(use.resource), std::move(full));
  }
  for (const auto& [driver, count] : conditions.attachments) left_of(driver);
  std::erase_if(left,
                [&](const auto& entry) { return !conditions.attachments.contains(entry.first); });
  return left;
}

inline void AddLocalFilters(Scene& scene, const AdmittedPod& pod, bool claims_may_follow,
                            Conditions& conditions) {
  AddNodeRules(scene, pod.spec, conditions);
  AddHostPorts(scene, pod, conditions);
  AddVolumes(scene, pod, claims_may_follow, conditions);
}

// Returns the position in `conditions.rules` of the first rule of pod affinity or anti-affinity.
inline size_t AddTopologyFilters(Scene& scene, const AdmittedPod& pod, Conditions& conditions) {
  AddTopologySpread(scene, pod, conditions);
  const size_t first_affinity = conditions.rules.size();
  AddPodAffinity(scene, pod, conditions);
  AddPodAntiAffinity(scene, pod, conditions);
  return first_affinity;
}

}  // namespace plimsoll

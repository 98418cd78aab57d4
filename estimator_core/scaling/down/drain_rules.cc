#include "estimator_core/scaling/down/drain_rules.h"

#include <algorithm>

#include "estimator_core/base/errors.h"
#include "estimator_core/scaling/down/budgets.h"

namespace plimsoll::scaling {
namespace {

using SafeToEvict = StoredSpec::SafeToEvict;

Reason About(const char* rule, const StoredPod& pod, absl::string_view what) {
  return {rule, NameOf(pod), absl::StrCat("pod ", NameOf(pod), " ", what)};
}

bool MakesReplacements(std::optional<Kind> kind) {
  return kind == Kind::kReplicaSet || kind == Kind::kReplicationController || kind == Kind::kJob ||
         kind == Kind::kStatefulSet;
}

// A controller of a kind that the snapshot does not list is taken to exist.
std::optional<Reason> CheckController(const Snapshot& snapshot, const StoredPod& pod,
                                      int32_t min_replicas) {
  const Owner& owner = *pod.spec->controller;
  const std::string& name_space = pod.identity->name_space;
  const std::optional<Kind> kind = FindKind(owner.group, owner.kind);
  if (!kind || !snapshot.Lists(*kind)) return std::nullopt;
  const auto controller = [&] {
    return absl::StrCat("belongs to ", owner.kind, " ", Quoted(owner.name));
  };
  bool exists = true;
  if (kind == Kind::kDaemonSet) {
    exists = std::ranges::any_of(snapshot.All<DaemonSet>().Under(name_space),
                                 [&](const auto& each) { return each->name == owner.name; });
  } else if (MakesReplacements(kind)) {
    const auto* workload = snapshot.workloads.Find(WorkloadKey(*kind, name_space, owner.name));
    exists = workload != nullptr;
    if (exists && kind != Kind::kJob && kind != Kind::kStatefulSet &&
        (*workload)->replicas < min_replicas) {
      return About(
          "minReplicaCount", pod,
          absl::StrCat(controller(), ", which has fewer than ", min_replicas, " replicas"));
    }
  }
  if (exists) return std::nullopt;
  return About("controllerMissing", pod, controller() + ", which does not exist");
}

}  // namespace

std::string NameOf(const StoredPod& pod) {
  return absl::StrCat(pod.identity->name_space, "/", pod.name);
}

bool IsDisregarded(const StoredPod& pod, const DrainRules& rules) {
  return pod.spec->priority < rules.expendable_below || pod.times.IsLongGone(rules.now);
}

std::optional<Reason> DrainChecker::WhyPodBlocks(const StoredPod& pod) {
  const std::pair<const StoredSpec*, absl::string_view> key = {pod.spec.get(),
                                                               pod.identity->name_space};
  if (harmless_.contains(key)) return std::nullopt;
  std::optional<Reason> reason = Check(pod);
  if (!reason && key.second != "kube-system") harmless_.insert(key);
  return reason;
}

std::optional<Reason> DrainChecker::Check(const StoredPod& pod) {
  const StoredSpec& spec = *pod.spec;
  if (spec.role == StoredSpec::Role::kMirror) return std::nullopt;
  if (spec.controller && rules_.skip_nodes_with_custom_controller_pods) {
    if (std::optional<Reason> reason = CheckController(snapshot_, pod, rules_.min_replica_count))
      return reason;
  }
  if (spec.role == StoredSpec::Role::kDaemon || spec.safe_to_evict == SafeToEvict::kYes)
    return std::nullopt;

  constexpr const char* kAnnotation =
      "has the annotation cluster-autoscaler.kubernetes.io/safe-to-evict=";
  if (spec.safe_to_evict == SafeToEvict::kOnCompletion)
    return About("notSafeToEvict", pod, absl::StrCat(kAnnotation, "on-completion, and still runs"));
  if (spec.safe_to_evict == SafeToEvict::kNo)
    return About("notSafeToEvict", pod, absl::StrCat(kAnnotation, "false"));
  if (!spec.controller) return About("notReplicated", pod, "has no controller to replace it");
  if (rules_.skip_nodes_with_custom_controller_pods &&
      !MakesReplacements(FindKind(spec.controller->group, spec.controller->kind))) {
    return About("notReplicated", pod,
                 absl::StrCat("has a custom controller, of kind ", Quoted(spec.controller->kind)));
  }
  const bool is_old = pod.times.created != 0 &&
                      absl::FromUnixSeconds(pod.times.created) + absl::Hours(1) < rules_.now;
  if (rules_.skip_nodes_with_system_pods && pod.identity->name_space == "kube-system" &&
      !budgets_.Cover(pod) && !is_old)
    return About("systemPod", pod,
                 "is a system pod with no PodDisruptionBudget, and not yet an hour old");
  if (rules_.skip_nodes_with_local_storage && !spec.local_volume.empty())
    return About("localStorage", pod, "has local storage in volume " + Quoted(spec.local_volume));
  return std::nullopt;
}

}  // namespace plimsoll::scaling

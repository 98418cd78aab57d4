#include "estimator_core/estimate/unschedulable.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"

namespace plimsoll {
namespace {

// A reference with another UID is to an earlier object of that name. Written files may have none.
bool SameUid(const std::string& a, const std::string& b) {
  return a.empty() || b.empty() || a == b;
}

bool SameTemplate(const Workload& a, const Workload& b) {
  return !a.template_digest || !b.template_digest || *a.template_digest == *b.template_digest;
}

// Answers whether pods in the target's namespace descend from it.
class Ancestry {
 public:
  Ancestry(const Snapshot& snapshot, const WorkloadName& target)
      : snapshot_(snapshot), target_(target) {}

  // Null if the snapshot does not hold it.
  const Workload* Find(absl::string_view group, absl::string_view kind,
                       absl::string_view name) const {
    const std::optional<Kind> known = FindKind(group, kind);
    return known ? Find(WorkloadKey(*known, target_.name_space, name)) : nullptr;
  }

  bool Includes(const StuckPod& pod) {
    if (IsTarget("", "Pod", pod.name)) return true;
    return std::ranges::any_of(pod.owners,
                               [&](const Owner& owner) { return LeadsToTarget(owner); });
  }

 private:
  // Real chains have three or four links. The limit bounds the recursion.
  static constexpr int kLongestChain = 16;

  const Workload* Find(const std::string& key) const {
    const auto* workload = snapshot_.workloads.Find(key);
    return workload != nullptr ? workload->get() : nullptr;
  }

  bool IsTarget(absl::string_view group, absl::string_view kind, absl::string_view name) const {
    return name == target_.name && kind == target_.kind && group == target_.group;
  }

  bool LeadsToTarget(const Owner& owner, int depth = 0) {
    const Workload* workload = Find(owner.group, owner.kind, owner.name);
    if (workload != nullptr && !SameUid(workload->uid, owner.uid)) return false;
    if (IsTarget(owner.group, owner.kind, owner.name)) return true;
    if (workload == nullptr || depth == kLongestChain) return false;

    // The entry is false while it is being worked out, which ends a cycle of owners.
    if (const auto [known, is_new] = verdicts_.try_emplace(workload, false); !is_new) {
      return known->second;
    }
    const bool leads = std::ranges::any_of(workload->owners, [&](const Owner& next) {
      return !IsSuperseded(*workload, next) && LeadsToTarget(next, depth + 1);
    });
    return verdicts_[workload] = leads;
  }

  bool IsSuperseded(const Workload& workload, const Owner& owner) const {
    return workload.kind == Kind::kReplicaSet &&
           FindKind(owner.group, owner.kind) == Kind::kDeployment &&
           CurrentReplicaSet(owner) != &workload;
  }

  // The one with the Deployment's pod template. A dump keeps too little of a template to tell all
  // of them apart, so the highest revision decides between equals. Null until the controller has
  // made one.
  const Workload* CurrentReplicaSet(const Owner& owner) const {
    const std::string key = WorkloadKey(Kind::kDeployment, target_.name_space, owner.name);
    const Workload* deployment = Find(key);
    const Workload* current = nullptr;
    for (const std::string& replica_set_key : *snapshot_.replica_sets.Find(key)) {
      const Workload* candidate = Find(replica_set_key);
      const bool same_owner = std::ranges::any_of(
          candidate->owners, [&](const Owner& each) { return SameUid(each.uid, owner.uid); });
      if (same_owner && (deployment == nullptr || SameTemplate(*deployment, *candidate)) &&
          (current == nullptr || candidate->revision > current->revision)) {
        current = candidate;
      }
    }
    return current;
  }

  const Snapshot& snapshot_;
  const WorkloadName& target_;
  absl::flat_hash_map<const Workload*, bool> verdicts_;
};

}  // namespace

absl::StatusOr<std::vector<const StuckPod*>> FindUnschedulable(const Snapshot& snapshot,
                                                               const WorkloadName& workload) {
  const std::optional<Kind> kind = FindKind(workload.group, workload.kind);
  if (kind == Kind::kDeployment && !snapshot.Lists(Kind::kReplicaSet)) {
    return absl::FailedPreconditionError(
        "a Deployment's pods are found through its ReplicaSets, which this estimator cannot see");
  }

  Ancestry ancestry(snapshot, workload);
  std::vector<const StuckPod*> pods;
  snapshot.stuck_pods.ForEach([&](const std::shared_ptr<const StuckPod>& pod) {
    if (pod->name_space == workload.name_space && ancestry.Includes(*pod))
      pods.push_back(pod.get());
  });

  if (pods.empty() && kind && IsOwnerKind(*kind) && snapshot.Lists(*kind) &&
      ancestry.Find(workload.group, workload.kind, workload.name) == nullptr) {
    return absl::NotFoundError(absl::StrCat("there is no ", workload.kind, " ",
                                            Quoted(workload.name), " in namespace ",
                                            Quoted(workload.name_space)));
  }
  return pods;
}

absl::StatusOr<int32_t> CountUnschedulable(const Snapshot& snapshot, const WorkloadName& workload,
                                           absl::Time cutoff) {
  PLIMSOLL_ASSIGN_OR_RETURN(const auto pods, FindUnschedulable(snapshot, workload));
  return static_cast<int32_t>(
      std::ranges::count_if(pods, [&](const StuckPod* pod) { return pod->since < cutoff; }));
}

}  // namespace plimsoll

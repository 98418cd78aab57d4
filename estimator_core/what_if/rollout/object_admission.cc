#include "estimator_core/what_if/rollout/object_admission.h"

#include <algorithm>
#include <map>

#include "estimator_core/rules/admission/quota.h"

namespace plimsoll::internal {
namespace {

const Workload* StoredAs(const Snapshot& cluster, const ReleasedWorkload& workload) {
  const auto* found =
      cluster.workloads.Find(WorkloadKey(workload.kind, workload.name_space, workload.name));
  return found != nullptr ? found->get() : nullptr;
}

// "" if there is none. Of a Job's template, only the resources are known.
std::string ChangedImmutableField(const Snapshot& cluster, const ReleasedWorkload& workload) {
  if (workload.running) return workload.running->changed_immutable_field;
  const Workload* job =
      workload.kind == Kind::kJob && !workload.is_hook ? StoredAs(cluster, workload) : nullptr;
  if (job == nullptr || !job->pod_template.value) return "";
  const PodResources& old = job->pod_template.value->resources;
  const PodResources& next = workload.pod.resources;
  return PodRequests(old) == PodRequests(next) && PodLimits(old) == PodLimits(next)
             ? ""
             : "spec.template";
}

std::vector<Kind> KindsCreatedBy(const Snapshot& cluster, const Update& update) {
  const ReleasedWorkload& workload = *update.release;
  std::vector<Kind> kinds;
  // A hook's earlier object is deleted first. The pods' own ledger counts a bare one.
  if (update.change == Update::Change::kNew && workload.kind != Kind::kPod &&
      StoredAs(cluster, workload) == nullptr)
    kinds.push_back(workload.kind);
  const bool has_new_template =
      update.change == Update::Change::kNew ||
      (update.change == Update::Change::kUpdated && workload.running &&
       workload.running->has_same_template == false && workload.running->same_revision.empty());
  if (workload.kind == Kind::kDeployment && has_new_template &&
      workload.strategy.type != UpdateStrategy::Type::kOnDelete)
    kinds.push_back(Kind::kReplicaSet);
  return kinds;
}

// By namespace and entry, the objects that the release has created so far.
using CreatedObjects = std::map<std::pair<std::string, std::string>, int64_t>;

std::optional<Reason> CreateObject(const Snapshot& cluster, const std::string& name_space,
                                   Kind kind, CreatedObjects& created) {
  const std::string entry = CountEntryOf(kind);
  int64_t& earlier = created[{name_space, entry}];
  for (const auto& quota : cluster.All<ResourceQuota>().Under(name_space)) {
    const Quantity* hard = quota->scopes.empty() ? quota->hard.Find(entry) : nullptr;
    if (hard != nullptr && quota->used.Get(entry) + Quantity::FromUnits(earlier + 1) > *hard)
      return ReasonFor({quota->name, entry, *hard});
  }
  ++earlier;
  return std::nullopt;
}

}  // namespace

std::string CountEntryOf(Kind kind) {
  const KindNames& names = NamesOf(kind);
  return absl::StrCat("count/", names.plural, names.group.empty() ? "" : ".", names.group);
}

void AdmitObjects(const Snapshot& cluster, std::vector<Update>& updates, ReleaseNotes& notes) {
  CreatedObjects created;
  for (Update& update : updates) {
    const ReleasedWorkload& workload = *update.release;
    if (workload.custom) continue;
    if (const std::string field = ChangedImmutableField(cluster, workload); !field.empty()) {
      update.refusal = {"immutableField", field,
                        absl::StrCat("the API server refuses a change to its ", field)};
      continue;
    }
    if (update.change == Update::Change::kUnchanged &&
        (workload.kind == Kind::kJob || workload.kind == Kind::kPod)) {
      notes.warnings.insert(absl::StrCat(
          NamesOf(workload.kind).kind, " ", workload.name_space, "/", workload.name,
          " exists, so it does not run again, and the API server refuses most changes to it"));
    }
    for (const Kind kind : KindsCreatedBy(cluster, update)) {
      if (!update.refusal)
        update.refusal = CreateObject(cluster, workload.name_space, kind, created);
    }
  }
}

}  // namespace plimsoll::internal

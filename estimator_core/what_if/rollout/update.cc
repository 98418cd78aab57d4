#include "estimator_core/what_if/rollout/update.h"

#include <algorithm>

#include "estimator_core/resources/format.h"
#include "estimator_core/rules/scheduling/eligible_nodes.h"

namespace plimsoll::internal {
namespace {

// The label by which a controller tells its pods' templates apart. Null if it has none.
const char* RevisionLabelOf(const ReleasedWorkload& workload) {
  if (const std::optional<CustomObject>& custom = workload.custom)
    return custom->revision_label.empty() ? nullptr : custom->revision_label.c_str();
  const Kind kind = workload.kind;
  if (kind == Kind::kDeployment) return "pod-template-hash";
  if (kind == Kind::kStatefulSet) return "controller-revision-hash";
  return kind == Kind::kDaemonSet ? "pod-template-generation" : nullptr;
}

WorkloadName NameOfReleased(const ReleasedWorkload& workload) {
  if (workload.custom)
    return {workload.custom->group, workload.custom->kind, workload.name_space, workload.name};
  const KindNames& names = NamesOf(workload.kind);
  return {std::string(names.group), std::string(names.kind), workload.name_space, workload.name};
}

std::string TitleOf(const ReleasedWorkload& workload) {
  return absl::StrCat(NameOfReleased(workload).kind, " ", workload.name_space, "/", workload.name);
}

// Whether the object owns a pod or a workload, which shows that it runs where it cannot be read.
bool OwnsAny(const Snapshot& snapshot, const std::string& name_space, const CustomObject& object) {
  const auto is_it = [&](const Owner& owner) {
    return owner.name == object.name && owner.kind == object.kind && owner.group == object.group;
  };
  bool owns_any = false;
  snapshot.workloads.ForEach([&](const auto& each) {
    owns_any |= each->name_space == name_space && std::ranges::any_of(each->owners, is_it);
  });
  const auto look_at = [&](const StoredPod& pod) {
    owns_any |= pod.spec->controller && is_it(*pod.spec->controller) &&
                pod.identity->name_space == name_space;
  };
  snapshot.pods_by_slot.ForEach([&](const auto& pods) { std::ranges::for_each(*pods, look_at); });
  snapshot.stuck_pods.ForEach([&](const auto& pod) { look_at(*pod); });
  return owns_any;
}

void FindPods(const Snapshot& snapshot, Owners& owners, std::vector<Update>& updates) {
  absl::flat_hash_map<size_t, Update*> by_workload;
  for (Update& update : updates) by_workload[update.workload] = &update;
  const auto add = [&](const StoredPod& pod, bool is_bound) {
    const auto update = by_workload.find(owners.Of(pod));
    if (update == by_workload.end() || pod.identity->terminating) return;
    update->second->pods.push_back(&pod);
    update->second->serving += is_bound && Serves(pod) ? 1 : 0;
  };
  snapshot.nodes->present.ForEach([&](Slot slot) {
    for (const StoredPod& pod : snapshot.PodsOn(slot)) add(pod, /*is_bound=*/true);
  });
  snapshot.stuck_pods.ForEach([&](const auto& pod) { add(*pod, /*is_bound=*/false); });
}

class UpdatePlanner {
 public:
  UpdatePlanner(const Snapshot& before, const Snapshot& cluster, Update& update, PodList& list,
                ReleaseNotes& notes)
      : before_(before),
        cluster_(cluster),
        update_(update),
        release_(*update.release),
        list_(list),
        notes_(notes),
        exists_(Exists()) {}

  void Plan() {
    if (release_.custom) NoteWhatIsUnknown(*release_.custom);
    CountReplicas();
    update_.change = ChangeOf();
    if (update_.change == Update::Change::kUnchanged) return;
    PodTemplate pod = release_.pod;
    AddRevisionLabels(pod);
    if (release_.kind == Kind::kStatefulSet) {
      AddStatefulPods(std::move(pod));
    } else {
      // A DaemonSet's pod is tied to one node, which is then all that such a spread counts.
      if (release_.kind == Kind::kDaemonSet)
        std::erase_if(pod.spread, std::mem_fn(&SpreadConstraint::honors_node_affinity));
      update_.group = AddPod(std::move(pod));
    }
    if (release_.kind == Kind::kDaemonSet) FindDaemonNodes();
    ResolveStrategy();
  }

 private:
  bool Exists() const {
    if (release_.running || !update_.pods.empty()) return true;
    return release_.custom ? OwnsAny(cluster_, release_.name_space, *release_.custom)
                           : cluster_.workloads.Find(WorkloadKey(release_.kind, release_.name_space,
                                                                 release_.name)) != nullptr;
  }
  bool IsOfKind(absl::string_view kind) const {
    return release_.custom && release_.custom->kind == kind;
  }

  void NoteWhatIsUnknown(const CustomObject& object) const {
    if (exists_ && object.revision_label.empty())
      notes_.not_modelled.insert(UpdateNotPlayed(object.kind, release_.name_space, object.name));
    if (!object.lookup_error.empty()) {
      notes_.not_modelled.insert(
          absl::StrCat("what runs of the kind ", object.kind, " (", object.lookup_error, ")"));
    }
  }

  void CountReplicas() {
    const bool counts_pods = !release_.running || release_.kind == Kind::kDaemonSet;
    update_.replicas_before = counts_pods ? std::ssize(update_.pods) : release_.running->replicas;
    const int64_t when_new = IsOfKind("DeploymentConfig") ? 0 : 1;
    const int64_t unstated = exists_ ? update_.replicas_before : when_new;
    update_.replicas = release_.replicas ? *release_.replicas : unstated;
    // An autoscaler leaves a workload with no replicas alone.
    if (!release_.autoscaler || update_.replicas == 0) return;
    const int64_t stated = update_.replicas;
    const int64_t present = update_.replicas_before > 0 ? update_.replicas_before : stated;
    update_.replicas = std::max<int64_t>(std::min<int64_t>(present, release_.autoscaler->max),
                                         release_.autoscaler->min);
    if (release_.replicas && stated != update_.replicas) {
      notes_.warnings.insert(absl::StrCat(TitleOf(release_), " sets replicas to ", stated,
                                          ", but an autoscaler owns them, so it is tried with ",
                                          update_.replicas));
    }
  }

  Update::Change ChangeOf() const {
    using Change = Update::Change;
    if (!exists_ || release_.is_hook) return Change::kNew;
    // Their templates cannot be changed.
    if (release_.kind == Kind::kJob || release_.kind == Kind::kPod) return Change::kUnchanged;
    const bool is_known = release_.running && release_.running->has_same_template;
    if (RevisionLabelOf(release_) != nullptr) {
      if (!is_known)
        notes_.not_modelled.insert(
            "whether templates have changed, where the running ones are not known in full");
      if (!is_known || !*release_.running->has_same_template || !release_.running->is_settled)
        return Change::kUpdated;
    }
    return update_.replicas != update_.replicas_before ? Change::kScaled : Change::kUnchanged;
  }

  // A new template gets a value that no pod has, since none has a space.
  void AddRevisionLabels(PodTemplate& pod) const {
    const char* key = RevisionLabelOf(release_);
    if (key == nullptr) return;
    const auto same = std::ranges::find_if(
        update_.pods, [&](const StoredPod* each) { return update_.IsUpToDate(*each); });
    for (const char* label :
         {key, release_.kind == Kind::kDaemonSet ? "controller-revision-hash" : key}) {
      const std::optional<absl::string_view> known =
          same != update_.pods.end() ? (*same)->identity->labels.Find(label) : std::nullopt;
      pod.labels[label] =
          known ? std::string(*known) : absl::StrCat("new revision ", update_.workload);
    }
  }

  // A webhook may add a container to every pod, which no template shows. New pods are taken to get
  // as much as the newest one did.
  void AddInjected(AdmittedPod& pod) const {
    if (!release_.running || !release_.running->resources || !release_.running->is_settled ||
        update_.pods.empty())
      return;
    const StoredSpec& newest = *std::ranges::max(update_.pods, {}, [](const StoredPod* each) {
                                  return std::tie(each->times.created, each->name);
                                })->spec;
    const PodShape bare = Admit(before_, release_.name_space,
                                {.resources = *release_.running->resources,
                                 .runtime_class = release_.pod.runtime_class})
                              .shape;
    bool has_any = false;
    for (const auto& [resource, request] : ShapeOfStored(newest).requests) {
      const Quantity extra = request - bare.requests.Get(resource);
      if (resource == kPods || extra < QuantityOf(resource, 1)) continue;
      has_any = true;
      pod.shape.requests[resource] = pod.shape.requests.Get(resource) + extra;
      pod.shape.limits[resource] =
          pod.shape.limits.Get(resource) +
          std::max(newest.limits.Get(resource) - bare.limits.Get(resource), Quantity());
      notes_.warnings.insert(absl::StrCat(
          "the pods of ", TitleOf(release_), " request ", FormatQuantity(extra), " more ", resource,
          " than their template, and new ones are taken to do so too"));
    }
    if (!has_any) return;
    pod.footprint = PodFootprint(pod.shape.requests);
    pod.spec.not_modelled.emplace_back("what webhooks add to new pods");
  }

  size_t AddPod(PodTemplate pod) {
    update_.pod = Admit(cluster_, release_.name_space, std::move(pod));
    AddInjected(update_.pod);
    return list_.Add(update_.pod);
  }

  // An ordinal keeps its claims, and so its zone or its node.
  void AddStatefulPods(PodTemplate pod) {
    const std::vector<std::string> prefixes = std::exchange(pod.reusable_claim_prefixes, {});
    std::optional<size_t> with_old_claims;
    bool needs_new_claims = prefixes.empty() || update_.replicas == 0;
    for (int64_t i = 0; i < update_.replicas && !prefixes.empty(); ++i) {
      const int64_t ordinal = release_.first_ordinal + i;
      std::vector<std::string> claims;
      for (const std::string& prefix : prefixes) {
        if (cluster_.All<Claim>().Find(absl::StrCat(release_.name_space, "/", prefix, ordinal)) !=
            nullptr)
          claims.push_back(absl::StrCat(prefix, ordinal));
      }
      if (claims.size() < prefixes.size()) {
        needs_new_claims = true;
        continue;
      }
      if (!with_old_claims) {
        // Those from the claim templates are the last.
        PodTemplate without = pod;
        without.own_claims.resize(pod.own_claims.size() - prefixes.size());
        with_old_claims = AddPod(std::move(without));
      }
      update_.group_by_ordinal[ordinal] = list_.AddWithClaims(*with_old_claims, std::move(claims));
    }
    update_.group = needs_new_claims ? AddPod(std::move(pod)) : with_old_claims.value_or(0);
  }

  // The controller goes by the template, and not by what admission adds.
  void FindDaemonNodes() {
    const auto named = cluster_.nodes->by_name->find(release_.pod.node_name);
    EligibleNodes(*cluster_.nodes, release_.pod.constraints).ForEach([&](Slot slot) {
      if (release_.pod.node_name.empty() ||
          (named != cluster_.nodes->by_name->end() && named->second == slot))
        update_.nodes.push_back(slot);
    });
    update_.replicas = std::ssize(update_.nodes);
  }

  void ResolveStrategy() {
    const UpdateStrategy& strategy = release_.strategy;
    update_.surge = strategy.max_surge.Of(update_.replicas, /*rounds_up=*/true);
    update_.unavailable = strategy.max_unavailable.Of(
        update_.replicas,
        release_.kind == Kind::kDaemonSet || (IsOfKind("CloneSet") && update_.surge == 0));
    if (release_.kind == Kind::kStatefulSet && update_.unavailable > 1 &&
        update_.change == Update::Change::kUpdated)
      notes_.not_modelled.insert(absl::StrCat(
          "a StatefulSet's maxUnavailable", release_.custom ? "" : ", which needs a feature gate"));
    if (update_.surge == 0 && update_.unavailable == 0) update_.unavailable = 1;
  }

  const Snapshot& before_;
  const Snapshot& cluster_;
  Update& update_;
  const ReleasedWorkload& release_;
  PodList& list_;
  ReleaseNotes& notes_;
  const bool exists_;
};

}  // namespace

bool Update::IsUpToDate(const StoredPod& stored) const {
  const char* key = RevisionLabelOf(*release);
  if (key == nullptr) return true;
  const std::optional<RunningWorkload>& running = release->running;
  if (!running) return false;
  return (running->is_settled && running->has_same_template.value_or(false)) ||
         (!running->same_revision.empty() &&
          stored.identity->labels.Find(key) == running->same_revision);
}

std::vector<Update> PlanUpdates(const Snapshot& before, const Snapshot& cluster,
                                absl::Span<const ReleasedWorkload> workloads, Owners& owners,
                                PodList& list, ReleaseNotes& notes, ShouldStop should_stop) {
  std::vector<Update> updates;
  for (const ReleasedWorkload& each : workloads) {
    const bool has_other_owner = each.running && !each.running->pods_owner.empty();
    updates.push_back(
        {&each,
         owners.Named(has_other_owner ? WorkloadName{"", "ReplicationController", each.name_space,
                                                     each.running->pods_owner}
                                      : NameOfReleased(each))});
  }
  FindPods(cluster, owners, updates);
  for (Update& update : updates) {
    if (should_stop()) break;
    // A hook's earlier pods are none of its new ones.
    if (update.release->is_hook) update.pods.clear();
    owners[update.workload].is_ordered =
        update.release->kind == Kind::kStatefulSet && !update.release->is_parallel;
    UpdatePlanner(before, cluster, update, list, notes).Plan();
  }
  return updates;
}

}  // namespace plimsoll::internal

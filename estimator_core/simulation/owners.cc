#include "estimator_core/simulation/owners.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "estimator_core/base/errors.h"

namespace plimsoll::internal {

namespace {

// A ReplicaSet stands for what owns it.
WorkloadName WorkloadBehind(const Workload& controller) {
  if (controller.kind != Kind::kReplicaSet || controller.owners.empty()) {
    const KindNames& names = NamesOf(controller.kind);
    return {std::string(names.group), std::string(names.kind), controller.name_space,
            controller.name};
  }
  const Owner& above = controller.owners.front();
  return {above.group, above.kind, controller.name_space, above.name};
}

}  // namespace

size_t Owners::Named(const WorkloadName& name) {
  const auto [entry, is_new] =
      by_name_.try_emplace({name.kind, name.name_space, name.name}, workloads_.size());
  if (is_new) workloads_.push_back({name});
  return entry->second;
}

size_t Owners::Of(const StoredPod& pod) {
  const std::optional<Owner>& controller = pod.spec->controller;
  if (!controller) return Named({"", "Pod", pod.identity->name_space, pod.name});
  const absl::string_view name_space =
      controller->uid.empty() ? absl::string_view(pod.identity->name_space) : "";
  const auto [entry, is_new] = by_spec_.try_emplace({pod.spec.get(), name_space});
  if (is_new) entry->second = ReadController(pod);
  return entry->second;
}

size_t Owners::ReadController(const StoredPod& pod) {
  const Owner& controller = *pod.spec->controller;
  WorkloadName name = {controller.group, controller.kind, pod.identity->name_space,
                       controller.name};
  const std::optional<Kind> kind = FindKind(controller.group, controller.kind);
  const auto* found =
      kind ? snapshot_.workloads.Find(WorkloadKey(*kind, name.name_space, name.name)) : nullptr;
  const Workload* object = found != nullptr ? found->get() : nullptr;
  if (object != nullptr) {
    name = WorkloadBehind(*object);
  } else if (kind == Kind::kReplicaSet) {
    name.name = std::string(WorkloadNameOf(controller, *pod.identity));
    if (name.name != controller.name) name.kind = "Deployment";
  }

  const size_t number = Named(name);
  OwningWorkload& workload = workloads_[number];
  workload.replaces_pods = pod.spec->role == StoredSpec::Role::kOrdinary;
  const bool is_stateful = controller.kind == "StatefulSet";
  workload.waits_until_gone = is_stateful || (object != nullptr && object->waits_for_failure);
  workload.is_ordered = is_stateful && (object == nullptr || !object->is_parallel);
  if (object != nullptr) workload.failures_left = object->failures_left;
  if (!kind && workload.replaces_pods) {
    workload.not_modelled = absl::StrCat("the controller of kind ", Quoted(controller.kind),
                                         ", which is taken to replace its pods");
  } else if (kind == Kind::kJob && (object == nullptr || snapshot_.lacks_policies)) {
    workload.not_modelled = "the policies of Jobs, which the snapshot lacks";
  }
  return number;
}

int64_t Owners::ServingPodsOf(size_t number) {
  if (!workloads_[number].replaces_pods) return 1;
  if (!serving_) {
    serving_.emplace();
    snapshot_.nodes->present.ForEach([&](Slot slot) {
      for (const StoredPod& pod : snapshot_.PodsOn(slot)) {
        if (pod.spec->controller && Serves(pod)) ++(*serving_)[Of(pod)];
      }
    });
  }
  return (*serving_)[number];
}

bool Owners::LacksPodsIn(const std::string& name_space) {
  if (lacking_) return lacking_->contains(name_space);
  absl::flat_hash_map<size_t, int64_t> pods;
  const auto count = [&](const StoredPod& pod) {
    if (pod.spec->controller) ++pods[Of(pod)];
  };
  snapshot_.pods_by_slot.ForEach(
      [&](const auto& on_node) { std::ranges::for_each(*on_node, count); });
  snapshot_.stuck_pods.ForEach([&](const auto& pod) { count(*pod); });
  lacking_.emplace();
  snapshot_.workloads.ForEach([&](const std::shared_ptr<const Workload>& each) {
    const bool counts_pods = each->kind == Kind::kReplicaSet || each->kind == Kind::kStatefulSet ||
                             each->kind == Kind::kReplicationController;
    if (!counts_pods || each->replicas == 0) return;
    int64_t& left = pods[Named(WorkloadBehind(*each))];
    left -= each->replicas;
    if (left < 0) lacking_->insert(each->name_space);
  });
  return lacking_->contains(name_space);
}

std::optional<int64_t> OrdinalOf(const StoredPod& pod) {
  const std::optional<Owner>& controller = pod.spec->controller;
  int32_t ordinal = 0;
  if (!controller || controller->kind != "StatefulSet" ||
      !absl::SimpleAtoi(absl::string_view(pod.name).substr(pod.name.rfind('-') + 1), &ordinal)) {
    return std::nullopt;
  }
  return ordinal;
}

}  // namespace plimsoll::internal

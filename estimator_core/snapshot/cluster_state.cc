#include "estimator_core/snapshot/cluster_state.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"

namespace plimsoll {
namespace {

std::string KeyOf(absl::string_view name_space, absl::string_view name) {
  return name_space.empty() ? std::string(name) : absl::StrCat(name_space, "/", name);
}

template <typename Object>
std::string KeyOf(const Object& object) {
  if constexpr (requires { object.name_space; }) {
    return KeyOf(object.name_space, object.name);
  } else {
    return object.name;
  }
}

// One copy of `value` for each kind of catalog.
template <typename Tuple, typename Value>
Tuple EachFrom(Value value) {
  return [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
    return Tuple((static_cast<void>(kIndex), value)...);
  }(std::make_index_sequence<std::tuple_size_v<Tuple>>());
}

// The keys of the Deployments that own `workload`, if it is a ReplicaSet.
std::vector<std::string> OwningDeployments(const Workload& workload) {
  std::vector<std::string> keys;
  for (const Owner& owner : workload.owners) {
    if (workload.kind == Kind::kReplicaSet &&
        FindKind(owner.group, owner.kind) == Kind::kDeployment) {
      keys.push_back(WorkloadKey(Kind::kDeployment, workload.name_space, owner.name));
    }
  }
  return keys;
}

}  // namespace

template <typename Object>
ClusterState::CatalogTable<Object>::CatalogTable(ClusterState* state)
    : ObjectTable<Shared<Object>>(
          [state](const std::string&, const Shared<Object>* before, const Shared<Object>* after) {
            auto& catalog = std::get<Catalog<Object>>(state->draft_.catalogs);
            if (internal::DecidesVolumes(Object::kKind)) state->ForgetVolumes();
            if (Object::kKind == Kind::kResourceSlice) state->ForgetDevices();
            if (before != nullptr) catalog.Remove(state->epoch_, before->value);
            if (after != nullptr) catalog.Add(state->epoch_, after->value);
          }) {}

ClusterState::ClusterState()
    : nodes_([this](const std::string& name, const Shared<StoredNode>* before,
                    const Shared<StoredNode>* after) {
        if (before == nullptr || after == nullptr) ForgetVolumes();
        if (before == nullptr || after == nullptr || before->value->labels != after->value->labels)
          ForgetDevices();
        ledger_.ChangeNode(name, before != nullptr ? before->value.get() : nullptr,
                           after != nullptr ? after->value : nullptr);
      }),
      pods_([this](const std::string& key, const PodRecord* before, const PodRecord* after) {
        ChangePod(key, before, after);
      }),
      catalogs_(EachFrom<PerCatalogKind<CatalogTable>>(this)) {
  for (const Kind kind : kOwnerKinds) {
    workloads_.try_emplace(kind, [this](const std::string&, const Shared<Workload>* before,
                                        const Shared<Workload>* after) {
      if (before != nullptr) RemoveWorkload(*before->value);
      if (after != nullptr) AddWorkload(after->value);
    });
  }
}

template <typename Action>
void ClusterState::WithTable(Kind kind, Action action) {
  if (kind == Kind::kNode) action(nodes_);
  if (kind == Kind::kPod) action(pods_);
  if (IsOwnerKind(kind)) action(workloads_.at(kind));
  std::apply([&](auto&... tables) { ((tables.kKind == kind ? action(tables) : void()), ...); },
             catalogs_);
}

template <typename Action>
void ClusterState::WithRecord(ClusterObject object, Action action) {
  const auto file = [&]<typename Object>(Object& each) {
    if constexpr (std::is_same_v<Object, Node>) {
      action(nodes_, each.name, RecordOf(each));
    } else if constexpr (std::is_same_v<Object, Pod>) {
      std::string key = KeyOf(each.profile.name_space, each.name);
      action(pods_, std::move(key), RecordOf(std::move(each)));
    } else {
      const Shared<Object> record{std::make_shared<const Object>(std::move(each))};
      if constexpr (std::is_same_v<Object, Workload>) {
        action(workloads_.at(record.value->kind), KeyOf(*record.value), record);
      } else {
        action(std::get<CatalogTable<Object>>(catalogs_), KeyOf(*record.value), record);
      }
    }
  };
  std::visit(file, object);
}

void ClusterState::Put(ClusterObject object) {
  WithRecord(std::move(object), [](auto& table, std::string key, auto record) {
    table.Put(std::move(key), std::move(record));
  });
}

void ClusterState::Erase(Kind kind, absl::string_view name_space, absl::string_view name) {
  WithTable(kind, [&](auto& table) { table.Erase(KeyOf(name_space, name)); });
}

void ClusterState::StartList(Kind kind) {
  WithTable(kind, [](auto& table) { table.StartList(); });
}

void ClusterState::AddToList(ClusterObject object) {
  // With no reader yet, the pods can be booked while the rest of them arrive. Nodes come first, so
  // that they take their slots in order of name.
  const bool at_once = epoch_ == Epoch{} && draft_.Lists(Kind::kNode) &&
                       !draft_.Lists(Kind::kPod) && std::holds_alternative<Pod>(object);
  WithRecord(std::move(object), [&](auto& table, std::string key, auto record) {
    at_once ? table.AddAtOnce(std::move(key), std::move(record))
            : table.AddToList(std::move(key), std::move(record));
  });
}

void ClusterState::FinishList(Kind kind) {
  WithTable(kind, [](auto& table) { table.FinishList(); });
  draft_.listed.set(static_cast<size_t>(kind));
  draft_.hidden.reset(static_cast<size_t>(kind));
}

void ClusterState::Hide(Kind kind) {
  StartList(kind);
  FinishList(kind);
  draft_.listed.reset(static_cast<size_t>(kind));
  draft_.hidden.set(static_cast<size_t>(kind));
}

void ClusterState::ChangeSetAside(const internal::SetAside* before,
                                  const internal::SetAside* after) {
  auto& all = draft_.set_aside.Edit(epoch_);
  if (before != nullptr) all.erase(before->key());
  if (after != nullptr) all[after->key()] = *after;
}

std::shared_ptr<const Snapshot> ClusterState::Publish() {
  epoch_ = Epoch{static_cast<uint64_t>(epoch_) + 1};
  return std::make_shared<const Snapshot>(draft_);
}

ClusterState::Shared<StoredNode> ClusterState::RecordOf(const Node& node) {
  return {std::make_shared<const StoredNode>(StoredOf(node))};
}

ClusterState::PodRecord ClusterState::RecordOf(Pod pod) {
  PodRecord record;
  if (pod.finished) return record;
  const bool is_bound = !pod.node.empty();
  const bool is_nominated = !is_bound && !pod.nominated_node.empty();
  if (is_nominated) {
    record.nominated.value = std::make_shared<const NominatedPod>(
        NominatedPod{pod.nominated_node, pod.priority, PodFootprint(pod.requests), pod.profile});
  }
  if (!is_bound && (!pod.unschedulable_since || pod.profile.terminating)) return record;

  std::shared_ptr<StuckPod> stuck;
  if (is_bound) {
    record.node = node_names_.Intern(pod.node);
  } else {
    stuck = std::make_shared<StuckPod>(StuckPod{{},
                                                pod.profile.name_space,
                                                *pod.unschedulable_since,
                                                std::move(pod.scheduler_message),
                                                std::move(pod.owners),
                                                is_nominated,
                                                pod.nominated_node});
  }
  StoredPod stored = StoredOf(std::move(pod));
  record.spec = specs_.Intern({stored.spec});
  record.identity = profiles_.Intern({stored.identity});
  record.times = stored.times;
  if (const StoredSpec& spec = *stored.spec;
      is_bound && (!spec.anti_affinity.empty() || !spec.host_ports.empty())) {
    record.demands = profiles_.Intern(
        {std::make_shared<const PodProfile>(PodProfile{.name_space = stored.identity->name_space,
                                                       .anti_affinity = spec.anti_affinity,
                                                       .host_ports = spec.host_ports})});
  }
  if (stuck) {
    static_cast<StoredPod&>(*stuck) = {std::move(stored.name), record.spec->value,
                                       record.identity->value, stored.times};
    record.stuck.value = std::move(stuck);
  }
  return record;
}

void ClusterState::ChangePod(const std::string& key, const PodRecord* before,
                             const PodRecord* after) {
  if (before != nullptr) {
    Book(key, *before, -1);
    if (before->stuck.value) draft_.stuck_pods.Erase(epoch_, key);
    if (before->nominated.value) draft_.nominated_pods.Erase(epoch_, key);
  }
  if (after != nullptr) {
    Book(key, *after, 1);
    if (after->stuck.value) draft_.stuck_pods.Edit(epoch_, key) = after->stuck.value;
    if (after->nominated.value) draft_.nominated_pods.Edit(epoch_, key) = after->nominated.value;
  }
}

void ClusterState::Book(absl::string_view key, const PodRecord& pod, int sign) {
  if (!pod.node) return;
  const StoredSpec& spec = *pod.spec->value;
  const Slot slot = ledger_.Book(*pod.node, spec.footprint, sign);
  if (spec.priority < 0) draft_.bound_pods_below_priority_zero += sign;

  const std::string& name_space = pod.identity->value->name_space;
  const absl::string_view name = key.substr(name_space.empty() ? 0 : name_space.size() + 1);
  std::vector<StoredPod>& pods = draft_.pods_by_slot.Edit(epoch_, slot).Edit(epoch_);
  if (sign > 0) {
    // Doubling would leave a quarter of all pods' records unused.
    if (pods.size() == pods.capacity()) pods.reserve(pods.size() + pods.size() / 8 + 4);
    pods.push_back({std::string(name), pod.spec->value, pod.identity->value, pod.times});
  } else {
    std::swap(pods.back(), *std::ranges::find_if(pods, [&](const StoredPod& each) {
                return each.identity == pod.identity->value && each.name == name;
              }));
    pods.pop_back();
    if (pods.empty()) draft_.pods_by_slot.Erase(epoch_, slot);
  }

  if (const PodProfile& identity = *pod.identity->value;
      !identity.claims.empty() || !identity.disks.empty()) {
    std::vector<uint32_t>& stamps = draft_.volume_stamps.Edit(epoch_);
    stamps.resize(std::max<size_t>(stamps.size(), slot + 1));
    ++stamps[slot];
  }
  draft_.bound.Count(epoch_, pod.spec->value, *pod.identity->value, sign);
  draft_.pods.CountIdentity(epoch_, pod.identity->value, slot, sign);
  if (pod.demands) draft_.pods.CountDemands(epoch_, pod.demands->value, slot, sign);
}

void ClusterState::ForgetVolumes() {
  draft_.volume_memo = std::make_shared<internal::VolumeMemo>();
}

void ClusterState::ForgetDevices() {
  draft_.device_memo = std::make_shared<internal::DeviceMemo>();
}

void ClusterState::AddWorkload(const std::shared_ptr<const Workload>& workload) {
  const std::string key = WorkloadKey(workload->kind, workload->name_space, workload->name);
  draft_.workloads.Edit(epoch_, key) = workload;
  for (const std::string& deployment : OwningDeployments(*workload)) {
    draft_.replica_sets.Edit(epoch_, deployment).insert(key);
  }
}

void ClusterState::RemoveWorkload(const Workload& workload) {
  const std::string key = WorkloadKey(workload.kind, workload.name_space, workload.name);
  draft_.workloads.Erase(epoch_, key);
  for (const std::string& deployment : OwningDeployments(workload)) {
    std::set<std::string>& siblings = draft_.replica_sets.Edit(epoch_, deployment);
    siblings.erase(key);
    if (siblings.empty()) draft_.replica_sets.Erase(epoch_, deployment);
  }
}

}  // namespace plimsoll

#include "estimator_core/snapshot/cluster_state.h"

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
            if (before != nullptr) catalog.Remove(state->epoch_, before->value);
            if (after != nullptr) catalog.Add(state->epoch_, after->value);
          }) {}

ClusterState::ClusterState()
    : nodes_([this](const std::string& name, const NodeRecord* before, const NodeRecord* after) {
        ledger_.ChangeNode(name, before, after);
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

std::shared_ptr<const Snapshot> ClusterState::Publish() {
  epoch_ = Epoch{static_cast<uint64_t>(epoch_) + 1};
  return std::make_shared<const Snapshot>(draft_);
}

NodeRecord ClusterState::RecordOf(const Node& node) {
  NodeRecord record{
      .taints = node.taints, .cordoned = node.cordoned, .allocatable = ToAmounts(node.allocatable)};
  record.labels.reserve(node.labels.size());
  for (const auto& label : node.labels) record.labels.push_back(labels_.Intern(label));
  return record;
}

ClusterState::PodRecord ClusterState::RecordOf(Pod pod) {
  PodRecord record;
  if (pod.finished) return record;
  Amounts footprint = PodFootprint(pod.requests);
  if (!pod.node.empty()) {
    record.node = node_names_.Intern(pod.node);
    record.footprint = footprints_.Intern(footprint);
    const auto intern = [&](PodProfile& half) {
      return profiles_.Intern({std::make_shared<const PodProfile>(std::move(half))});
    };
    if (std::optional<PodProfile> demands = TakeDemands(pod.profile))
      record.demands = intern(*demands);
    record.identity = intern(pod.profile);
    return record;
  }
  if (pod.unschedulable_since && !pod.profile.terminating) {
    record.stuck.value = std::make_shared<const StuckPod>(
        StuckPod{pod.profile.name_space, std::move(pod.name), *pod.unschedulable_since,
                 std::move(pod.scheduler_message), std::move(pod.owners)});
  }
  if (!pod.nominated_node.empty()) {
    record.nominated.value = std::make_shared<const NominatedPod>(NominatedPod{
        std::move(pod.nominated_node), pod.priority, std::move(footprint), std::move(pod.profile)});
  }
  return record;
}

void ClusterState::ChangePod(const std::string& key, const PodRecord* before,
                             const PodRecord* after) {
  if (before != nullptr) {
    Book(*before, -1);
    if (before->stuck.value) draft_.stuck_pods.Erase(epoch_, key);
    if (before->nominated.value) draft_.nominated_pods.Erase(epoch_, key);
  }
  if (after != nullptr) {
    Book(*after, 1);
    if (after->stuck.value) draft_.stuck_pods.Edit(epoch_, key) = after->stuck.value;
    if (after->nominated.value) draft_.nominated_pods.Edit(epoch_, key) = after->nominated.value;
  }
}

void ClusterState::Book(const PodRecord& pod, int sign) {
  if (!pod.node) return;
  const Slot slot = ledger_.Book(*pod.node, *pod.footprint, sign);
  draft_.pods.CountIdentity(epoch_, pod.identity->value, slot, sign);
  if (pod.demands) draft_.pods.CountDemands(epoch_, pod.demands->value, slot, sign);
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

#include "estimator_core/snapshot/cluster_state.h"

#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"

namespace plimsoll {
namespace {

std::string KeyOf(Kind kind, absl::string_view name_space, absl::string_view name) {
  return kind == Kind::kNode ? std::string(name) : absl::StrCat(name_space, "/", name);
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

// Erases `member` from the collection under `key`, and the collection once it is empty.
template <typename Collection>
void EraseMember(SharedMap<Collection>& map, Epoch now, const std::string& key,
                 const std::string& member) {
  Collection& members = map.Edit(now, key);
  members.erase(member);
  if (members.empty()) map.Erase(now, key);
}

}  // namespace

ClusterState::ClusterState()
    : nodes_([this](const std::string& name, const NodeRecord* before, const NodeRecord* after) {
        ledger_.ChangeNode(name, before, after);
      }),
      pods_([this](const std::string& key, const PodRecord* before, const PodRecord* after) {
        ChangePod(key, before, after);
      }),
      quotas_([this](const std::string&, const ResourceQuota* before, const ResourceQuota* after) {
        ChangeQuota(before, after);
      }) {
  for (const Kind kind : {Kind::kDeployment, Kind::kReplicaSet, Kind::kStatefulSet, Kind::kJob}) {
    workloads_.try_emplace(kind, [this](const std::string&, const Shared<Workload>* before,
                                        const Shared<Workload>* after) {
      if (before != nullptr) RemoveWorkload(*before->value);
      if (after != nullptr) AddWorkload(after->value);
    });
  }
}

template <typename Action>
void ClusterState::WithTable(Kind kind, Action action) {
  switch (kind) {
    case Kind::kNode:
      return action(nodes_);
    case Kind::kPod:
      return action(pods_);
    case Kind::kResourceQuota:
      return action(quotas_);
    case Kind::kDeployment:
    case Kind::kReplicaSet:
    case Kind::kStatefulSet:
    case Kind::kJob:
      return action(workloads_.at(kind));
  }
}

template <typename Action>
void ClusterState::WithRecord(ClusterObject object, Action action) {
  if (const auto* node = std::get_if<Node>(&object)) {
    action(nodes_, node->name, RecordOf(*node));
  } else if (auto* pod = std::get_if<Pod>(&object)) {
    std::string key = KeyOf(Kind::kPod, pod->name_space, pod->name);
    action(pods_, std::move(key), RecordOf(std::move(*pod)));
  } else if (const auto* quota = std::get_if<ResourceQuota>(&object)) {
    action(quotas_, KeyOf(Kind::kResourceQuota, quota->name_space, quota->name), *quota);
  } else {
    const auto workload = std::make_shared<const Workload>(std::get<Workload>(std::move(object)));
    action(workloads_.at(workload->kind),
           KeyOf(workload->kind, workload->name_space, workload->name), Shared<Workload>{workload});
  }
}

void ClusterState::Put(ClusterObject object) {
  WithRecord(std::move(object), [](auto& table, std::string key, auto record) {
    table.Put(std::move(key), std::move(record));
  });
}

void ClusterState::Erase(Kind kind, absl::string_view name_space, absl::string_view name) {
  WithTable(kind, [&](auto& table) { table.Erase(KeyOf(kind, name_space, name)); });
}

void ClusterState::StartList(Kind kind) {
  WithTable(kind, [](auto& table) { table.StartList(); });
}

void ClusterState::AddToList(ClusterObject object) {
  WithRecord(std::move(object), [](auto& table, std::string key, auto record) {
    table.AddToList(std::move(key), std::move(record));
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
  if (!pod.node.empty()) {
    record.node = node_names_.Intern(std::move(pod.node));
    record.footprint = footprints_.Intern(PodFootprint(std::move(pod.requests)));
  } else if (pod.unschedulable_since && !pod.terminating) {
    record.stuck.value =
        std::make_shared<const StuckPod>(StuckPod{std::move(pod.name_space), std::move(pod.name),
                                                  *pod.unschedulable_since, std::move(pod.owners)});
  }
  return record;
}

void ClusterState::ChangePod(const std::string& key, const PodRecord* before,
                             const PodRecord* after) {
  if (before != nullptr) {
    if (before->node) ledger_.RemovePod(*before->node, *before->footprint);
    if (before->stuck.value) draft_.stuck_pods.Erase(epoch_, key);
  }
  if (after != nullptr) {
    if (after->node) ledger_.AddPod(*after->node, *after->footprint);
    if (after->stuck.value) draft_.stuck_pods.Edit(epoch_, key) = after->stuck.value;
  }
}

void ClusterState::ChangeQuota(const ResourceQuota* before, const ResourceQuota* after) {
  if (after != nullptr) {
    draft_.quotas.Edit(epoch_, after->name_space)[after->name] = *after;
  } else if (before != nullptr) {
    EraseMember(draft_.quotas, epoch_, before->name_space, before->name);
  }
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
    EraseMember(draft_.replica_sets, epoch_, deployment, key);
  }
}

}  // namespace plimsoll

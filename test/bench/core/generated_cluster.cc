#include "test/bench/core/generated_cluster.h"

#include <gperftools/malloc_extension.h>

#include <map>

namespace plimsoll::bench {
namespace {

ResourceList CpuAndMemory(int64_t millicores, int64_t mebibytes) {
  ResourceList resources;
  resources[kCpu] = Quantity::FromMillis(millicores);
  resources[kMemory] = Quantity::FromUnits(mebibytes << 20);
  return resources;
}

}  // namespace

Node NodeFor(const NodePlan& plan) {
  Node node{.name = plan.name,
            .labels = plan.labels,
            .allocatable = CpuAndMemory(plan.millicores, plan.mebibytes)};
  node.allocatable[kPods] = Quantity::FromUnits(plan.pod_slots);
  if (plan.tainted) node.taints = {{"dedicated", "batch"}};
  return node;
}

double HeapMebibytes() {
  size_t bytes = 0;
  MallocExtension::instance()->GetNumericProperty("generic.current_allocated_bytes", &bytes);
  return static_cast<double>(bytes) / (1 << 20);
}

Pod PodFor(const PodPlan& plan) {
  Pod pod{.name = plan.name,
          .profile = {.name_space = plan.name_space, .labels = PackedLabels(plan.labels)},
          .node = plan.node,
          .requests = CpuAndMemory(plan.millicores, plan.mebibytes)};
  if (!plan.claim.empty()) pod.profile.claims = {plan.claim};
  if (plan.one_per_node) {
    pod.profile.anti_affinity = {
        {.selector = LabelSelector{{kAppLabel, SelectorOperator::kIn, {plan.app}}},
         .topology_key = kHostLabel}};
  }
  return pod;
}

void ListInto(ClusterState& state, ClusterSize size) {
  for (const Kind kind : kAllKinds) state.StartList(kind);
  for (int node = 0; node < size.nodes; ++node) state.AddToList(NodeFor(PlanNode(node)));
  for (int pod = 0; pod < size.pods; ++pod) state.AddToList(PodFor(PlanPod(pod, size.nodes)));
  for (const Kind kind : kAllKinds) state.FinishList(kind);
}

std::shared_ptr<const Snapshot> SnapshotWith(int64_t nodes) {
  static std::map<int64_t, std::shared_ptr<const Snapshot>> snapshots;
  std::shared_ptr<const Snapshot>& snapshot = snapshots[nodes];
  if (!snapshot) {
    ClusterState state;
    ListInto(state, {static_cast<int>(nodes), static_cast<int>(nodes * 30)});
    snapshot = state.Publish();
  }
  return snapshot;
}

ControlledCluster::ControlledCluster(int nodes, int low_one_in) {
  std::map<std::string, std::string> zones;
  for (int i = 0; i < nodes; ++i) {
    const NodePlan node = PlanNode(i);
    zones[node.name] = node.labels.at(kZoneLabel);
    state_.AddToList(NodeFor(node));
    state_.AddToList(CsiNode{node.name, {{"disks", 25}}});
  }
  for (int i = 0; i < nodes * 30; ++i) {
    const PodPlan plan = PlanPod(i, nodes);
    const Kind kind = plan.claim.empty() ? Kind::kReplicaSet : Kind::kStatefulSet;
    Pod pod = PodFor(plan);
    const std::string controller =
        plan.claim.empty() ? absl::StrCat(plan.app, "-", plan.labels.at("pod-template-hash"))
                           : plan.app;
    pod.spec.controller = {"apps", std::string(NamesOf(kind).kind), controller,
                           "uid of " + controller};
    if (low_one_in > 0 && i / kPodsPerWorkload % low_one_in == 1 % low_one_in) pod.priority = -1;
    if (i == 0) with_volume_ = pod;
    state_.AddToList(std::move(pod));
    if (i % kPodsPerWorkload == 0) {
      state_.AddToList(Workload{.kind = kind,
                                .name_space = plan.name_space,
                                .name = controller,
                                .owners = plan.claim.empty()
                                              ? std::vector<Owner>{{"apps", "Deployment", plan.app}}
                                              : std::vector<Owner>(),
                                .replicas = kPodsPerWorkload});
      state_.AddToList(DisruptionBudget{
          plan.name_space, plan.app, LabelSelector{{kAppLabel, SelectorOperator::kIn, {plan.app}}},
          kPodsPerWorkload});
    }
    if (plan.claim.empty()) continue;
    state_.AddToList(Claim{.name_space = plan.name_space,
                           .name = plan.claim,
                           .sharing = Sharing::kOneNode,
                           .volume = plan.claim,
                           .bound = true});
    state_.AddToList(PersistentVolume{
        .name = plan.claim,
        .node_affinity =
            NodeAffinity{{.on_labels = {{kZoneLabel, SelectorOperator::kIn, {zones[plan.node]}}}}},
        .driver = "disks",
        .handle = plan.claim});
  }
  for (const Kind kind : kAllKinds) state_.FinishList(kind);
}

std::shared_ptr<const Snapshot> ControlledCluster::AfterEvent() {
  with_volume_.finished = !with_volume_.finished;
  state_.Put(with_volume_);
  return state_.Publish();
}

}  // namespace plimsoll::bench

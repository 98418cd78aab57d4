// Holds the short cuts for devices and gangs to the plain way of getting the same answer.

#include "estimator_core/estimate/fit/fit.h"
#include "estimator_core/estimate/fit/workloads.h"
#include "estimator_core/snapshot/cluster_state.h"
#include "test/harness/builders.h"
#include "test/harness/property.h"

namespace plimsoll::test {
namespace {

using internal::Trial;

struct DeviceCluster {
  std::vector<ClusterObject> objects = {internal::DeviceClass{"any"}};
  std::vector<internal::AllocatedDevice> devices;

  // Without a node, all nodes reach them.
  void AddSlice(const std::string& node) {
    internal::ResourceSlice slice{"of-" + node, "gpu.io", "pool" + node, 1, 1, node};
    const bool is_partitioned = Between(0, 3) == 0;
    if (is_partitioned) slice.shared_counters = {{"chip/cores", Quantity::FromUnits(4)}};
    for (int64_t i = Between(0, 5); i > 0; --i) {
      internal::DeviceTraits traits{.capacity = {{"memory", Quantity::FromUnits(Between(1, 4))}},
                                    .allows_multiple_allocations = Between(0, 5) == 0,
                                    .node_name = node};
      if (is_partitioned)
        traits.consumes_counters = {{"chip/cores", Quantity::FromUnits(Between(1, 3))}};
      slice.devices.push_back({absl::StrCat("d", i),
                               PackedLabels({{"numa", absl::StrCat("i", Between(0, 1))}}),
                               std::make_shared<const internal::DeviceTraits>(traits)});
      devices.push_back({"gpu.io/" + slice.pool, slice.devices.back().name});
    }
    objects.emplace_back(std::move(slice));
  }
};

DeviceCluster AnyDeviceCluster() {
  DeviceCluster cluster;
  for (int64_t i = Between(1, 5); i > 0; --i) {
    const std::string name = absl::StrCat("n", i);
    cluster.objects.emplace_back(NodeWith(name, absl::StrCat("cpu=", Between(1, 8)),
                                          {{"rack", absl::StrCat(Between(0, 1))}}));
    cluster.AddSlice(name);
  }
  if (Between(0, 3) == 0) cluster.AddSlice("");
  return cluster;
}

FitWorkload AnyClaimingWorkload(const std::string& name) {
  internal::DeviceClaim claim;
  for (int64_t i = Between(1, 2); i > 0; --i) {
    internal::DeviceRequest::Alternative option{.device_class = "any", .count = Between(1, 2)};
    if (Maybe()) option.selectors = {"device.attributes['gpu.io'].numa == 0"};
    if (Maybe()) option.capacity = {{"memory", Quantity::FromUnits(Between(1, 2))}};
    claim.requests.push_back({absl::StrCat("r", i), {option}});
  }
  if (Maybe()) claim.constraints = {{.attribute = "gpu.io/numa"}};
  FitWorkload workload{"default"};
  workload.pod.resources.containers = {{.name = "app", .requests = Resources("cpu=1")}};
  const bool is_own = Between(0, 4) > 0;
  workload.pod.resource_claims = {{name, is_own}};
  workload.pod.new_resource_claim_templates = {{"default", name, claim}};
  workload.pod.new_resource_claims = {{"default", name, claim}};
  return workload;
}

std::vector<Slot> NodesTaking(Trial& trial, internal::ClassId id) {
  std::vector<Slot> nodes;
  trial.context().present().ForEach([&](Slot slot) {
    if (trial.Takes(id, slot)) nodes.push_back(slot);
  });
  return nodes;
}

int PlaceAtRandom(Trial& trial, internal::ClassId id, int most) {
  int placed = 0;
  for (; placed < most; ++placed) {
    const std::vector<Slot> nodes = NodesTaking(trial, id);
    if (nodes.empty()) break;
    RC_ASSERT(trial.Place(id, nodes[Between(0, std::ssize(nodes) - 1)], 1) == 1);
  }
  return placed;
}

int32_t SetsThatFit(const Snapshot& snapshot, const FitQuestion& question) {
  return Fit(snapshot, question, internal::NeverStop).value().sets;
}

PROPERTY(Devices, EveryOrderOfPlacingReachesAnExactCount) {
  const auto snapshot = SnapshotOf(AnyDeviceCluster().objects);
  const FitQuestion question{.workloads = {AnyClaimingWorkload("a")}};
  const FitAnswer answer = Fit(*snapshot, question, internal::NeverStop).value();
  RC_PRE(answer.exact);
  Trial trial(*snapshot, internal::AdmitWorkloads(*snapshot, question.workloads), {},
              internal::NeverStop);
  RC_ASSERT(PlaceAtRandom(trial, 0, INT32_MAX) == answer.sets);
}

PROPERTY(Devices, ARollbackLeavesThemAsTheyWere) {
  const auto snapshot = SnapshotOf(AnyDeviceCluster().objects);
  const std::vector<FitWorkload> workloads = {AnyClaimingWorkload("a"), AnyClaimingWorkload("b")};
  Trial trial(*snapshot, internal::AdmitWorkloads(*snapshot, workloads), {.evicts = true},
              internal::NeverStop);
  std::vector<internal::PodId> bound;
  const auto change = [&] {
    const auto id = static_cast<internal::ClassId>(Between(0, 1));
    const std::vector<Slot> nodes = NodesTaking(trial, id);
    if (!bound.empty() && Between(0, 2) == 0) {
      trial.Evict(bound[Between(0, std::ssize(bound) - 1)]);
    } else if (!nodes.empty()) {
      bound.push_back(trial.Bind(id, nodes[Between(0, std::ssize(nodes) - 1)]));
    }
  };
  // The columns, and how many pods of each class then fit, node after node.
  const auto observe = [&] {
    std::vector<int64_t> seen;
    for (const internal::ClassId id : {0, 1}) {
      const Trial::Checkpoint checkpoint(trial);
      trial.context().present().ForEach([&](Slot slot) {
        for (size_t column = 0; column < trial.columns(); ++column)
          seen.push_back(trial.Free(column, slot));
        seen.push_back(trial.Takes(id, slot) ? trial.Place(id, slot, 100) : 0);
      });
    }
    return seen;
  };
  for (int64_t i = Between(0, 4); i > 0; --i) change();
  const std::vector<int64_t> before = observe();
  {
    const Trial::Checkpoint checkpoint(trial);
    for (int64_t i = Between(1, 8); i > 0; --i) change();
  }
  RC_ASSERT(observe() == before);
}

PROPERTY(Devices, FollowingClaimsGivesTheCountOfAFreshList) {
  const DeviceCluster cluster = AnyDeviceCluster();
  RC_PRE(!cluster.devices.empty());
  const FitQuestion question{.workloads = {AnyClaimingWorkload("a")}};
  ClusterState state;
  for (const ClusterObject& object : cluster.objects) state.AddToList(object);
  for (const Kind kind : kAllKinds) state.FinishList(kind);
  std::map<std::string, ClusterObject> claims;
  // Enough idle ones that the catalog is a tree.
  for (int i = 0; i < 100; ++i)
    state.Put(internal::ResourceClaim{"default", absl::StrCat("idle", i)});
  std::vector<std::pair<std::shared_ptr<const Snapshot>, int32_t>> counts;
  for (int step = 0; step < 6; ++step) {
    const int64_t device = Between(0, std::ssize(cluster.devices) - 1);
    const std::string name = absl::StrCat("c", device);
    if (claims.erase(name) > 0) {
      state.Erase(Kind::kResourceClaim, "default", name);
    } else {
      state.Put(claims[name] = internal::ResourceClaim{.name_space = "default",
                                                       .name = name,
                                                       .is_allocated = true,
                                                       .results = {cluster.devices[device]}});
    }
    std::vector<ClusterObject> objects = cluster.objects;
    for (const auto& [key, claim] : claims) objects.push_back(claim);
    counts.emplace_back(state.Publish(), SetsThatFit(*SnapshotOf(objects), question));
  }
  // Calls pin snapshots in any order.
  for (int ask = 0; ask < 8; ++ask) {
    const auto& [snapshot, sets] = counts[Between(0, 5)];
    RC_ASSERT(SetsThatFit(*snapshot, question) == sets);
  }
}

PROPERTY(Gangs, AnExactCountIsTheSumOfEachDomainsWholeGroups) {
  const auto snapshot = SnapshotOf(AnyDeviceCluster().objects);
  FitWorkload workload = AnyClaimingWorkload("a");
  workload.replicas = Between(1, 3);
  const FitAnswer answer =
      Fit(*snapshot, {.workloads = {workload}, .within = {"rack"}}, internal::NeverStop).value();
  RC_PRE(answer.exact);
  int32_t sum = 0;
  for (const char* rack : {"0", "1"}) {
    workload.pod.constraints.node_selector["rack"] = rack;
    sum += SetsThatFit(*snapshot, {.workloads = {workload}});
  }
  RC_ASSERT(answer.sets == sum);
  if (answer.closest_domain) RC_ASSERT(answer.closest_domain->room_for < workload.replicas);
}

}  // namespace
}  // namespace plimsoll::test

// Scaling plans, from a request to its reply.

#include <benchmark/benchmark.h>

#include <array>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "server/shared_handlers/scaling.h"
#include "test/bench/core/generated_cluster.h"

namespace plimsoll::bench {
namespace {

constexpr int kPendingPods = 51'000;

void ListAll(const std::vector<ClusterObject>& objects, server::Clusters& clusters) {
  ClusterState state;
  for (const ClusterObject& object : objects) state.AddToList(object);
  for (const Kind kind : kAllKinds) state.FinishList(kind);
  clusters.Publish("bench", state.Publish());
}

// A cluster without room: one pod has all of each node's CPU.
std::vector<ClusterObject> FullNodes(int64_t nodes) {
  std::vector<ClusterObject> objects;
  for (int i = 0; i < nodes; ++i) {
    const NodePlan node = PlanNode(i);
    objects.emplace_back(NodeFor(node));
    objects.emplace_back(PodFor({.name_space = "old",
                                 .name = node.name,
                                 .node = node.name,
                                 .millicores = node.millicores}));
  }
  return objects;
}

// With `rules`, each class spreads over zones and has at most one pod on a node.
Pod PendingPod(int number, int classes, bool rules) {
  const int kind = number % classes;
  const std::string app = AppName(kind);
  Pod pod = PodFor({.name_space = NamespaceName(kind),
                    .name = absl::StrCat(app, "-", number),
                    .app = app,
                    .labels = {{kAppLabel, app}},
                    .millicores = 300 + (kind * 337 + 130) % 1000,
                    .mebibytes = 1000 + (kind * 1733 + 600) % 4000,
                    .one_per_node = rules});
  if (rules) pod.spec.spread = {{pod.profile.anti_affinity[0].selector, kZoneLabel}};
  pod.unschedulable_since = absl::UnixEpoch();
  return pod;
}

// Of 16 CPUs. Each three have the same memory, and are in different zones.
void AddGroups(int groups, int max_size, v1::PlanScaleUpRequest& request) {
  for (int i = 0; i < groups; ++i) {
    v1::NodeGroup& group = *request.add_node_groups();
    group.set_name(absl::StrCat("group-", i));
    group.set_max_size(max_size);
    k8s::Node& node = *group.mutable_node_template();
    (*node.mutable_metadata()->mutable_labels())[kZoneLabel] = ZoneName(i % kZones);
    auto& allocatable = *node.mutable_status()->mutable_allocatable();
    allocatable["cpu"].set_string("16");
    allocatable["memory"].set_string(absl::StrCat(64 + i / kZones * 8, "Gi"));
  }
}

void ScaleUp(benchmark::State& state) {
  const auto classes = static_cast<int>(state.range(0));
  const auto groups = static_cast<int>(state.range(1));
  std::vector<ClusterObject> objects = FullNodes(state.range(3));
  double millicores = 0;
  for (int i = 0; i < kPendingPods; ++i) {
    objects.emplace_back(PendingPod(i, classes, /*rules=*/groups > 1));
    millicores += static_cast<double>(std::get<Pod>(objects.back()).requests.Get(kCpu).millis());
  }
  server::Clusters clusters;
  ListAll(objects, clusters);
  v1::PlanScaleUpRequest request;
  AddGroups(groups, static_cast<int>(state.range(2)), request);

  v1::PlanScaleUpResponse plan;
  while (state.KeepRunning())
    plan = server::PlanScaleUp(clusters, request, absl::UnixEpoch(), kNever).value();
  if (plan.unplaced_pods() > 0) state.SkipWithError("pods are left over");
  for (const auto& increase : plan.increases()) state.counters["new_nodes"] += increase.nodes();
  // CPU is the scarcer resource on every template.
  state.counters["lower_bound"] = std::ceil(millicores / 16'000);
  state.counters["groups_grown"] = plan.increases_size();
}

// Three families in six or seven sizes, with prices like a public cloud's: by the CPU and the GiB,
// of which the system keeps some.
void AddPricedGroups(google::protobuf::RepeatedPtrField<v1::NodeGroup>& groups) {
  for (int i = 0; i < 20; ++i) {
    const int cpus = std::array{2, 4, 8, 16, 32, 48, 64}.at(i / 3);
    const int gibibytes = cpus * (2 << (i % 3));
    v1::NodeGroup& group = *groups.Add();
    group.set_name(absl::StrCat("priced-", i));
    group.set_max_size(5000);
    group.set_hourly_price(0.035 * cpus + 0.0035 * gibibytes);
    k8s::Node& node = *group.mutable_node_template();
    (*node.mutable_metadata()->mutable_labels())[kZoneLabel] = ZoneName((i + i / 3) % kZones);
    auto& allocatable = *node.mutable_status()->mutable_allocatable();
    allocatable["cpu"].set_string(absl::StrCat(cpus * 995 - 70, "m"));
    allocatable["memory"].set_string(absl::StrCat(gibibytes * 950 - 600, "Mi"));
  }
}

void ReportCost(const v1::Cost& cost, benchmark::State& state) {
  state.counters["cost"] = cost.hourly();
  state.counters["percent_over_bound"] = 100 * (cost.hourly() / cost.lower_bound() - 1);
  state.counters["time_limit_reached"] = cost.time_limit_reached() ? 1 : 0;
}

void Cheapest(benchmark::State& state) {
  std::vector<ClusterObject> objects = FullNodes(3);
  for (int i = 0; i < kPendingPods; ++i)
    objects.emplace_back(PendingPod(i, 500, /*rules=*/state.range(0) == 1));
  server::Clusters clusters;
  ListAll(objects, clusters);
  v1::PlanScaleUpRequest request;
  AddPricedGroups(*request.mutable_node_groups());
  request.set_expander("price");
  state.counters["cost_by_price"] =
      server::PlanScaleUp(clusters, request, absl::UnixEpoch(), kNever)->cost().hourly();
  request.set_cheapest(true);
  request.set_time_limit_seconds(2);

  v1::PlanScaleUpResponse plan;
  while (state.KeepRunning())
    plan = server::PlanScaleUp(clusters, request, absl::UnixEpoch(), kNever).value();
  if (plan.unplaced_pods() > 0) state.SkipWithError("pods are left over");
  ReportCost(plan.cost(), state);
}

// The groups are inferred from the nodes' labels, and a node costs as much as it has CPUs.
void Consolidate(benchmark::State& state) {
  server::Clusters clusters;
  ControlledCluster cluster(static_cast<int>(state.range(0)));
  clusters.Publish("bench", cluster.AfterEvent());
  v1::PlanConsolidationRequest request;
  v1::PlanScaleDownRequest& rules = *request.mutable_rules();
  *rules.mutable_node_groups() = internal::AnswerNodeGroups(clusters, {}, kNever)->node_groups();

  for (const int cpus : {16, 32, 64})
    (*rules.mutable_prices())[absl::StrCat("standard-", cpus)] = cpus;
  state.counters["cost_after_scale_down"] =
      server::PlanScaleDown(clusters, rules, absl::UnixEpoch(), kNever)->cost().hourly();
  request.set_time_limit_seconds(static_cast<double>(state.range(1)));

  v1::PlanConsolidationResponse plan;
  while (state.KeepRunning()) {
    clusters.Publish("bench", cluster.AfterEvent());
    plan = internal::AnswerConsolidation(clusters, request, absl::UnixEpoch(), kNever).value();
  }
  ReportCost(plan.cost(), state);
  state.counters["cost_before"] = plan.cost().hourly_before();
  state.counters["steps"] = plan.steps_size();
  for (const auto& step : plan.steps()) state.counters["evictions"] += step.evictions();
}

void ScaleDown(benchmark::State& state) {
  server::Clusters clusters;
  ControlledCluster cluster(static_cast<int>(state.range(0)));
  v1::PlanScaleDownRequest request;
  request.add_node_groups()->set_name("all");
  request.mutable_node_groups(0)->mutable_node_selector();

  v1::PlanScaleDownResponse plan;
  while (state.KeepRunning()) {
    clusters.Publish("bench", cluster.AfterEvent());
    plan = server::PlanScaleDown(clusters, request, absl::UnixEpoch(), kNever).value();
  }
  if (plan.removals().empty()) state.SkipWithError("no node goes");
  state.counters["removed"] = plan.removals_size();
  for (const auto& node : plan.removals()) state.counters["moves"] += node.moves_size();
  state.counters["reply_bytes"] = static_cast<double>(plan.ByteSizeLong());
}

BENCHMARK(ScaleUp)
    ->ArgNames({"classes", "groups", "max", "nodes"})
    ->ArgsProduct({{3}, {1}, {5000}, {3, 5000}})
    ->ArgsProduct({{500}, {20}, {200, 1000}, {3, 5000}})
    ->Unit(benchmark::kMillisecond);
BENCHMARK(Cheapest)->ArgName("rules")->Arg(0)->Arg(1)->Unit(benchmark::kMillisecond);
BENCHMARK(Consolidate)
    ->ArgNames({"nodes", "seconds"})
    ->ArgsProduct({{ClusterSize().nodes}, {10, 60}})
    ->Unit(benchmark::kMillisecond);
BENCHMARK(ScaleDown)->ArgName("nodes")->Arg(ClusterSize().nodes)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace plimsoll::bench

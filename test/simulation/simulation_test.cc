// The real loop, providers and plans on a World, for many seeds. PLIMSOLL_SEEDS says how many, and
// PLIMSOLL_FIRST_SEED from which on.

#include <gmock/gmock.h>

#include "client/autoscaler/autoscaler.h"
#include "kube/convert/nodes.h"
#include "kube/files/bind.h"
#include "server/shared_handlers/scaling.h"
#include "test/harness/builders.h"
#include "test/harness/control_plane_fixture.h"
#include "test/simulation/models.h"

namespace plimsoll::test {
namespace {

autoscaler::Nodes NodesOf(const World& world) {
  autoscaler::Nodes nodes;
  for (const World::Group& group : world.groups) {
    for (const World::Machine& machine : group.machines) {
      if (machine.node.is_null()) continue;
      autoscaler::NodeView view{.provider_id = machine.ProviderId()};
      kube::BindJson(machine.node, view.object).IgnoreError();
      view.condition = kube::ConditionOf(view.object);
      nodes.push_back(std::make_shared<autoscaler::NodeView>(std::move(view)));
    }
  }
  return nodes;
}

class EstimatorOfWorld final : public client::Estimator {
 public:
  explicit EstimatorOfWorld(const World& world) : world_(world) {}

  absl::StatusOr<v1::PlanScaleUpResponse> PlanScaleUp(
      const v1::PlanScaleUpRequest& request) override {
    return server::PlanScaleUp(Look(), request, world_.now, internal::NeverStop);
  }
  absl::StatusOr<v1::PlanScaleDownResponse> PlanScaleDown(
      const v1::PlanScaleDownRequest& request) override {
    return server::PlanScaleDown(Look(), request, world_.now, internal::NeverStop);
  }
  absl::StatusOr<v1::PlanConsolidationResponse> PlanConsolidation(
      const v1::PlanConsolidationRequest& request) override {
    return internal::AnswerConsolidation(Look(), request, world_.now, internal::NeverStop);
  }
  absl::StatusOr<v1::FitResponse> Fit(const v1::FitRequest& /*request*/) override {
    return NotAsked();
  }
  absl::StatusOr<v1::ListUnschedulableResponse> ListUnschedulable(
      const v1::ListUnschedulableRequest& /*request*/) override {
    return NotAsked();
  }
  absl::StatusOr<v1::ExplainHpasResponse> ExplainHpas(
      const v1::ExplainHpasRequest& /*request*/) override {
    return NotAsked();
  }
  absl::StatusOr<v1::ListClustersResponse> ListClusters() override { return NotAsked(); }

 private:
  static absl::Status NotAsked() {
    return absl::UnimplementedError("the autoscaler has no use for it");
  }

  const server::Clusters& Look() {
    std::vector<ClusterObject> objects;
    for (const autoscaler::NodePointer& view : NodesOf(world_)) {
      Node node;
      kube::Convert(view->object, node).IgnoreError();
      objects.emplace_back(std::move(node));
    }
    for (const World::Group& group : world_.groups) {
      objects.emplace_back(Workload{Kind::kReplicaSet, "default", group.name, group.name});
      Pod pod = PodOn("", "", group.has_gpus ? "cpu=1 nvidia.com/gpu=1" : "cpu=1");
      pod.spec = {.constraints = {.node_selector = {{"pool", group.name}}},
                  .controller = {{"apps", "ReplicaSet", group.name, group.name}}};
      for (const auto& [name, node] : group.pods) {
        std::tie(pod.name, pod.node) = std::pair(name, node);
        pod.unschedulable_since = node.empty() ? std::optional(world_.now) : std::nullopt;
        objects.emplace_back(pod);
      }
    }
    clusters_.Publish("world", SnapshotOf(objects));
    return clusters_;
  }

  const World& world_;
  server::Clusters clusters_;
};

autoscaler::Options QuickOptions(bool saves) {
  autoscaler::Options options{.policy = {.max_node_provision_time = kProvisionTime,
                                         .max_node_startup_time = kProvisionTime,
                                         .initial_backoff = absl::Minutes(1),
                                         .max_backoff = absl::Minutes(4),
                                         .unneeded_time = absl::Minutes(1),
                                         .unready_time = absl::Minutes(2),
                                         .delay_after_add = absl::Minutes(1),
                                         .delay_after_failure = absl::Minutes(1),
                                         .unremovable_recheck = absl::Minutes(1),
                                         .max_drains = 2,
                                         .consolidates = saves}};
  options.plan.cheapest = saves;
  options.plan.taints.add_startup(kStartupTaint);
  options.report.writes_status = false;
  options.Complete();
  return options;
}

// One life of the process.
class Leader {
 public:
  Leader(World& world, const GrpcModel* grpc)
      : world_(world),
        provider_(grpc == nullptr ? autoscaler::NewClusterApi(NewApiModel(world), {})
                                  : autoscaler::NewExternalGrpc(
                                        {grpc->address(), {.timeout = absl::Minutes(1)}},
                                        options_.Defaults(), [] { return true; })
                                        .value()) {}

  void Act() {
    autoscaler_.RunRound(NodesOf(world_), world_.now).IgnoreError();
    if (autoscaler_.remover().IsBusy()) autoscaler_.remover().Step(world_.now);
  }

 private:
  World& world_;
  const autoscaler::Options options_ = QuickOptions(world_.has_cheaper_group());
  const std::unique_ptr<kube::JsonApi> api_ = NewApiModel(world_);
  const std::unique_ptr<autoscaler::Provider> provider_;
  EstimatorOfWorld estimator_{world_};
  autoscaler::Metrics metrics_{0};
  autoscaler::Autoscaler autoscaler_{{options_, *api_, *provider_, estimator_, metrics_}};
};

// An hour of faults, and then up to two to settle. It must then rest for twenty minutes, with no
// order and no deletion.
void Simulate(World& world, const GrpcModel* grpc) {
  std::optional<Leader> leader;
  const auto step = [&] {
    world.Advance();
    if (world.TakeCrash() || !leader) {
      world.history += "restarts\n";
      leader.emplace(world, grpc);
    }
    leader->Act();
  };
  for (int i = 0; i < 120 && world.violations.empty(); ++i) step();
  world.EndFaults();
  for (int i = 0, settled = 0; settled < 40 && world.violations.empty(); ++i) {
    const int changes = world.orders + world.deletions;
    step();
    const std::string unsettled = world.orders + world.deletions > changes
                                      ? "it does not come to rest"
                                      : world.WhatIsUnsettled();
    settled = unsettled.empty() ? settled + 1 : 0;
    if (i >= 240 && !unsettled.empty())
      world.violations.push_back("it does not converge: " + unsettled);
  }
}

// With `saves`, the autoscaler has --cheapest and --consolidate.
void ExpectInvariants(GrpcModel* grpc, bool saves = false) {
  const unsigned first = SettingOr("PLIMSOLL_FIRST_SEED", 1);
  const unsigned seeds = SettingOr("PLIMSOLL_SEEDS", 60);
  int orders = 0;
  int deletions = 0;
  int replacements = 0;
  for (unsigned seed = first; seed < first + seeds; ++seed) {
    World world(seed, /*is_cluster_api=*/grpc == nullptr, saves);
    if (grpc != nullptr) grpc->world = &world;
    testing::internal::CaptureStderr();
    Simulate(world, grpc);
    const std::string log = testing::internal::GetCapturedStderr();
    EXPECT_THAT(world.violations, testing::IsEmpty()) << "seed " << seed << "\n"
                                                      << (seeds == 1 ? world.history + log : "");
    orders += world.orders;
    deletions += world.deletions;
    replacements += world.replacements;
  }
  // An autoscaler that did nothing would break no rule either.
  EXPECT_GT(std::min(orders, deletions), seeds);
  EXPECT_GE(replacements, saves ? seeds / 4 : 0);
  std::cout << seeds << " seeds, " << orders << " orders, " << replacements
            << " of them replacements, " << deletions << " deletions\n";
}

TEST(Simulation, ClusterApi) { ExpectInvariants(nullptr); }

TEST(Simulation, ExternalGrpc) {
  GrpcModel grpc;
  ExpectInvariants(&grpc);
}

TEST(Simulation, ClusterApiWhileSaving) { ExpectInvariants(nullptr, /*saves=*/true); }

TEST(Simulation, ExternalGrpcWhileSaving) {
  GrpcModel grpc;
  ExpectInvariants(&grpc, /*saves=*/true);
}

}  // namespace
}  // namespace plimsoll::test

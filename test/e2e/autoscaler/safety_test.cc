// What the autoscaler must not do.

#include <csignal>

#include "test/e2e/autoscaler/fixture.h"

namespace plimsoll::test {
namespace {

using testing::HasSubstr;

constexpr const char* kBudgets = "/apis/policy/v1/namespaces/default/poddisruptionbudgets";

TEST_F(Autoscaling, ABudgetKeepsANodeUntilItAllowsAnEviction) {
  ASSERT_NO_FATAL_FAILURE(SpreadThinly({.name = "pool", .target = 2}));
  Create(kBudgets,
         "{metadata: {name: web}, spec: {minAvailable: 2, selector: {matchLabels: {app: web}}}}");
  const RunningAutoscaler& autoscaler = StartAutoscaler();
  ASSERT_TRUE(autoscaler.RunsRounds(10));
  EXPECT_EQ(autoscaler.Metric("unremovable_nodes_count{reason=\"disruptionBudget\"}"), 2);
  EXPECT_THAT(Events(), testing::IsEmpty());

  Patch(absl::StrCat(kBudgets, "/web"), R"({"spec": {"minAvailable": 1}})");
  ASSERT_TRUE(NodesBecome(1));
  EXPECT_TRUE(PodsRun(2));
  ASSERT_TRUE(autoscaler.RunsRounds());
  EXPECT_EQ(autoscaler.Metric("scaled_down_nodes_total{reason=\"underutilized\"}"), 1);
  EXPECT_EQ(cloud_->HighestTarget("pool"), 2);
}

// No plan looks at an expendable pod's budget, so only the Eviction API can stop this drain.
TEST_F(Autoscaling, ADrainThatABudgetBlocksIsUndoneAndAnEarlierCordonStays) {
  cloud_->AddGroup({.name = "pool", .target = 1});
  RunApp("web", 1, "1");
  ASSERT_TRUE(PodsRun(1));
  Create(kBudgets,
         "{metadata: {name: web}, spec: {minAvailable: 1, selector: {matchLabels: {app: web}}}}");
  const Arguments flags = {"--expendable-pods-priority-cutoff=1", "--max-pod-eviction-time=1s"};
  RunningAutoscaler& first = StartAutoscaler(flags);
  ASSERT_TRUE(Records("ScaleDownFailed Node: cannot evict pod default/web.*disruption budget"));
  ASSERT_TRUE(first.RunsRounds(10));
  EXPECT_EQ(NodesOutOfService(), 0);
  EXPECT_EQ(first.Metric("evicted_pods_total{eviction_result=\"failed\"}"), 1);
  first.process().Signal(SIGTERM);

  // A stop in mid-drain undoes it too.
  Patch("/api/v1/nodes/pool-0", R"({"spec": {"unschedulable": true}})");
  RunningAutoscaler& second = StartAutoscaler(flags + Arguments{"--max-pod-eviction-time=1h"});
  ASSERT_TRUE(second.Logs("removing a node"));
  second.process().Signal(SIGTERM);
  EXPECT_EQ(second.process().Wait(), 0);
  const json node = Get("/api/v1/nodes/pool-0");
  EXPECT_EQ(node["spec"], json({{"providerID", "test://zone/pool-0"}, {"unschedulable", true}}));
  EXPECT_FALSE(node["metadata"].contains("annotations"));
  EXPECT_EQ(NodesOfRunningPods().size(), 1);
}

TEST_F(Autoscaling, APodThatComesAfterThePlanKeepsTheNode) {
  cloud_->AddGroup({.name = "pool", .target = 1});
  const RunningAutoscaler& autoscaler = StartAutoscaler({"--node-delete-delay-after-taint=5s"});
  ASSERT_TRUE(autoscaler.Logs("removing a node"));
  CreatePod("late", "pool-0", "1");
  EXPECT_TRUE(
      Records("ScaleDownFailed Node: it is needed after all: pod default/late has no controller"));
  EXPECT_EQ(NodesOutOfService(), 0);
  EXPECT_EQ(cloud_->Target("pool"), 1);
}

TEST_F(Autoscaling, AnEstimatorThatIsBehindOrDownRemovesNothing) {
  cloud_->AddGroup({.name = "pool", .target = 1});
  RunningEstimator frozen(
      {"--snapshot=" + dir().Write("old.json", DumpOf({NodeManifest("pool-0", "pool", 4)}))});
  RunApp("web", 1, "1");
  ASSERT_TRUE(PodsRun(1));
  const Arguments in_plaintext =
      cloud_->Flags() + Arguments{"--kubeconfig=" + Kubeconfig(), "--leader-elect=false"};
  {
    RunningAutoscaler behind(in_plaintext + Arguments{"--estimator-address=" + frozen.address()});
    ASSERT_TRUE(behind.Logs("removing a node"));
    ASSERT_TRUE(behind.RunsRounds(10));
    EXPECT_EQ(NodesOfRunningPods().size(), 1);
    EXPECT_EQ(cloud_->Target("pool"), 1);
  }

  // With no estimator at all, the taint that this left is still taken off.
  ScaleApp("web", 10);
  const RunningAutoscaler down(in_plaintext +
                               Arguments{absl::StrCat("--estimator-address=127.0.0.1:", FreePort()),
                                         "--max-startup-time=1s"});
  EXPECT_TRUE(Eventually([&] { return down.Get("/health-check").status == 500; }));
  ASSERT_TRUE(down.RunsRounds());
  EXPECT_EQ(NodesOutOfService(), 0);
  EXPECT_EQ(cloud_->HighestTarget("pool"), 1);
  EXPECT_GT(down.Metric("errors_total{type=\"estimatorError\"}"), 0);
}

TEST_F(Autoscaling, HaltsWhileTooManyNodesAreUnreadyAndActsOnlyWithTheLease) {
  cloud_->AddGroup({.name = "pool"});
  for (const char* name : {"down-1", "down-2"}) {
    Create("/api/v1/nodes",
           With(NodeManifest(name, "other", 1),
                R"({"status": {"conditions": [{"type": "Ready", "status": "False"}]}})")
               .dump());
  }
  RunApp("web", 1, "2");
  RunningAutoscaler& leader =
      StartAutoscaler({"--ok-total-unready-count=1", "--max-node-startup-time=0s"});
  ASSERT_TRUE(Records("ClusterUnhealthy ConfigMap: .*2 of 2 nodes are unready"));
  // It would not halt.
  const RunningAutoscaler& standby = StartAutoscaler();
  ASSERT_TRUE(standby.Logs("standing for leader"));
  ASSERT_TRUE(leader.RunsRounds(15));
  EXPECT_EQ(leader.Metric("cluster_safe_to_autoscale"), 0);
  EXPECT_THAT(Status(), HasSubstr("Unhealthy"));
  EXPECT_EQ(standby.Get("/health-check").status, 200);
  EXPECT_EQ(cloud_->HighestTarget("pool"), 0);
  leader.process().Signal(SIGTERM);
  EXPECT_TRUE(PodsRun(1));
}

TEST_F(Autoscaling, ADryRunLogsItsDecisionsAndChangesNothing) {
  cloud_->AddGroup({.name = "idle", .target = 1, .cpus = 1});
  cloud_->AddGroup({.name = "pool", .target = 1});
  RunApp("web", 1, "3");
  ASSERT_TRUE(PodsRun(1));
  const json nodes = Get("/api/v1/nodes")["items"];
  const std::string file = dir().Write(
      "groups.json",
      json{{"nodeGroups", {GroupManifest("idle", 1), GroupManifest("pool", 4)}}}.dump());
  const Arguments shadow = EstimatorFlags() + Arguments{"--dry-run", "--cloud-provider=azure"};
  StartAutoscaler({"--dry-run"});
  autoscalers_.emplace_back(shadow + Arguments{"--nodes=0:5:idle", "--nodes=1:10:pool"});
  autoscalers_.emplace_back(shadow + Arguments{"--node-groups=" + file});
  for (const RunningAutoscaler& each : autoscalers_)
    EXPECT_TRUE(each.Logs(R"(would remove a node group="idle" node="idle-0")"));
  ScaleApp("web", 3);
  for (const RunningAutoscaler& each : autoscalers_) {
    EXPECT_TRUE(each.Logs(R"(would add nodes group="pool" nodes="2" pods="2")"));
    EXPECT_TRUE(each.RunsRounds(2));
  }
  EXPECT_EQ(Get("/api/v1/nodes")["items"], nodes);
  EXPECT_EQ(cloud_->HighestTarget("pool"), 1);
  EXPECT_THAT(Events(), testing::IsEmpty());
  EXPECT_EQ(Request("GET", kStatusPath).status, 404);
  EXPECT_EQ(Request("GET",
                    "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/cluster-autoscaler")
                .status,
            404);
}

}  // namespace
}  // namespace plimsoll::test

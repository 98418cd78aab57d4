// Growing and shrinking through each provider.

#include <csignal>

#include "test/e2e/autoscaler/fixture.h"

namespace plimsoll::test {
namespace {

using testing::HasSubstr;
using Fault = CloudGroup::Fault;

TEST_P(EachProvider, GrowsFromZeroOrdersOnceAndShrinksToTheMinimum) {
  cloud_->AddGroup({.name = "base", .min_size = 1, .target = 1, .kind = "MachineSet"});
  cloud_->AddGroup({.name = "batch"});
  cloud_->AddGroup({.name = "big", .cpus = 8, .kind = "MachinePool"});
  cloud_->holds_nodes = true;
  RunApp("web", 3, "3", "base");
  RunApp("job", 6, "2", "batch");
  RunApp("train", 2, "7");
  RunApp("huge", 1, "9");
  const auto targets = [&] {
    return std::vector{cloud_->HighestTarget("base"), cloud_->HighestTarget("batch"),
                       cloud_->HighestTarget("big")};
  };

  // The nodes are slow to come, and the process is replaced meanwhile.
  RunningAutoscaler& first = StartAutoscaler();
  ASSERT_TRUE(Eventually([&] { return targets() == std::vector{3, 3, 2}; }));
  ASSERT_TRUE(first.RunsRounds());
  EXPECT_EQ(first.Metric("scaled_up_nodes_total"), 7);
  EXPECT_EQ(first.Metric("unschedulable_pods_count{type=\"unschedulable\"}"), 11);
  EXPECT_THAT(Status(), HasSubstr("InProgress"));
  EXPECT_TRUE(Records("TriggeredScaleUp Pod: .*batch grows 0->3"));
  EXPECT_TRUE(Records("NotTriggerScaleUp Pod: .*3 node groups limited by free cpu"));
  first.process().Signal(SIGKILL);
  const RunningAutoscaler& second = StartAutoscaler();
  ASSERT_TRUE(second.RunsRounds());
  cloud_->holds_nodes = false;
  ASSERT_TRUE(PodsRun(11));
  ASSERT_TRUE(second.RunsRounds());
  EXPECT_THAT(targets(), testing::ElementsAre(3, 3, 2));
  EXPECT_EQ(second.Metric("nodes_count{state=\"ready\"}"), 8);
  EXPECT_EQ(second.Get("/health-check").status, 200);

  for (const char* app : {"web", "job", "train"}) ScaleApp(app, 0);
  ASSERT_TRUE(NodesBecome(1));
  ASSERT_TRUE(second.RunsRounds(10));
  EXPECT_EQ(cloud_->Target("base"), 1);
  EXPECT_EQ(cloud_->Target("batch") + cloud_->Target("big"), 0);
  EXPECT_EQ(second.Metric("scaled_down_nodes_total{reason=\"empty\"}"), 7);
  EXPECT_EQ(second.Metric("errors_total{type=\"cloudProviderError\"}"), 0);
  EXPECT_EQ(NodesOutOfService(), 0);
  EXPECT_TRUE(Records("ScaleDownEmpty ConfigMap"));
}

TEST_P(EachProvider, FailingGroupsGiveWayAndAreCleanedUp) {
  // least-waste prefers them in this order.
  cloud_->AddGroup({.name = "failing", .cpus = 4, .fault = Fault::kInstancesFail});
  cloud_->AddGroup({.name = "silent", .cpus = 5, .fault = Fault::kNeverRegisters});
  cloud_->AddGroup({.name = "void", .cpus = 6, .fault = Fault::kNoInstances});
  cloud_->AddGroup({.name = "good", .cpus = 7});
  RunApp("web", 2, "4");
  const RunningAutoscaler& autoscaler = StartAutoscaler({"--max-node-provision-time=3s"});
  ASSERT_TRUE(PodsRun(2));
  ASSERT_TRUE(autoscaler.RunsRounds());
  for (const char* group : {"failing", "silent", "void"}) {
    EXPECT_EQ(cloud_->HighestTarget(group), 2) << group;
    EXPECT_EQ(cloud_->Target(group), 0) << group;
  }
  EXPECT_EQ(cloud_->HighestTarget("good"), 2);
  EXPECT_EQ(autoscaler.Metric("old_unregistered_nodes_removed_count"), 4);
  EXPECT_THAT(Status(), testing::AllOf(HasSubstr("Backoff"), HasSubstr("out of stock")));
  EXPECT_TRUE(Records("FailedToScaleUpGroup ConfigMap: .*failing cannot grow: .*out of stock"));
  EXPECT_TRUE(Records("ScaleUpTimedOut ConfigMap: .*void"));
  if (GetParam() == "clusterapi") return;
  EXPECT_THAT(cloud_->MadeUpReasons(),
              testing::ElementsAre("create-error", "create-error", "unregistered", "unregistered"));
}

TEST_P(EachProvider, AKillInMidDrainLeavesNoNodeTainted) {
  ASSERT_NO_FATAL_FAILURE(SpreadThinly({.name = "pool", .target = 2}));
  cloud_->holds_pods = true;
  RunningAutoscaler& first = StartAutoscaler();
  ASSERT_TRUE(Records("ScaleDown Pod: Evicted"));
  first.process().Signal(SIGKILL);
  first.process().Wait();
  EXPECT_EQ(NodesOutOfService(), 1);

  RunningAutoscaler& second = StartAutoscaler({"--scale-down-enabled=false"});
  EXPECT_TRUE(Eventually([&] { return NodesOutOfService() == 0; }));
  EXPECT_THAT(Get("/api/v1/nodes").dump(), testing::Not(HasSubstr("ClusterAutoscaler")));
  EXPECT_EQ(cloud_->Target("pool"), 2);
  second.process().Signal(SIGTERM);
  EXPECT_EQ(second.process().Wait(), 0);
}

TEST_F(ClusterApiAutoscaling, APauseInMidDrainUndoesIt) {
  ASSERT_NO_FATAL_FAILURE(SpreadThinly({.name = "pool", .target = 2}));
  cloud_->holds_pods = true;
  StartAutoscaler();
  ASSERT_TRUE(Records("ScaleDown Pod: Evicted"));
  Patch("/apis/cluster.x-k8s.io/v1beta2/namespaces/default/machinedeployments/pool",
        R"({"metadata": {"annotations": {"cluster.x-k8s.io/paused": ""}}})");
  EXPECT_TRUE(Records("ScaleDownFailed Node: its node group can no longer shrink"));
  EXPECT_EQ(NodesOutOfService(), 0);
  EXPECT_EQ(cloud_->Target("pool"), 2);
}

}  // namespace

INSTANTIATE_TEST_SUITE_P(, EachProvider, testing::Values("clusterapi", "externalgrpc"),
                         [](const auto& each) { return each.param; });

}  // namespace plimsoll::test

// Providers and nodes that do not behave.

#include <csignal>

#include "test/e2e/autoscaler/fixture.h"

namespace plimsoll::test {
namespace {

constexpr const char* kCapi = "/apis/cluster.x-k8s.io/v1beta2/namespaces/default/";

TEST_P(EachProvider, AStalledControllerCostsOneStepForOneNodeAlsoAfterARestart) {
  cloud_->AddGroup({.name = "pool", .target = 4});
  RunApp("web", 3, "3");
  ASSERT_TRUE(PodsRun(3));
  cloud_->is_stalled = true;
  const Arguments flags = {"--max-node-provision-time=1s", "--leader-elect=false"};
  for (int life = 0; life < 2; ++life) {
    RunningAutoscaler& autoscaler = StartAutoscaler(flags);
    ASSERT_TRUE(Eventually([&] { return cloud_->Target("pool") == 3; }));
    ASSERT_TRUE(autoscaler.RunsRounds(20));
    EXPECT_EQ(cloud_->Target("pool"), 3);
    EXPECT_EQ(NodesOutOfService(), 1);
    autoscaler.process().Signal(SIGKILL);
  }
  cloud_->is_stalled = false;
  EXPECT_TRUE(NodesBecome(3));
  EXPECT_TRUE(PodsRun(3));
}

TEST_P(EachProvider, ANodeThatIsNotSetUpIsNotRemovedAsIdle) {
  cloud_->AddGroup({.name = "gpu", .target = 1, .gpus = 1});
  cloud_->AddGroup(
      {.name = "tainted",
       .target = 1,
       .node_patch = R"({"spec": {"taints": [{"key": "a.io/boot", "effect": "NoSchedule"}]}})"});
  json set = With(DaemonSetManifest("train", "1"), R"({"kind": "ReplicaSet"})");
  set["spec"]["template"]["spec"]["containers"][0]["resources"]["limits"]["nvidia.com/gpu"] = 1;
  Create(kReplicaSets, set.dump());
  RunApp("web", 1, "3", "tainted");
  const RunningAutoscaler& autoscaler =
      StartAutoscaler({"--startup-taint=a.io/boot", "--scale-down-unready-time=1s"});
  ASSERT_TRUE(autoscaler.RunsRounds(20));
  for (const char* group : {"gpu", "tainted"}) {
    EXPECT_EQ(cloud_->HighestTarget(group), 1) << group;
    EXPECT_EQ(cloud_->Target(group), 1) << group;
  }
  EXPECT_EQ(autoscaler.Metric("unremovable_nodes_count{reason=\"starting\"}"), 2);
  Patch("/api/v1/nodes/gpu-0/status", R"({"status": {"allocatable": {"nvidia.com/gpu": "1"}}})");
  EXPECT_TRUE(PodsRun(1));
}

TEST_F(Autoscaling, AStartupTaintCausesNoSecondOrder) {
  cloud_->AddGroup(
      {.name = "pool",
       .node_patch = R"({"spec": {"taints": [{"key": "a.io/boot", "effect": "NoSchedule"}]}})"});
  RunApp("web", 1, "3");
  const RunningAutoscaler& autoscaler = StartAutoscaler({"--startup-taint-prefix=a.io/"});
  ASSERT_TRUE(NodesBecome(1));
  ASSERT_TRUE(autoscaler.RunsRounds(15));
  EXPECT_EQ(cloud_->HighestTarget("pool"), 1);
  Patch("/api/v1/nodes/pool-0", R"({"spec": {"taints": null}})");
  EXPECT_TRUE(PodsRun(1));
}

TEST_F(Autoscaling, TheProviderSaysWhichNodesItManagesAndWhichInstancesFailed) {
  cloud_->AddGroup({.name = "disowned",
                    .target = 1,
                    .node_patch = R"({"metadata": {"labels": {"unmanaged": ""}}})"});
  cloud_->AddGroup(
      {.name = "ailing", .target = 1, .fault = CloudGroup::Fault::kErrorsWhileRunning});
  cloud_->AddGroup({.name = "thrifty", .target = 2, .utilization_threshold = 0.1});
  RunApp("web", 2, "1", "thrifty");
  ASSERT_TRUE(PodsRun(2));
  const RunningAutoscaler& autoscaler = StartAutoscaler({"--max-node-provision-time=1s"});
  ASSERT_TRUE(autoscaler.RunsRounds(20));
  EXPECT_EQ(cloud_->Target("disowned"), 1);
  EXPECT_EQ(cloud_->Target("ailing"), 1);
  EXPECT_EQ(cloud_->Target("thrifty"), 2);
  EXPECT_EQ(autoscaler.Metric("unremovable_nodes_count{reason=\"utilization\"}"), 2);
}

TEST_F(Autoscaling, ACopiedClusterNameGetsAdviceAndTheMinimumSizeIsEnforced) {
  cloud_->AddGroup({.name = "pool", .min_size = 2});
  const RunningAutoscaler& copied =
      StartAutoscaler({"--cluster-name=prod", "--leader-elect=false"});
  EXPECT_TRUE(copied.Logs("leave the flag out, or give"));
  const RunningAutoscaler& autoscaler = StartAutoscaler({"--enforce-node-group-min-size"});
  ASSERT_TRUE(NodesBecome(2));
  ASSERT_TRUE(autoscaler.RunsRounds());
  EXPECT_EQ(cloud_->HighestTarget("pool"), 2);
}

TEST_F(ClusterApiAutoscaling, APausedClusterDoesNotChange) {
  Create(absl::StrCat(kCapi, "clusters"),
         "{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {name: member1}, spec: "
         "{paused: true}}");
  cloud_->AddGroup({.name = "pool", .target = 1});
  ASSERT_TRUE(StartAutoscaler().RunsRounds(15));
  EXPECT_EQ(cloud_->Target("pool"), 1);
  Patch(absl::StrCat(kCapi, "clusters/member1"), R"({"spec": {"paused": false}})");
  EXPECT_TRUE(NodesBecome(0));
}

TEST_F(ClusterApiAutoscaling, IdsThatEndAlikeAreTwoMachines) {
  cloud_->AddGroup({.name = "busy", .target = 1, .site = "dc1"});
  cloud_->AddGroup({.name = "idle", .target = 1, .site = "dc2"});
  RunApp("web", 1, "3", "busy");
  ASSERT_TRUE(PodsRun(1));
  StartAutoscaler();
  ASSERT_TRUE(NodesBecome(1));
  EXPECT_EQ(cloud_->Target("busy"), 1);
}

TEST_F(ClusterApiAutoscaling, AMachineStuckInDeletionHoldsUpNoOrder) {
  cloud_->AddGroup({.name = "pool", .target = 1});
  Patch(absl::StrCat(kCapi, "machines/pool-0"), R"({"metadata": {"finalizers": ["a.io/stuck"]}})");
  Delete(absl::StrCat(kCapi, "machines/pool-0"));
  Patch("/api/v1/nodes/pool-0", R"({"spec": {"unschedulable": true}})");
  RunApp("web", 1, "3");
  const RunningAutoscaler& autoscaler = StartAutoscaler();
  ASSERT_TRUE(PodsRun(1));
  ASSERT_TRUE(autoscaler.RunsRounds());
  EXPECT_EQ(cloud_->HighestTarget("pool"), 2);
}

class OpenShiftAutoscaling : public ClusterApiAutoscaling {
  const ScopedVariable group_{"CAPI_GROUP", "machine.openshift.io"};
};

TEST_F(OpenShiftAutoscaling, GrowsAndShrinks) {
  cloud_->AddGroup({.name = "pool", .kind = "MachineSet"});
  RunApp("web", 1, "3");
  StartAutoscaler();
  ASSERT_TRUE(PodsRun(1));
  ScaleApp("web", 0);
  EXPECT_TRUE(NodesBecome(0));
}

}  // namespace
}  // namespace plimsoll::test

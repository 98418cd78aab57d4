#include "test/e2e/provisioning/fixture.h"

namespace plimsoll::test {
namespace {

const Arguments kEnabled = {"--enable-provisioning-requests"};

std::string InPool(const std::string& pool) {
  return nlohmann::json{{"spec", {{"nodeSelector", {{"pool", pool}}}}}}.dump();
}

TEST_F(Provisioning, AnAtomicRequestGetsAllItsNodesOnceAndKeepsThem) {
  cloud_->AddGroup({.name = "pool", .max_size = 5, .target = 1});
  ASSERT_TRUE(NodesBecome(1));
  cloud_->holds_nodes = true;
  Ask("too-big", {{"cpu4", 6}}, kAtomic);
  Ask("job", {{"cpu4", 3}}, kAtomic);
  Ask("next", {{"cpu4", 1}}, kAtomic);
  const RunningAutoscaler& autoscaler = StartAutoscaler(kEnabled);
  EXPECT_TRUE(Waits("too-big", "new nodes would leave out .*maximum size"));
  ASSERT_TRUE(IsGranted("next"));
  ASSERT_TRUE(Gets("job", "Provisioned", "^True CapacityIsProvisioned"));
  ASSERT_TRUE(autoscaler.RunsRounds());
  EXPECT_EQ(cloud_->HighestTarget("pool"), 4);

  // Empty nodes would go after a second. A pod that consumes a request calls for no node.
  cloud_->holds_nodes = false;
  ASSERT_TRUE(NodesBecome(4));
  Create(kDefaultPods, With(ConsumerOf("unknown", "stray", "1"),
                            R"({"spec": {"nodeSelector": {"pool": "spare"}}})")
                           .dump());
  cloud_->AddGroup({.name = "spare", .cpus = 2});
  ASSERT_TRUE(autoscaler.RunsRounds(20));
  EXPECT_EQ(cloud_->Target("pool"), 4);
  EXPECT_EQ(cloud_->HighestTarget("spare"), 0);
  EXPECT_EQ(autoscaler.Metric("unremovable_nodes_count{reason=\"provisioningRequest\"}"), 4);

  for (int i = 0; i < 3; ++i) Consume("job", i, "4");
  EXPECT_TRUE(PodsRun(3));
  Delete(PathTo("next"));
  EXPECT_TRUE(NodesBecome(3));
  EXPECT_EQ(cloud_->HighestTarget("pool"), 4);
}

TEST_F(Provisioning, AnAtomicRequestDoesNotGetTheNodeThatAPendingPodAwaits) {
  cloud_->AddGroup({.name = "pool", .max_size = 1});
  cloud_->holds_nodes = true;
  json pod = ConsumerOf("", "waiting", "4");
  pod["metadata"].erase("annotations");
  Create(kDefaultPods, pod.dump());
  StartAutoscaler(kEnabled);
  ASSERT_TRUE(Eventually([&] { return cloud_->Target("pool") == 1; }));
  Ask("job", {{"cpu4", 1}}, kAtomic);
  EXPECT_TRUE(Waits("job", "new nodes would leave out 1 pod"));
}

TEST_F(Provisioning, AGrantKeepsItsUpcomingNodesOnceItsQuotaCountsItsPods) {
  cloud_->AddGroup({.name = "pool", .max_size = 1});
  cloud_->holds_nodes = true;
  CreateTemplate(*this, "free", "4", R"({"spec": {"activeDeadlineSeconds": 600}})");
  Ask("first", {{"cpu4", 1}}, kAtomic);
  const RunningAutoscaler& autoscaler = StartAutoscaler(kEnabled);
  ASSERT_TRUE(IsGranted("first"));
  Consume("first", 1, "4");
  // It is full with that pod, and does not cover the next request's.
  const std::string quotas = "/api/v1/namespaces/default/resourcequotas";
  Create(quotas, R"({"metadata": {"name": "q"},
                     "spec": {"hard": {"pods": "1"}, "scopes": ["NotTerminating"]}})");
  Patch(quotas + "/q/status", R"({"status": {"hard": {"pods": "1"}, "used": {"pods": "1"}}})");
  ASSERT_TRUE(autoscaler.RunsRounds());
  Ask("next", {{"free", 1}}, kAtomic);
  EXPECT_TRUE(Waits("next", "new nodes would leave out 1 pod"));
}

TEST_F(Provisioning, WhenPartOfAnOrderIsRefusedTheRestIsGivenBack) {
  cloud_->AddGroup({.name = "good"});
  cloud_->AddGroup({.name = "short", .fault = CloudGroup::Fault::kRefusesOrders});
  cloud_->holds_nodes = true;
  for (const char* pool : {"good", "short"}) CreateTemplate(*this, pool, "4", InPool(pool));
  Ask("job", {{"good", 2}, {"short", 1}}, kAtomic);
  const RunningAutoscaler& autoscaler = StartAutoscaler(kEnabled);
  ASSERT_TRUE(Waits("job", "order failed|backed off"));
  ASSERT_TRUE(autoscaler.RunsRounds());
  EXPECT_EQ(autoscaler.Metric("scaled_up_nodes_total"), 2);
  EXPECT_EQ(cloud_->Target("good"), 0);
}

TEST_F(Provisioning, WhenPartOfAnOrderNeverComesTheRequestFails) {
  cloud_->AddGroup({.name = "good"});
  cloud_->AddGroup({.name = "short", .fault = CloudGroup::Fault::kInstancesFail});
  for (const char* pool : {"good", "short"}) CreateTemplate(*this, pool, "4", InPool(pool));
  Ask("job", {{"good", 2}, {"short", 1}}, kAtomic);
  StartAutoscaler(kEnabled);
  ASSERT_TRUE(Gets("job", "Failed", "^True FailedToBookCapacity: Its nodes have not come"));
  EXPECT_EQ(cloud_->HighestTarget("good"), 2);
  EXPECT_TRUE(Eventually([&] { return cloud_->Target("good") + cloud_->Target("short") == 0; }));
}

}  // namespace
}  // namespace plimsoll::test

#include <csignal>

#include "test/e2e/provisioning/fixture.h"

namespace plimsoll::test {
namespace {

TEST_F(Provisioning, AHundredRaceForRoomForTenAcrossACrash) {
  ASSERT_NO_FATAL_FAILURE(AddNodes(10));
  const auto answered = [&](const std::string& status) {
    std::vector<std::string> names;
    const json requests = Get(kRequests);
    for (const json& each : requests["items"]) {
      if (ConditionIn(each, "Provisioned").starts_with(status))
        names.push_back(each["metadata"]["name"]);
    }
    return names;
  };
  // It writes so slowly that it dies with some of its grants unwritten.
  RunningAutoscaler& first = StartChecker({"--kube-api-qps=2", "--kube-api-burst=3"});
  ASSERT_TRUE(Eventually(
      [&] { return MetricIn(first.Get("/metrics").body, "plimsoll_autoscaler_leader") == 1; }));
  const RunningAutoscaler& second = StartChecker();
  {
    std::vector<std::jthread> threads;
    threads.reserve(4);
    for (int thread = 0; thread < 4; ++thread) {
      threads.emplace_back([&, thread] {
        for (int i = thread; i < 100; i += 4) Ask(absl::StrCat("job", i), {{"cpu2", 2}});
      });
    }
    ASSERT_TRUE(Eventually([&] { return !answered("True").empty(); }));
    // One grant has half of its pods, which the next leader must not count twice.
    Consume(answered("True")[0], 2, "2");
    first.process().Signal(SIGKILL);
  }
  ASSERT_TRUE(
      Eventually([&] { return answered("True").size() + answered("False").size() == 100; }));
  const std::vector<std::string> granted = answered("True");
  ASSERT_EQ(granted.size(), 10);
  for (const std::string& name : granted) {
    Consume(name, 1, "2");
    Request("POST", kDefaultPods, ConsumerOf(name, name + "-2", "2").dump());
  }
  EXPECT_TRUE(PodsRun(20));
  for (const std::string& name : granted)
    EXPECT_TRUE(Gets(name, "BookingExpired", "CapacityBookingConsumed"));
  EXPECT_EQ(answered("True"), granted);
  EXPECT_TRUE(Eventually([&] {
    return MetricIn(second.Get("/metrics").body,
                    "plimsoll_autoscaler_provisioning_requests{state=\"waiting\"}") == 90;
  }));
}

TEST_F(Provisioning, AHoldShrinksAndEndsAndTheOldestGetsTheRoom) {
  ASSERT_NO_FATAL_FAILURE(AddNodes(3));
  StartChecker();
  Ask("first", {{"cpu4", 2}});
  ASSERT_TRUE(IsGranted("first"));
  EXPECT_EQ(Condition("first", "Accepted").substr(0, 13), "True Accepted");
  Consume("first", 1, "4");
  ASSERT_TRUE(PodsRun(1));
  Ask("z-older", {{"cpu4", 2}});
  ASSERT_TRUE(Waits("z-older", "1 of 2 pods would fit, limited by free cpu"));
  Ask("a-younger", {{"cpu4", 2}});
  ASSERT_TRUE(Waits("a-younger"));

  Age("first", absl::Minutes(11));
  EXPECT_TRUE(Gets("first", "BookingExpired", "^True CapacityReservationTimeExpired"));
  ASSERT_TRUE(IsGranted("z-older"));
  EXPECT_TRUE(Waits("a-younger"));
  Delete(PathTo("z-older"));
  ASSERT_TRUE(IsGranted("a-younger"));

  // Only the estimator sees a pod end.
  Ask("last", {{"cpu4", 1}});
  ASSERT_TRUE(Waits("last"));
  Delete(absl::StrCat(kDefaultPods, "/first-1"));
  EXPECT_TRUE(IsGranted("last"));
  Age("first", absl::Hours(24 * 8));
  EXPECT_TRUE(Eventually([&] { return Request("GET", PathTo("first")).status == 404; }));
}

TEST_F(Provisioning, AHoldDoesNotGrowBackWhenItsPodsEnd) {
  ASSERT_NO_FATAL_FAILURE(AddNodes(1));
  StartChecker();
  Ask("first", {{"cpu2", 2}});
  ASSERT_TRUE(IsGranted("first"));
  Consume("first", 1, "2");
  ASSERT_TRUE(PodsRun(1));
  Ask("next", {{"cpu1", 2}});
  ASSERT_TRUE(Waits("next"));
  Delete(absl::StrCat(kDefaultPods, "/first-1"));
  EXPECT_TRUE(IsGranted("next"));
  Consume("first", 2, "2");
  EXPECT_TRUE(Gets("first", "BookingExpired", "CapacityBookingConsumed"));
}

TEST_F(Provisioning, ABadRequestFailsAloneAndOthersAreNotOurs) {
  ASSERT_NO_FATAL_FAILURE(AddNodes(1));
  Ask("missing", {{"cpu1", 1}, {"absent", 1}});
  Ask("odd", {{"../Secrets", 1}});
  Ask("absurd", {{"cpu1", 5'000'000'000}});
  Ask("sum", {{"cpu1", 600'000}, {"cpu2", 600'000}});
  Ask("impatient", {{"cpu1", 5}}, kCheckCapacity,
      R"({"spec": {"parameters": {"noRetry": "true"}}})");
  Ask("atomic", {{"cpu1", 1}}, kAtomic);
  Ask("foreign", {{"cpu1", 1}}, "queued-provisioning.gke.io");
  Ask("addressed", {{"cpu1", 1}}, kCheckCapacity,
      R"({"spec": {"parameters": {"processorInstance": "x"}}})");
  Ask("good", {{"cpu1", 1}});
  RunningAutoscaler& checker = StartChecker();
  EXPECT_TRUE(IsGranted("good"));
  EXPECT_TRUE(
      Gets("missing", "Failed", "^True FailedToCreatePods: PodTemplate \"absent\" does not exist"));
  EXPECT_TRUE(Gets("odd", "Failed", "is no name of a PodTemplate"));
  EXPECT_TRUE(Gets("absurd", "Failed", "must be from 1 to 1000000"));
  EXPECT_TRUE(Gets("sum", "Failed", "asks for 1200000 pods"));
  EXPECT_TRUE(Gets("impatient", "Failed", "^True CapacityIsNotFound: 4 of 5 pods"));
  for (const char* name : {"atomic", "foreign", "addressed"})
    EXPECT_FALSE(Get(PathTo(name)).contains("status")) << name;

  checker.process().Signal(SIGTERM);
  EXPECT_EQ(checker.process().Wait(), 0);
  StartChecker({"--check-capacity-processor-instance=x"});
  EXPECT_TRUE(IsGranted("addressed"));
  EXPECT_EQ(Request("GET",
                    "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/cluster-autoscaler")
                .status,
            404);
}

TEST_F(Provisioning, AGangGetsARackAndQuotaIsPromisedOnce) {
  for (const auto& [rack, nodes] : {std::pair("r1", 1), std::pair("r2", 2)}) {
    cloud_->AddGroup({.name = rack,
                      .target = nodes,
                      .node_patch = json{{"metadata", {{"labels", {{"rack", rack}}}}}}.dump()});
  }
  ASSERT_TRUE(NodesBecome(3));
  CreateTemplate(
      *this, "gang", "4",
      R"({"metadata": {"annotations": {"kueue.x-k8s.io/podset-required-topology": "rack"}}})");
  StartChecker();
  Ask("too-big", {{"gang", 3}});
  EXPECT_TRUE(Waits("too-big", "2 of 3 pods would fit.*rack=r2 comes closest"));
  Ask("pair", {{"gang", 2}});
  ASSERT_TRUE(IsGranted("pair"));
  EXPECT_EQ(Get(PathTo("pair"))["status"]["provisioningClassDetails"], (json{{"rack", "r2"}}));

  const std::string quotas = "/api/v1/namespaces/default/resourcequotas";
  Create(quotas, "{metadata: {name: team}, spec: {hard: {pods: 4}}}");
  Patch(quotas + "/team/status", R"({"status": {"hard": {"pods": "4"}, "used": {"pods": "0"}}})");
  estimator_->CallAs(certificates().Client());
  ASSERT_TRUE(Eventually([&] { return estimator_->Replicas("1m", "default").value_or(0) == 4; }));
  Ask("over", {{"cpu1", 3}});
  EXPECT_TRUE(Waits("over", "2 of 3 pods would fit.*team"));
}

class ProvisioningWithoutKind : public Provisioning {
  void SetUp() override { Autoscaling::SetUp(); }  // NOLINT(bugprone-parent-virtual-call)
};

TEST_F(ProvisioningWithoutKind, SaysSoAndTriesAgainAndGrantsNothingWithoutAnEstimator) {
  ASSERT_NO_FATAL_FAILURE(AddNodes(1));
  CreateTemplate(*this, "cpu1", "1");
  const RunningAutoscaler& checker = StartChecker();
  ASSERT_TRUE(checker.Logs("install their CustomResourceDefinition"));
  InstallProvisioningRequests(*this);
  Ask("first", {{"cpu1", 1}});
  EXPECT_TRUE(IsGranted("first"));
  estimator_.reset();
  Ask("second", {{"cpu1", 1}});
  ASSERT_TRUE(checker.Logs("no ProvisioningRequest is granted"));
  EXPECT_EQ(Condition("second"), "");
}

}  // namespace
}  // namespace plimsoll::test

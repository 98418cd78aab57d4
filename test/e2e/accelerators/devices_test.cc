// Device claims in each question. test/e2e/devices/ holds the counts to the real scheduler's.

#include "absl/time/clock.h"
#include "test/e2e/accelerators/fixture.h"
#include "test/e2e/scaling/plans.h"

namespace plimsoll::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

using DeviceClaims = AcceleratorTest;

constexpr const char* kIndex = "device.attributes['gpu.example.com'].index";

TEST_F(DeviceClaims, TheReasonNamesTheRequestAndWhatRanOut) {
  AddGpuNodes({"a1"}, 8);
  AddUsingGpus("old", {"a1", "a1"});
  const json answer =
      Fit({Claiming("new", 1, "low"), Template("low", 1, absl::StrCat(kIndex, " < 2"))});
  EXPECT_EQ(answer["replicas"], 0);
  EXPECT_EQ(answer["exact"], true);
  EXPECT_THAT(answer.dump(),
              HasSubstr(R"(request \"gpu\": 2 of 8 gpu match the selector, and both are in use)"));
}

TEST_F(DeviceClaims, NodesWithoutDevicesAreNotWhatLimits) {
  AddGpuNodes({"a1"}, 8, /*cpus=*/2);
  AddNodes({"b1", "b2", "b3"}, 16);
  const json answer = Fit({Claiming("new", 1, "one")});
  EXPECT_EQ(answer["replicas"], 2);
  EXPECT_EQ(answer["limit"]["subject"], "cpu");
}

TEST_F(DeviceClaims, ASelectorOutsideTheModelMatchesNothingAndFailsACheck) {
  AddGpuNodes({"a1"}, 2);
  const std::vector<json> files = {Claiming("new", 1, "odd"),
                                   Template("odd", 1, "duration('1h') > duration('1m')")};
  const json answer = Fit(files);
  EXPECT_EQ(answer["replicas"], 0);
  EXPECT_THAT(answer["notModelled"].dump(), HasSubstr("duration"));
  EXPECT_EQ(Run({"fit", "-f-", "--require=1", "--strict"}, files).exit_code, 2);
  ExpectError({"fit", "-f-"}, {Claiming("new", 1, "bad"), Template("bad", 1, "device.driver ==")},
              "cel.expression");
}

TEST_F(DeviceClaims, AnErrorOnALaterDeviceEndsTheCountThere) {
  AddGpuNodes({"a1"}, 4);
  cluster_.back()["spec"]["devices"][2].erase("attributes");
  const json answer =
      Fit({Claiming("new", 1, "any"), Template("any", 1, absl::StrCat(kIndex, " >= 0"))});
  EXPECT_EQ(answer["replicas"], 2);
  EXPECT_EQ(answer["exact"], false);
  EXPECT_THAT(answer.dump(), HasSubstr("pool-a1/gpu-2"));
}

TEST_F(DeviceClaims, AHardAllocationEndsWithAFloorThatSaysSo) {
  // Any 15 devices will do for the first request, but the second needs the one that is tried first.
  AddGpuNodes({"a1"}, 64);
  json hard = Template("hard", 15);
  hard["spec"]["spec"]["devices"]["requests"].push_back(
      Request("first", 1, absl::StrCat(kIndex, " == 0")));
  const json answer = Fit({Claiming("new", 1, "hard"), hard});
  EXPECT_EQ(answer["replicas"], 0);
  EXPECT_THAT(answer["notModelled"].dump(), HasSubstr("the count is a floor"));
}

TEST_F(DeviceClaims, OnlyTheNewestWholeGenerationOfAPoolCounts) {
  AddGpuNodes({"a1"}, 4);
  cluster_.push_back(With(
      Slice("a1", 3), R"({"metadata": {"name": "newer"}, "spec": {"pool": {"generation": 2}}})"));
  EXPECT_EQ(Fit({Claiming("new", 1, "one")})["replicas"], 3);
  cluster_.back()["spec"]["pool"]["resourceSliceCount"] = 2;
  const json answer = Fit({Claiming("new", 1, "one")});
  EXPECT_EQ(answer["replicas"], 0);
  EXPECT_THAT(answer["notModelled"].dump(), HasSubstr("incomplete"));
}

TEST_F(DeviceClaims, ADumpThatLacksTheClaimsOfItsPodsIsNotExact) {
  AddGpuNodes({"a1"}, 2);
  AddRunning(Claiming("old", 1, "one"), {"a1"});
  EXPECT_THAT(Fit({Claiming("new", 1, "one")})["notModelled"].dump(),
              HasSubstr("no resourceclaims"));
}

TEST_F(DeviceClaims, ASharedClaimServes256Pods) {
  AddNodes({"a1", "a2", "a3"}, 1000);
  cluster_.push_back(Slice("", 1));
  cluster_.push_back(Allocated("disk", "", 0, {"x", "y"}));
  const json answer = Fit(
      {WithPods(ControllerManifest("new", 1, "1"),
                R"({"spec": {"resourceClaims": [{"name": "d", "resourceClaimName": "disk"}]}})")});
  EXPECT_EQ(answer["replicas"], 254);
  EXPECT_EQ(answer["exact"], true);
  EXPECT_EQ(answer["limit"]["rule"], "device");
}

TEST_F(DeviceClaims, WorkloadsOfASetCompeteForTheSameDevices) {
  AddGpuNodes({"a1", "a2"}, 3);
  EXPECT_EQ(
      Fit({Claiming("small", 1, "one"), Claiming("large", 1, "two")}, {"--together"})["replicas"],
      2);
  cluster_.push_back(Slice("", 6));
  // The emptiest node is not always the one that has two devices left.
  const json answer =
      Fit({Claiming("small", 1, "one"), Claiming("large", 1, "two")}, {"--together"});
  EXPECT_THAT(answer["replicas"], testing::AnyOf(3, 4));
  EXPECT_EQ(answer["exact"], false);
}

TEST_F(DeviceClaims, ATaintedPartitionKeepsItsCountersAsInTheScheduler) {
  AddNodes({"a1"}, 8);
  json slice = Slice("a1", 2);
  const json counters = {{"cores", {{"value", "4"}}}};
  slice["spec"]["sharedCounters"].push_back({{"name", "card"}, {"counters", counters}});
  for (json& device : slice["spec"]["devices"])
    device["consumesCounters"].push_back({{"counterSet", "card"}, {"counters", counters}});
  cluster_.push_back(slice);
  EXPECT_EQ(Fit({Claiming("new", 1, "one")})["replicas"], 1);
  cluster_.back()["spec"]["devices"][0]["taints"].push_back(
      {{"key", "hot"}, {"effect", "NoSchedule"}});
  const json answer = Fit({Claiming("new", 1, "one")});
  EXPECT_EQ(answer["replicas"], 0);
  EXPECT_EQ(answer["exact"], false);
}

TEST_F(DeviceClaims, ASliceOfTheOldApiIsLeftOutWithAWarning) {
  AddNodes({"a1"}, 8);
  cluster_.push_back(With(Slice("a1", 2), R"({"apiVersion": "resource.k8s.io/v1beta1"})"));
  const Finished run = Run({"fit", "-f-", "-ojson"}, {Claiming("new", 1, "one")});
  EXPECT_EQ(json::parse(run.output)["replicas"], 0);
  EXPECT_THAT(run.errors, HasSubstr("v1beta1 is not read"));
}

TEST_F(DeviceClaims, PreemptionFreesCpuButNoDevice) {
  cluster_.push_back(Priority("gold", 100));
  AddGpuNodes({"a1"}, 2, /*cpus=*/2);
  AddUsingGpus("old", {"a1"});
  AddRunning(ControllerManifest("filler", 1, "1"), {"a1"}, R"({"spec": {"priority": -1}})");
  const json gold =
      WithPods(Claiming("new", 1, "one"), R"({"spec": {"priorityClassName": "gold"}})");
  const json answer = Fit({gold}, {"--preempt"});
  EXPECT_EQ(answer["withoutPreemption"], 0);
  EXPECT_EQ(answer["replicas"], 1);
}

TEST_F(DeviceClaims, TheReplacementsOfALostNodeNeedDevices) {
  AddGpuNodes({"a1", "b1"}, 2);
  AddUsingGpus("web", {"a1", "a1", "b1"});
  const json answer = Ask({"survive", "--lose", "a1"});
  EXPECT_EQ(answer["strandedPods"], 1);
  EXPECT_EQ(answer["exact"], true);
  EXPECT_EQ(answer["workloads"][0]["reason"], "device");
  EXPECT_THAT(SuggestionsIn(answer["workloads"][0]), ElementsAre("nodes b1 1"));
}

TEST_F(DeviceClaims, ADeviceOnTheNetworkComesFreeOnlyOnceItsPodIsGone) {
  AddNodes({"a1", "b1"}, 4);
  cluster_.push_back(Slice("", 1));
  AddRunning(Claiming("web", 1, "one"), {"a1"});
  cluster_.push_back(Allocated("web-0-gpu", "", 0, {"web-0"}));
  EXPECT_EQ(Ask({"survive", "--lose", "a1"})["strandedPods"], 1);
  EXPECT_EQ(Ask({"survive", "--lose", "a1", "--as", "removed"})["strandedPods"], 0);
}

TEST_F(DeviceClaims, ASharedClaimMovesWithItsLastPod) {
  AddGpuNodes({"a1", "b1"}, 2);
  AddRunning(
      WithPods(ControllerManifest("web", 2, "1"),
               R"({"spec": {"resourceClaims": [{"name": "g", "resourceClaimName": "shared"}]}})"),
      {"a1", "a1"});
  cluster_.push_back(Allocated("shared", "a1", 0, {"web-0", "web-1"}));
  EXPECT_EQ(Ask({"survive", "--lose", "a1"})["strandedPods"], 2);
  EXPECT_EQ(Ask({"survive", "--lose", "a1", "--as", "removed"})["strandedPods"], 0);
  const json plan =
      Plan("scale-down", {GroupManifest("a", 16)}, {"--scale-down-gpu-utilization-threshold=1"});
  EXPECT_EQ(plan["removals"].size(), 1) << plan;
  EXPECT_EQ(Plan("consolidate", {GroupManifest("a", 16)})["steps"].size(), 1);
}

TEST_F(DeviceClaims, ASurgeNeedsASpareDeviceAndAReleaseMayBringItsTemplate) {
  AddGpuNodes({"a1"}, 2);
  AddUsingGpus("web", {"a1", "a1"});
  json web = Claiming("web", 2, "newer");
  EXPECT_EQ(Ask({"rollout", "-f-"}, {web, Template("newer", 1)})["completes"], false);
  web["spec"]["strategy"]["rollingUpdate"] = {{"maxSurge", 0}, {"maxUnavailable", 1}};
  EXPECT_EQ(Ask({"rollout", "-f-"}, {web, Template("newer", 1)})["completes"], true);
  EXPECT_EQ(Ask({"rollout", "-f-"}, {web, Template("newer", 2)})["completes"], false);
}

TEST_F(DeviceClaims, AnAutoscalersHeadroomIsInDevices) {
  AddGpuNodes({"a1"}, 3);
  AddUsingGpus("web", {"a1"});
  cluster_.push_back(Object("autoscaling/v2", "HorizontalPodAutoscaler", "web", R"({"spec": {
      "maxReplicas": 5, "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}}})"));
  EXPECT_THAT(Run({"hpa", "-ojson"}).output, HasSubstr("3 gpu exist, and 1 is in use"));
}

TEST_F(DeviceClaims, ANewNodeGetsTheSlicesOfItsMembersOrItsTemplate) {
  AddGpuNodes({"a1"}, 2);
  AddUsingGpus("web", {"a1", "a1", "", "", "", "", ""});
  json empty = GroupManifest("c", 16);
  EXPECT_EQ(IncreasesIn(Plan("scale-up", {GroupManifest("b", 8), GroupManifest("a", 16)})),
            (Increases{{"a", 3}}));
  EXPECT_EQ(Plan("scale-up", {empty})["unplacedPods"], 5);
  empty["resourceSlices"].push_back(Slice("any", 4));
  EXPECT_EQ(IncreasesIn(Plan("scale-up", {empty})), (Increases{{"c", 2}}));
}

TEST_F(DeviceClaims, APodThatStaysTerminatingKeepsItsClaimsQuota) {
  AddGpuNodes({"a1", "b1"}, 1);
  AddUsingGpus("web", {"a1"});
  cluster_.push_back(Quota("gpu.deviceclass.resource.k8s.io/devices", "1", "1"));
  EXPECT_EQ(Ask({"survive", "--lose=a1"})["workloads"][0]["reason"], "quota");
  EXPECT_EQ(Ask({"survive", "--lose=a1", "--as=removed"})["strandedPods"], 0);
}

TEST_F(DeviceClaims, TheCheapestPlanFillsADeviceOnceForAllKindsOfClaim) {
  std::vector<json> groups;
  for (const auto& [devices, price] : {std::pair(2, 2.0), {8, 5.0}}) {
    json& group = groups.emplace_back(GroupManifest(absl::StrCat("g", devices), 16));
    group["hourlyPrice"] = price;
    group["resourceSlices"].push_back(Slice("any", devices));
  }
  const std::vector<json> pods = {Claiming("small", 4, "one"), Claiming("large", 2, "two")};
  EXPECT_EQ(
      Plan("scale-up", groups, {"-f-", "--cheapest", "--time-limit=100s"}, pods)["hourlyCost"], 5);
  EXPECT_THAT(
      Plan("scale-up", groups, {"-f-", "--gpu-total=nvidia.com/gpu:0:4"}, pods)["notModelled"]
          .dump(),
      HasSubstr("total of GPUs"));
}

TEST_F(DeviceClaims, AYoungNodeWithoutItsSlicesIsOnItsWay) {
  AddGpuNodes({"a1"}, 1);
  AddUsingGpus("web", {"a1", ""});
  AddNodes({"a2"}, 16);
  EXPECT_EQ(IncreasesIn(Plan("scale-up", {GroupManifest("a", 16)})), (Increases{{"a", 1}}));
  cluster_.back()["metadata"]["creationTimestamp"] =
      absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", absl::Now(), absl::UTCTimeZone());
  const json plan = Plan("scale-up", {GroupManifest("a", 16)});
  EXPECT_THAT(IncreasesIn(plan), IsEmpty());
  EXPECT_EQ(plan["podsOnUpcomingNodes"], 1);
}

TEST_F(DeviceClaims, DevicesCountTowardUtilizationAndMovedPodsNeedThem) {
  AddGpuNodes({"a1", "a2", "a3"}, 4);
  AddUsingGpus("web", {"a1", "a1", "a1", "a2", "a3"});
  const json plan = Plan("scale-down", {GroupManifest("a", 16)});
  EXPECT_EQ(plan["removals"].size(), 1);
  EXPECT_EQ(plan["kept"][0]["node"], "a1");
  EXPECT_EQ(plan["kept"][0]["utilization"], 0.75);
  EXPECT_EQ(plan["kept"][1]["reason"], "noPlace");
}

TEST_F(DeviceClaims, APlainGpuRequestSharesTheDevicesWithClaims) {
  cluster_[0]["spec"]["extendedResourceName"] = "nvidia.com/gpu";
  AddGpuNodes({"a1"}, 4);
  AddUsingGpus("old", {"a1"});
  AddNodes({"b1"}, 16);
  cluster_.back()["status"]["allocatable"]["nvidia.com/gpu"] = "2";
  EXPECT_EQ(Ask({"fit", "--gpu=1"})["replicas"], 5);
  json plain = ControllerManifest("plain", 3, "1");
  plain["spec"]["template"]["spec"]["containers"][0]["resources"]["limits"]["nvidia.com/gpu"] = "1";
  EXPECT_EQ(Fit({plain, Claiming("new", 1, "two")}, {"--together"})["replicas"], 1);
  EXPECT_EQ(Fit({plain, Claiming("new", 3, "one")}, {"--together"})["replicas"], 0);
}

}  // namespace
}  // namespace plimsoll::test

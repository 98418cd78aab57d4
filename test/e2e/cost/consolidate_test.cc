#include "test/e2e/autoscaler/fixture.h"
#include "test/e2e/scaling/plans.h"

namespace plimsoll::test {
namespace {

// Four nodes of 4 CPUs at 1 an hour in two zones, each with two pods of 1.5 CPUs. None can go, but
// a node of 8 CPUs at 1.2 holds five of the pods.
class Consolidate : public testing::Test {
 protected:
  using json = nlohmann::json;

  Consolidate() {
    for (const std::string zone : {"a", "b"}) {
      groups_.push_back(With(GroupManifest("small-" + zone, 4, zone), R"({"hourlyPrice": 1})"));
      groups_.push_back(With(GroupManifest("big-" + zone, 8, zone), R"({"hourlyPrice": 1.2})"));
      for (const std::string& node : {zone + "1", zone + "2"}) {
        objects_.push_back(NodeManifest(node, "small-" + zone, 4, zone));
        for (const char* pod : {"-x", "-y"})
          objects_.push_back(PodManifest(node + pod, "web", "1500m", node));
      }
    }
  }

  json Plan(const Arguments& flags = {}) {
    return PlanFor("consolidate", objects_, groups_, flags);
  }
  static int EvictionsIn(const json& plan) {
    int evictions = 0;
    for (const json& step : plan.at("steps")) evictions += step.value("evictions", 0);
    return evictions;
  }

  std::vector<json> groups_;
  std::vector<json> objects_;
};

TEST_F(Consolidate, ReplacesNodesThatScaleDownMustKeep) {
  EXPECT_THAT(PlanFor("scale-down", objects_, groups_,
                      {"--scale-down-utilization-threshold=1"})["removals"],
              testing::IsEmpty());
  const json plan = Plan();
  EXPECT_EQ(plan["hourlyCostBefore"], 4);
  EXPECT_EQ(plan["hourlyCost"], 2.4);
  EXPECT_NEAR(plan["lowerBound"], 1.92, 1e-3);
  EXPECT_EQ(EvictionsIn(plan), 8);
}

TEST_F(Consolidate, BoundsTheChurn) {
  const json plan = Plan({"--max-evictions=5"});
  EXPECT_EQ(EvictionsIn(plan), 4);
  EXPECT_EQ(plan["hourlyCost"], 3.2);
  EXPECT_THAT(Plan({"--min-saving=1.7"})["steps"], testing::IsEmpty());
}

TEST_F(Consolidate, KeepsANodeThatARuleKeeps) {
  objects_[1]["metadata"].erase("ownerReferences");
  const json plan = Plan();
  EXPECT_EQ(plan["kept"][0]["node"], "a1");
  EXPECT_EQ(plan["kept"][0]["reason"], "notReplicated");
  EXPECT_THAT(plan["steps"].dump(), testing::Not(testing::HasSubstr("a1-x")));
  EXPECT_EQ(plan["hourlyCost"], 3.2);
}

TEST_F(Consolidate, KeepsRoomAndTheMeansToLoseAZone) {
  objects_.push_back(NodeManifest("a3", "big-a", 8, "a"));
  objects_.push_back(NodeManifest("b3", "big-b", 8, "b"));
  EXPECT_EQ(Plan()["hourlyCost"], 2.4);
  const TempDir dir;
  const std::string batch = dir.Write("batch.json", ControllerManifest("batch", 1, "8").dump());
  EXPECT_EQ(Plan({"--keep-room", "-f", batch})["hourlyCost"], 3.6);
  // Each zone must hold all eight pods, for which two big nodes are cheapest.
  EXPECT_EQ(Plan({"--survive", kZone})["hourlyCost"], 4.8);
  EXPECT_THAT(
      RunPlan("consolidate", groups_, {"--survive=rack", "--snapshot=-"}, DumpOf(objects_)).errors,
      testing::HasSubstr("no node has the label \"rack\""));
}

class Consolidating : public Autoscaling {};

TEST_F(Consolidating, RunsToItsEndWithNoPodLeftPending) {
  // A budget makes the drains go in turns.
  Create("/apis/policy/v1/namespaces/default/poddisruptionbudgets",
         "{metadata: {name: web}, spec: {maxUnavailable: 1, selector: {matchLabels: {app: web}}}}");
  cloud_->AddGroup({.name = "small", .target = 6});
  RunApp("web", 6, "2500m");
  ASSERT_TRUE(PodsRun(6));
  cloud_->AddGroup({.name = "big", .cpus = 8});
  cloud_->holds_nodes = true;
  const RunningAutoscaler& autoscaler = StartAutoscaler({"--consolidate", "--cheapest"});
  ASSERT_TRUE(Eventually([&] { return cloud_->Target("big") > 0; }));
  ASSERT_TRUE(autoscaler.RunsRounds(5));
  EXPECT_EQ(NodesOutOfService(), 0);
  EXPECT_EQ(cloud_->Target("small"), 6);

  cloud_->holds_nodes = false;
  ASSERT_TRUE(Eventually([&] { return cloud_->Target("small") == 0; }));
  ASSERT_TRUE(NodesBecome(2));
  ASSERT_TRUE(PodsRun(6));
  ASSERT_TRUE(autoscaler.RunsRounds(10));
  EXPECT_EQ(cloud_->HighestTarget("big"), 2);
  EXPECT_EQ(cloud_->HighestTarget("small"), 6);
  EXPECT_THAT(Get("/api/v1/events?fieldSelector=reason=FailedScheduling").dump(),
              testing::Not(testing::HasSubstr("Insufficient")));
}

}  // namespace
}  // namespace plimsoll::test

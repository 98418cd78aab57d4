#include "test/e2e/accelerators/fixture.h"
#include "test/e2e/scaling/plans.h"

namespace plimsoll::test {
namespace {

using testing::HasSubstr;

// A node's pool is its rack.
class WholeGroups : public AcceleratorTest {
 protected:
  // Of that many pods, each with one device. `annotations` lack Kueue's prefix.
  static json Job(int pods, const std::map<std::string, std::string>& annotations) {
    json job = With(Claiming("train", pods, "one", "Job"),
                    R"({"apiVersion": "batch/v1", "spec": {"replicas": null, "selector": null}})");
    job["spec"]["parallelism"] = pods;
    for (const auto& [key, value] : annotations)
      job["spec"]["template"]["metadata"]["annotations"]["kueue.x-k8s.io/podset-" + key] = value;
    return job;
  }
};

TEST_F(WholeGroups, EachSetLiesInOneDomainAndTheClosestIsNamed) {
  AddGpuNodes({"a1", "a2", "a3", "b1"}, 4);
  AddUsingGpus("old", {"b1"});
  EXPECT_EQ(Fit({Job(5, {})}, {"--together"})["replicas"], 3);
  const json answer = Fit({Job(5, {})}, {"--together", "--within=pool"});
  EXPECT_EQ(answer["replicas"], 2);
  EXPECT_EQ(answer["exact"], true);
  EXPECT_THAT(answer["limitedBy"].dump(),
              HasSubstr("pool=b comes closest, with room for 3, limited by the devices"));
  EXPECT_THAT(Fit({Job(5, {})}, {"--together", "--within=rack"})["limitedBy"].dump(),
              HasSubstr("a lack of nodes with the label rack"));
}

TEST_F(WholeGroups, KueuesSlicesNestInItsRequiredTopology) {
  AddGpuNodes({"a1", "a2", "a3", "a4", "b1", "b2", "b3"}, 3);
  EXPECT_EQ(Fit({Job(4, {{"required-topology", "pool"}})})["replicas"], 5);
  EXPECT_EQ(Fit({Job(4, {{"required-topology", "pool"},
                         {"slice-required-topology", kHostname},
                         {"slice-size", "2"}})})["replicas"],
            3);
  const std::string layers = absl::StrCat(R"([{"topology": "pool", "size": 6}, {"topology": ")",
                                          kHostname, R"(", "size": 3}])");
  EXPECT_EQ(Fit({Job(6, {{"slice-required-topology-constraints", layers}})})["replicas"], 3);
  EXPECT_THAT(
      Fit({Job(4, {{"slice-required-topology", "pool"}, {"slice-size", "3"}})})["notModelled"]
          .dump(),
      HasSubstr("slices"));
}

TEST_F(WholeGroups, APlanAddsRoomForAWholeGroupInOneDomainOrNone) {
  AddGpuNodes({"a1", "b1"}, 4);
  const std::vector<json> job = {Job(10, {{"required-topology", "pool"}})};
  json small = GroupManifest("a", 16);
  small["maxSize"] = 2;
  json plan = Plan("scale-up", {small}, {"-f-"}, job);
  EXPECT_EQ(IncreasesIn(plan), Increases());
  EXPECT_EQ(plan["unplacedPods"], 10);
  EXPECT_EQ(plan["unplaced"][0]["reason"], "gang");
  plan = Plan("scale-up", {small, GroupManifest("b", 16)}, {"-f-"}, job);
  EXPECT_EQ(IncreasesIn(plan), (Increases{{"b", 2}}));
  EXPECT_EQ(plan["unplacedPods"], 0);
}

TEST_F(WholeGroups, PreemptionForThemIsNamedAsNotModelled) {
  cluster_.push_back(Priority("gold", 100));
  AddGpuNodes({"a1"}, 4, /*cpus=*/4);
  AddRunning(ControllerManifest("filler", 1, "3"), {"a1"});
  const json answer = Fit({WithPods(Job(2, {{"required-topology", "pool"}}),
                                    R"({"spec": {"priorityClassName": "gold"}})")},
                          {"--preempt"});
  EXPECT_EQ(answer["replicas"], 0);
  EXPECT_THAT(answer["notModelled"].dump(), HasSubstr("preemption for gangs"));
}

}  // namespace
}  // namespace plimsoll::test

#include "estimator_core/estimate/capacity.h"

#include "estimator_core/resources/saturating.h"
#include "test/harness/builders.h"
#include "test/harness/matchers.h"

namespace plimsoll::test {
namespace {

PodSet Of(std::vector<Component> components) { return {.components = std::move(components)}; }

TEST(Capacity, IsTheSumOfWhatEachNodeHolds) {
  const auto cluster =
      SnapshotOf({NodeWith("a", "cpu=3 memory=10 pods=5"), NodeWith("b", "cpu=3 memory=1 pods=5"),
                  PodOn("b", "big", "cpu=9")});
  EXPECT_EQ(Replicas(*cluster, "cpu=2"), 1);
  EXPECT_EQ(Replicas(*cluster, "cpu=3001m"), 0);
  EXPECT_EQ(Replicas(*cluster, "memory=1"), 6) << "overcommitted CPU stops only who asks for CPU";
  EXPECT_EQ(Replicas(*cluster, "cpu=0 a.io/none=0"), 9);
  EXPECT_EQ(Replicas(*cluster, "a.io/none=1"), 0);
  EXPECT_EQ(Replicas(*SnapshotOf({}), ""), 0);
}

TEST(Capacity, ClampsToInt32) {
  EXPECT_EQ(Replicas(*SnapshotOf({NodeWith("a", "pods=8E"), NodeWith("b", "pods=8E")}), ""),
            kMaxCount);
}

TEST(AssumedPods, TakeRoomOnTheNodesThatTheyMayUse) {
  const auto cluster =
      SnapshotOf({NodeWith("a", "cpu=4", {{"pool", "a"}}), NodeWith("b", "cpu=8")});
  const NodeConstraints only_a{{{"pool", "a"}}};
  const PodSet wanted = Of({Pods(1, "cpu=1")});
  EXPECT_EQ(Sets(*cluster, wanted, {Of({Pods(2, "cpu=1")}), Of({Pods(1, "cpu=3")})}), 7);
  EXPECT_EQ(Sets(*cluster, wanted, {Of({Pods(9, "cpu=1", only_a)})}), 8) << "only four fit";
  EXPECT_EQ(Sets(*cluster, wanted, {Of({Pods(1, "cpu=9"), Pods(1, "cpu=1")})}), 11);
  EXPECT_EQ(Sets(*cluster, wanted), 12) << "the snapshot is untouched";
}

TEST(AssumedPods, GoToTheEmptiestNodes) {
  const auto cluster =
      SnapshotOf({NodeWith("a", "cpu=4"), NodeWith("b", "cpu=4"), NodeWith("c", "cpu=4")});
  const PodSet whole_node = Of({Pods(1, "cpu=4")});
  EXPECT_EQ(Sets(*cluster, whole_node, {Of({Pods(2, "cpu=1")})}), 1);
  EXPECT_EQ(Sets(*cluster, whole_node, {Of({Pods(3, "")})}), 3);
  EXPECT_EQ(Sets(*cluster, Of({Pods(1, "cpu=3")}), {Of({Pods(3, "cpu=1")})}), 3);
}

TEST(AssumedPods, LargeOnesAreNotCrowdedOutBySmallOnes) {
  const auto cluster = SnapshotOf({NodeWith("a", "cpu=3"), NodeWith("b", "cpu=1")});
  EXPECT_EQ(
      Sets(*cluster, Of({Pods(1, "cpu=1")}), {Of({Pods(1, "cpu=1")}), Of({Pods(1, "cpu=3")})}), 0);
}

TEST(AssumedPods, PinnedOnesAreNotCrowdedOutWhereverTheFreeNodesAre) {
  for (const int emptiest : {1000, 1070, 1130, 1250, 1318}) {
    std::vector<ClusterObject> nodes;
    for (int i = 1000; i < 1320; ++i) {
      const char* cpu = i == emptiest ? "cpu=3" : i == emptiest + 1 ? "cpu=2" : "cpu=1";
      nodes.emplace_back(NodeWith(std::to_string(i), cpu, {{"name", std::to_string(i)}}));
    }
    const PodSet assumed =
        Of({Pods(1, "cpu=2"), Pods(1, "cpu=2", {{{"name", std::to_string(emptiest)}}})});
    EXPECT_EQ(Sets(*SnapshotOf(nodes), Of({Pods(1, "cpu=2")}), {assumed}), 0) << emptiest;
  }
}

TEST(AssumedPods, ArePlacedInBulk) {
  const auto cluster =
      SnapshotOf({NodeWith("a", "cpu=1G pods=2G"), NodeWith("b", "cpu=1G pods=2G")});
  EXPECT_EQ(Sets(*cluster, Of({Pods(1, "cpu=1")}), {Of({Pods(1'999'999'993, "cpu=1")})}), 7);
}

TEST(Capacity, GivesNoCountOnceToldToStop) {
  const auto cluster = SnapshotOf({NodeWith("a", "cpu=8")});
  const PodSet pods = Of({Pods(1, "cpu=1"), Pods(1, "cpu=2")});
  for (int checks_allowed = 0;; ++checks_allowed) {
    int checks = 0;
    const auto sets = CountSets(*cluster, pods, {pods}, [&] { return ++checks > checks_allowed; });
    if (checks <= checks_allowed) {
      EXPECT_THAT(sets, Gives(1));
      break;
    }
    EXPECT_THAT(sets, Fails(absl::StatusCode::kDeadlineExceeded, "time"));
  }
}

}  // namespace
}  // namespace plimsoll::test

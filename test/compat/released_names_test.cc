// Programs as they were written against the first release. They use only released names, so they
// build against that release too.

#include <gmock/gmock.h>

#include "test/compat/released_headers.h"
#include "test/harness/builders.h"

namespace plimsoll::test {
namespace {

using namespace scaling;

constexpr auto kNever = [] { return false; };
const LabelSelector kWeb = {{"app", SelectorOperator::kIn, {"web"}}};

// Zone a has room for four of these and zone b for one, so the spread lets three in.
PodTemplate Web() {
  return {.resources = {.containers = {{"main", Resources("cpu=1")}}},
          .labels = {{"app", "web"}},
          .spread = {{kWeb, "zone"}}};
}

std::shared_ptr<const Snapshot> TwoZones(std::vector<ClusterObject> more = {}) {
  more.emplace_back(NodeWith("a", "cpu=4", {{"zone", "a"}}));
  more.emplace_back(NodeWith("b", "cpu=1", {{"zone", "b"}}));
  return SnapshotOf(more);
}

TEST(ReleasedNames, CountAndSimulateAPreparedWorkload) {
  const auto snapshot = TwoZones();
  const FitQuestion question{.workloads = {{"default", Web()}}};
  Scene scene = SceneFor(*snapshot, question);
  Room room = RoomFor(scene, question, kNever);
  EXPECT_THAT(QuotasFor(scene, question), testing::IsEmpty());
  Prepared prepared = Prepare(scene, scene.new_pods()[0], false, room);
  prepared.ruled.pods.replicas = 1;
  EXPECT_EQ(ReportOn(scene.new_pods()[0], prepared, room).usable_nodes, 2);
  EXPECT_EQ(CountByDomain(prepared.ruled, room, 100)->sets, 3);
  EXPECT_EQ(ScarcestResource(std::vector{prepared.ruled}, room), ShortageOf("cpu"));

  std::vector<int32_t> per_node;
  const Filling filling = Simulate({prepared.ruled}, room, 100, kNever, per_node);
  EXPECT_EQ(filling.stopped_by->rule, "topologySpread");
  EXPECT_EQ(SumBy(scene, "zone", per_node), (std::map<std::string, int32_t>{{"a", 2}, {"b", 1}}));

  prepared.ruled.pods.replicas = 5;
  const Leftover left = PlaceOneSet({prepared.ruled}, room, kNever);
  EXPECT_EQ(left.pods, 2);
  EXPECT_EQ(room.Count(*left.of_class), 2);
}

TEST(ReleasedNames, RunFiltersOneByOne) {
  const auto snapshot =
      TwoZones({CsiNode{"a", {{"disk", 3}}}, StorageClass{"fast", "disk", /*waits_for_pod=*/true}});
  PodTemplate pod = Web();
  pod.constraints.node_selector = {{"zone", "a"}};
  pod.host_ports = {{"", "TCP", 80}};
  pod.own_claims = {{.name = "data", .storage_class = "fast"}};
  Scene scene(*snapshot, snapshot->nodes->All(), {Admit(*snapshot, "default", pod)});
  Conditions conditions;
  AddLocalFilters(scene, scene.new_pods()[0], false, conditions);
  EXPECT_EQ(AddAttachLimits(scene, scene.new_pods()[0], conditions).at("disk")[0], 3);
  EXPECT_EQ(AttachRoom(scene, "disk")[1], kMaxCount);
  EXPECT_EQ(AddTopologyFilters(scene, scene.new_pods()[0], conditions), 2);
  NodeSet nodes = scene.present();
  for (const Conditions::Barrier& barrier : conditions.barriers) nodes.Remove(barrier.nodes);
  EXPECT_EQ(nodes.Count(), 1);
  conditions.rules[0].CountOn(0);
  EXPECT_FALSE(conditions.rules[0].Allows(0));
  AddUnsharedClaim(scene, "default", "missing", conditions);
  EXPECT_EQ(conditions.impossible->rule, "volume");

  NewNodes added(64, 64);
  LiveRule rule(conditions.rules[0], added, {.is_per_node = true, .counts_own = true});
  rule.Count(0, -1);
  EXPECT_TRUE(rule.Allows(0));
  EXPECT_EQ(rule.MostPerNode(), 1);
}

TEST(ReleasedNames, GrowABoard) {
  const auto snapshot = TwoZones();
  const ScaleUpQuestion question{
      .groups = {{.name = "b",
                  .max_size = 9,
                  .node_template = NodeWith("", "cpu=1", {{"zone", "b"}})}},
      .workloads = {{"default", Web(), 5}}};
  std::vector<std::string> not_modelled;
  const std::vector<Pool> pools = {
      *PoolFor(*snapshot, question.groups[0], {}, question.now, not_modelled)};
  EXPECT_TRUE(AreSimilar(pools[0], pools[0], {}));
  WantedPods wanted = FindWantedPods(*snapshot, question);
  Board board(*snapshot, std::move(wanted.classifier).Finish(*snapshot, false),
              {.present = snapshot->nodes->All(), .prototypes = {pools[0].prototype}}, kNever);
  const Batch& batch = board.batches()[board.BatchOf(0)];
  const std::vector<int64_t> least(board.columns());
  EXPECT_EQ(BulkPacking(board, board.new_nodes().PrototypeOf(0), 2, least).Place(batch, 5, 5), 2);

  const std::vector<Slot> nodes = {0, 1};
  std::vector<Placed> log;
  EXPECT_EQ(FirstFit(board, 0, nodes).Place(5, log), 3);
  EXPECT_EQ(ObstacleOn(board.RulesOf(batch), 0)->reason().rule, "topologySpread");
  EXPECT_EQ(board.WhyNoRoom(batch, 1).subject, "cpu");
  for (const Placed& placed : log) board.Unplace(batch, placed.slot, placed.count);

  Grower grower(board, pools, question.policy, Totals(*snapshot, {}), nodes,
                {{0, wanted.lots[0].count}}, kNever);
  grower.Run();
  EXPECT_EQ(grower.log().size(), 5);
  EXPECT_EQ(board.new_nodes().end() - grower.first_added(), 1);
}

TEST(ReleasedNames, EmptyANode) {
  const auto snapshot = TwoZones({PodOn("b", "only", "cpu=1")});
  Classifier classifier;
  const size_t lot = classifier.Add(snapshot->PodsOn(1)[0]);
  Board board(*snapshot, std::move(classifier).Finish(*snapshot, true),
              {.present = snapshot->nodes->All(), .moves_bound_pods = true}, kNever);
  EXPECT_EQ(board.lots()[lot].sample->name, "only");
  const Mover::Outcome outcome = Mover(board, {0}, {1}).Empty(1, {lot}, {});
  EXPECT_THAT(outcome.moves, testing::ElementsAre(testing::Pair(0, 0)));
}

TEST(ReleasedNames, LookAheadForNoAutoscaler) {
  const hpa::Outlooks outlooks = hpa::LookAhead(*TwoZones(), {}, "", {}, kNever).value();
  const std::vector<hpa::Outlook>& each = outlooks.each;
  EXPECT_THAT(each, testing::IsEmpty());
}

}  // namespace
}  // namespace plimsoll::test

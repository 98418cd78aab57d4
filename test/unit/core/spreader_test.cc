#include "estimator_core/packing/spreader.h"

#include <hwy/targets.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "estimator_core/packing/placer.h"
#include "test/harness/builders.h"
#include "test/harness/property.h"

namespace plimsoll::test {
namespace {

// Powers of two, so that every share is exact in a float too.
std::shared_ptr<const Snapshot> AnyCluster() {
  std::vector<ClusterObject> objects;
  for (int64_t i = OneOf({1, 5, 70, 150}); i > 0; --i) {
    objects.emplace_back(NodeWith(
        absl::StrCat(i), absl::StrCat("cpu=", OneOf({0, 4, 8, 16}), "m memory=", OneOf({8, 32}),
                                      " pods=", OneOf({1, 3, 110}), " a.io/gpu=", OneOf({0, 3}))));
  }
  return SnapshotOf(objects);
}

PodClass AnyClass(const Snapshot& snapshot) {
  PodClass pods{
      PodFootprint(Resources(absl::StrCat("cpu=", Between(0, 5), "m memory=", Between(1, 9),
                                          " a.io/gpu=", OneOf({0, 0, 1, 2})))),
      snapshot.nodes->None(), Between(1, 30)};
  const int64_t step = OneOf({1, 1, 2, 7});
  snapshot.nodes->present.ForEach([&](Slot slot) {
    if (slot % step == 0) pods.eligible.Insert(slot);
  });
  return pods;
}

// The plain reference. Among equally empty nodes, one without these pods wins, then the lower slot.
void PlaceOneByOne(const PodClass& pods, Room& room) {
  Placer placer(pods.footprint, room);
  NodeSet used(room.slots());
  for (int64_t left = pods.replicas; left > 0; --left) {
    std::optional<Slot> best;
    const auto rank = [&](Slot slot) {
      return std::pair(placer.EmptinessAfter(slot), !used.Contains(slot));
    };
    pods.eligible.ForEach([&](Slot slot) {
      if (placer.HasRoom(slot) && (!best || rank(slot) > rank(*best))) best = slot;
    });
    if (!best) return;
    placer.Place(*best, 1);
    used.Insert(*best);
  }
}

PROPERTY(Spreader, AgreesWithPlacingOneByOneOnEveryInstructionSet) {
  const auto snapshot = AnyCluster();
  const std::vector<PodClass> classes = {AnyClass(*snapshot), AnyClass(*snapshot),
                                         AnyClass(*snapshot)};
  Room wanted(*snapshot);
  for (const PodClass& pods : classes) PlaceOneByOne(pods, wanted);
  bool agrees = true;
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    Room room(*snapshot);
    Spreader spreader(room);
    for (const PodClass& pods : classes) spreader.Place(pods);
    for (const auto& [resource, columns] : snapshot->resources)
      agrees = agrees && room.Free(resource) == wanted.Free(resource);
  }
  hwy::SetSupportedTargetsForTest(0);
  RC_ASSERT(agrees);
}

TEST(Spreader, DecidesInIntegersWhatFloatsCannotTellApart) {
  const auto snapshot =
      SnapshotOf({NodeWith("a", "memory=68719476735"), NodeWith("b", "memory=68719476736 pods=1")});
  Room room(*snapshot);
  Spreader(room).Place({PodFootprint(Resources("memory=64Gi")), snapshot->nodes->All(), 5});
  EXPECT_EQ(room.Free(kMemory)[0], 68719476735);
  EXPECT_EQ(room.Free(kMemory)[1], 0);
}

TEST(Room, ARoughCountIsExactForFewNodesAndScalesUpForMany) {
  for (const int nodes : {100, 64 * 9}) {
    std::vector<ClusterObject> objects(nodes);
    for (int i = 0; i < nodes; ++i) objects[i] = NodeWith(absl::StrCat(i), "cpu=7");
    const auto snapshot = SnapshotOf(objects);
    EXPECT_DOUBLE_EQ(
        Room(*snapshot).RoughCount({PodFootprint(Resources("cpu=2")), snapshot->nodes->All()}),
        3 * nodes);
  }
}

}  // namespace
}  // namespace plimsoll::test

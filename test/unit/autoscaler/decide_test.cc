// The decisions as functions of state and time.

#include <gmock/gmock.h>

#include "client/autoscaler/decide/consolidate.h"
#include "client/autoscaler/decide/shrink.h"
#include "client/autoscaler/report/liveness.h"
#include "test/harness/property.h"

namespace plimsoll::autoscaler {
namespace {

using absl::Minutes;
using absl::Seconds;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const absl::Time kStart = absl::FromUnixSeconds(1'800'000'000);

struct NodeIs {
  bool ready = true;
  absl::Time created = kStart - absl::Hours(1);
  const char* taint = nullptr;
};

Instance Registered(const std::string& name, const NodeIs& is = {}) {
  NodeView node{.condition = {.ready = is.ready, .created = absl::ToUnixSeconds(is.created)}};
  node.object.mutable_metadata()->set_name(name);
  node.object.mutable_metadata()->set_uid(name);
  for (const char* resource : {"cpu", "memory"})
    (*node.object.mutable_status()->mutable_allocatable())[resource].set_string("4");
  if (is.taint != nullptr) node.object.mutable_spec()->add_taints()->set_key(is.taint);
  return {.id = name, .node = std::make_shared<NodeView>(node)};
}

Group GroupOf(const std::string& name, int target, std::vector<Instance> instances,
              int min_size = 0) {
  Group group{.instances = std::move(instances)};
  group.spec.set_name(name);
  group.spec.set_min_size(min_size);
  group.spec.set_max_size(100);
  group.spec.set_target_size(target);
  return group;
}

struct World {
  Assessment AssessAt(absl::Duration elapsed) {
    Nodes nodes;
    for (const Group& group : groups) {
      for (const Instance& each : group.instances) {
        if (each.node) nodes.push_back(each.node);
      }
    }
    return Assess(groups, nodes, being_removed, policy, kStart + elapsed, memory);
  }
  GroupState FirstAt(absl::Duration elapsed) { return AssessAt(elapsed).groups.at(0); }

  // A name that starts with "full" has a pod to move.
  std::vector<std::string> DueAt(absl::Duration elapsed, const std::vector<std::string>& unneeded,
                                 bool must_wait = false) {
    v1::PlanScaleDownResponse plan;
    for (const std::string& name : unneeded) {
      plan.add_removals()->set_name(name);
      if (name.starts_with("full")) plan.mutable_removals()->rbegin()->add_moves();
    }
    last = DecideShrinkage(AssessAt(elapsed), plan, must_wait, policy, kStart + elapsed, memory);
    std::vector<std::string> names(last.due.size());
    std::ranges::transform(last.due, names.begin(),
                           [](const auto& each) { return each.node().name(); });
    return names;
  }

  std::vector<Group> groups;
  std::set<std::string> being_removed;
  Policy policy;
  Memory memory;
  Shrinkage last;
};

TEST(Assess, AwaitsWhatAGroupLacksEvenWithNoMemoryOfTheOrder) {
  World world{{GroupOf("a", 4, {Registered("old"), {.id = "booting"}})}};
  EXPECT_TRUE(world.FirstAt(Minutes(0)).is_growing);
  const GroupState in_time = world.FirstAt(Minutes(15) - Seconds(1));
  EXPECT_THAT(in_time.group.spec.node_names(), ElementsAre("old"));
  EXPECT_EQ(in_time.group.spec.overdue_nodes(), 0);
  EXPECT_EQ(in_time.group.spec.held_back(), "");

  const GroupState late = world.FirstAt(Minutes(15));
  EXPECT_TRUE(late.has_just_failed);
  EXPECT_EQ(late.group.spec.overdue_nodes(), 3);
  EXPECT_THAT(late.group.spec.held_back(), HasSubstr("backed off"));
  EXPECT_EQ(late.to_cancel, 2);
  EXPECT_THAT(late.to_delete, ElementsAre(testing::Field(&Instance::id, "booting")));
}

TEST(Assess, GivesUpNothingBelowTheMinimumAndBacksOffOnceForIt) {
  World world{{GroupOf(
      "a", 2, {{.id = "x", .failure = "no quota"}, {.id = "y", .failure = "no quota"}}, 1)}};
  EXPECT_EQ(world.FirstAt(Minutes(0)).to_delete.size(), 1);
  EXPECT_THAT(world.FirstAt(Minutes(4)).group.spec.held_back(), HasSubstr("no quota"));
  const GroupState later = world.FirstAt(Minutes(5));
  EXPECT_EQ(later.group.spec.held_back(), "");
  EXPECT_EQ(later.group.spec.overdue_nodes(), 2);
}

TEST(Assess, ANewOrderOrANewNodeStartsTheWaitOver) {
  World world{{GroupOf("a", 3, {})}};
  world.FirstAt(Minutes(0));
  world.memory.groups["a"].NoteOrder(kStart + Minutes(10));
  EXPECT_EQ(world.FirstAt(Minutes(24)).to_cancel, 0);
  world.groups[0].instances.push_back(Registered("first"));
  EXPECT_EQ(world.FirstAt(Minutes(25)).to_cancel, 0);
  EXPECT_EQ(world.FirstAt(Minutes(40)).to_cancel, 2);
}

TEST(Assess, ANodeThatRegistersAndNeverTurnsReadyBacksItsGroupOff) {
  World world{{GroupOf("a", 1, {})}};
  world.FirstAt(Minutes(0));
  world.groups[0].instances.push_back(
      Registered("n", {.ready = false, .created = kStart + Minutes(2)}));
  EXPECT_EQ(world.FirstAt(Minutes(14)).counts.starting, 1);
  EXPECT_TRUE(world.FirstAt(Minutes(15)).backoff.has_value());
}

TEST(GroupBackoff, DoublesUpToItsLimitAndResetsAfterThreeHours) {
  GroupBackoff backoff;
  absl::Time now = kStart;
  const auto lasts = [&](int minutes) {
    backoff.Fail({}, Policy(), now);
    backoff.Fail({}, Policy(), now);
    now += Minutes(minutes);
    return backoff.Holds(now - Seconds(1)) && !backoff.Holds(now);
  };
  for (const int minutes : {5, 10, 20, 30, 30}) EXPECT_TRUE(lasts(minutes)) << minutes;
  now += Minutes(150);
  EXPECT_TRUE(lasts(5));
}

TEST(Assess, ANodeOnItsWayOutIsNoMemberSoItsReplacementCountsAsComing) {
  World world{{GroupOf("a", 1, {Registered("going", {.taint = scaling::kToBeDeletedTaint})})}};
  world.memory.groups["a"].deleted_at["going"] = kStart;
  const GroupState state = world.FirstAt(Minutes(1));
  EXPECT_THAT(state.group.spec.node_names(), IsEmpty());
  EXPECT_THAT(state.abandoned, IsEmpty());
  EXPECT_TRUE(state.is_growing);
}

TEST(Assess, TellsAnAbandonedDrainFromADeletionByTheTargetSize) {
  const std::vector<Instance> instances = {Registered("a"),
                                           Registered("b", {.taint = scaling::kToBeDeletedTaint})};
  EXPECT_EQ(World{{GroupOf("g", 2, instances)}}.FirstAt(Minutes(0)).abandoned.size(), 1);
  EXPECT_THAT((World{{GroupOf("g", 2, instances)}, {"b"}}.FirstAt(Minutes(0)).abandoned),
              IsEmpty());
  World deleted{{GroupOf("g", 1, instances)}};
  EXPECT_THAT(deleted.FirstAt(Minutes(0)).abandoned, IsEmpty());
  EXPECT_THAT(deleted.FirstAt(Minutes(14)).abandoned, IsEmpty());
  EXPECT_EQ(deleted.FirstAt(Minutes(15)).abandoned.size(), 1);
  EXPECT_EQ(deleted.FirstAt(Minutes(16)).abandoned.size(), 1);
}

TEST(Assess, SparesNoTaintedNodeUntilItIsClearWhichWasDeleted) {
  const NodeIs tainted = {.taint = scaling::kToBeDeletedTaint};
  World world{{GroupOf("g", 1, {Registered("draining", tainted), Registered("deleted", tainted)})}};
  EXPECT_THAT(world.FirstAt(Minutes(0)).abandoned, IsEmpty());
  world.groups[0].instances[1].is_being_deleted = true;
  EXPECT_THAT(world.FirstAt(Minutes(1)).abandoned,
              ElementsAre(testing::Field(&Instance::id, "draining")));
}

TEST(Assess, ASurplusCostsNoWorkingNodeAndHidesNoComingOne) {
  World world{{GroupOf(
      "g", 2, {Registered("a"), Registered("b"), {.id = "surge", .failure = "bad image"}})}};
  EXPECT_THAT(world.FirstAt(Minutes(0)).to_delete, IsEmpty());
  world.groups[0].instances[2].failure.clear();
  EXPECT_EQ(world.AssessAt(Minutes(0)).SpecsForGrowth()[0].target_size(), 3);
  EXPECT_EQ(world.AssessAt(Minutes(0)).Specs()[0].target_size(), 2);
}

TEST(Assess, KeepsATemplateThatCouldNotBeReadAgain) {
  World world{{GroupOf("a", 3, {})}};
  *world.groups[0].spec.mutable_node_template() = Registered("given").node->object;
  world.FirstAt(Minutes(0));
  world.groups[0].spec.clear_node_template();
  EXPECT_TRUE(world.FirstAt(Minutes(1)).group.spec.has_node_template());
}

TEST(Assess, FindsItsOwnOldTaintOnANodeWhoseGroupHasGone) {
  NodeView node = *Registered("n", {.taint = scaling::kToBeDeletedTaint}).node;
  node.object.mutable_spec()->mutable_taints(0)->set_value(
      absl::StrCat(absl::ToUnixSeconds(kStart)));
  const auto strays_at = [&](int minutes) {
    Memory memory;
    return Assess({}, {std::make_shared<NodeView>(node)}, {}, {}, kStart + Minutes(minutes), memory)
        .strays.size();
  };
  EXPECT_EQ(strays_at(15), 0) << "it is another autoscaler's";
  (*node.object.mutable_metadata()->mutable_annotations())[kRemovalAnnotation] = "cordoned";
  EXPECT_EQ(strays_at(14), 0);
  EXPECT_EQ(strays_at(15), 1);
}

TEST(Shrinkage, WaitsOnlyAWhileForAPodThatTheSchedulerDoesNotPlace) {
  Memory memory;
  v1::PlanScaleUpResponse plan;
  EXPECT_FALSE(PodsAwaitRoom(plan, kStart, memory));
  plan.set_pods_on_existing_nodes(1);
  EXPECT_TRUE(PodsAwaitRoom(plan, kStart + Minutes(5), memory));
  EXPECT_FALSE(PodsAwaitRoom(plan, kStart + Minutes(7), memory));
  plan.add_increases();
  EXPECT_TRUE(PodsAwaitRoom(plan, kStart + Minutes(8), memory));
}

TEST(Assess, HaltsOnlyAboveBothTheCountAndThePercentage) {
  const struct {
    int ready, unready, starting;
    bool halts;
  } cases[] = {{0, 3, 0, false}, {0, 4, 0, true},   {4, 4, 0, true},
               {5, 4, 0, false}, {11, 9, 0, false}, {0, 0, 9, false}};
  for (const auto& c : cases) {
    World world{{GroupOf("a", c.ready + c.unready + c.starting, {})}};
    std::vector<Instance>& all = world.groups[0].instances;
    for (int i = 0; i < c.ready + c.unready + c.starting; ++i) {
      all.push_back(Registered(
          absl::StrCat(i),
          {.ready = i < c.ready, .created = i < c.ready + c.unready ? absl::UnixEpoch() : kStart}));
    }
    const Assessment assessment = world.AssessAt(Minutes(1));
    EXPECT_EQ(!assessment.halt.empty(), c.halts) << c.ready << " and " << c.unready;
    EXPECT_EQ(!assessment.groups[0].group.spec.held_back().empty(), c.halts);
  }
}

TEST(Assess, AnEmptyGroupLooksLikeItsLastMemberUntilItsTemplateChanges) {
  World world{{GroupOf("a", 1, {Registered("real")})}};
  world.FirstAt(Minutes(0));
  world.groups[0] = GroupOf("a", 0, {});
  EXPECT_EQ(world.FirstAt(Minutes(1)).group.spec.node_template().metadata().name(), "real");
  *world.groups[0].spec.mutable_node_template() = Registered("given").node->object;
  EXPECT_EQ(world.FirstAt(Minutes(2)).group.spec.node_template().metadata().name(), "given");
}

TEST(Assess, ABadGroupSpoilsNoOther) {
  World world{
      {GroupOf("upside-down", 0, {}, 101), GroupOf("no-cpu", 0, {}), GroupOf("good", 0, {})}};
  world.groups[1].spec.mutable_node_template();
  const Assessment assessment = world.AssessAt(Minutes(0));
  EXPECT_THAT(assessment.warnings, ElementsAre(HasSubstr("upside-down is left alone"),
                                               HasSubstr("no-cpu has no template")));
  EXPECT_EQ(kube::ConvertNodeGroups(assessment.Specs()).value().size(), 2);
}

TEST(Shrinkage, ANodeMustBeUnneededForTheWholeTime) {
  World world{{GroupOf("a", 2, {Registered("up"), Registered("down", {.ready = false})})}};
  EXPECT_THAT(world.DueAt(Minutes(0), {"up", "down"}), IsEmpty());
  EXPECT_EQ(world.last.to_mark.size(), 2);
  EXPECT_THAT(world.DueAt(Minutes(5), {"down"}), IsEmpty());
  EXPECT_THAT(world.DueAt(Minutes(6), {"up", "down"}), IsEmpty());
  EXPECT_THAT(world.DueAt(Minutes(15), {"up", "down"}), IsEmpty());
  EXPECT_THAT(world.DueAt(Minutes(16), {"up", "down"}), ElementsAre("up"));
  EXPECT_THAT(world.DueAt(Minutes(20), {"up", "down"}, /*must_wait=*/true), IsEmpty());
  EXPECT_THAT(world.DueAt(Minutes(20), {"up", "down"}), ElementsAre("up", "down"));
}

TEST(Shrinkage, KeepsEachOfTheThreeDelaysForAllGroupsOrForOne) {
  for (const auto& [event, minutes] :
       {std::pair(&GroupMemory::grown_at, 10), std::pair(&GroupMemory::shrunk_at, 7),
        std::pair(&GroupMemory::shrink_failed_at, 3)}) {
    World world{{GroupOf("a", 1, {Registered("a1")}), GroupOf("b", 1, {Registered("b1")})}};
    world.policy.unneeded_time = Minutes(1);
    world.policy.delay_after_delete = Minutes(7);
    world.memory.groups["a"].*event = kStart;
    world.DueAt(Minutes(0), {"a1", "b1"});
    EXPECT_THAT(world.DueAt(Minutes(minutes) - Seconds(1), {"a1", "b1"}), IsEmpty());
    world.policy.delays_are_local = true;
    EXPECT_THAT(world.DueAt(Minutes(minutes) - Seconds(1), {"a1", "b1"}), ElementsAre("b1"));
    EXPECT_THAT(world.DueAt(Minutes(minutes), {"a1", "b1"}), ElementsAre("a1", "b1"));
  }
}

TEST(Shrinkage, LeavesOutWhatCannotGoAndClearsOldMarks) {
  Instance without_machine = Registered("fixed");
  without_machine.can_be_deleted = false;
  World world{
      {GroupOf("a", 3, {Registered("failed"), Registered("free"), without_machine}),
       GroupOf("rolling", 1, {Registered("r", {.taint = scaling::kDeletionCandidateTaint})})}};
  world.groups[1].may_shrink = false;
  world.memory.removal_failed_at["failed"] = kStart;
  EXPECT_THAT(RemovableNodes(world.AssessAt(Minutes(4)), world.policy, world.memory),
              ElementsAre("free"));
  EXPECT_THAT(RemovableNodes(world.AssessAt(Minutes(5)), world.policy, world.memory),
              ElementsAre("failed", "free"));
  world.DueAt(Minutes(5), {});
  EXPECT_THAT(world.last.to_unmark, ElementsAre(world.groups[1].instances[0].node));
}

PROPERTY(Shrinkage, RemovesOnlyWhatEveryPlanOfTheLastTenMinutesRemovedAndNoMoreThanAllowed) {
  World world{{GroupOf("g", 8, {})}};
  for (int i = 0; i < 8; ++i)
    world.groups[0].instances.push_back(Registered(absl::StrCat(i < 4 ? "full" : "empty", i)));
  world.policy.max_removals = static_cast<int>(test::Between(0, 5));
  world.policy.max_drains = static_cast<int>(test::Between(0, 3));
  std::map<std::string, int> streak;
  for (int round = 0; round < 12; ++round) {
    std::vector<std::string> unneeded;
    int ripe_empty = 0;
    int ripe_full = 0;
    for (const Instance& each : world.groups[0].instances) {
      streak[each.id] = test::Between(0, 4) > 0 ? streak[each.id] + 1 : 0;
      if (streak[each.id] > 0) unneeded.push_back(each.id);
      if (streak[each.id] >= 3) ++(each.id.starts_with("full") ? ripe_full : ripe_empty);
    }
    const std::vector<std::string> due = world.DueAt(Minutes(5 * round), unneeded);
    for (const std::string& name : due) RC_ASSERT(streak[name] >= 3);
    RC_ASSERT(std::ssize(due) ==
              std::min(world.policy.max_removals,
                       ripe_empty + std::min(ripe_full, world.policy.max_drains)));
  }
}

TEST(Consolidation, WaitsAtMostADayAndForgetsItsSetbacksOnceAStepPays) {
  ConsolidationMemory memory;
  v1::PlanConsolidationResponse plan;
  plan.mutable_cost()->set_hourly_before(10);
  plan.add_steps();
  for (int setback = 0; setback < 9; ++setback) {
    EXPECT_TRUE(TakesFirstStep(plan, {}, kStart, memory));
    EXPECT_FALSE(TakesFirstStep(plan, {}, kStart, memory));
  }
  EXPECT_EQ(memory.not_before, kStart + absl::Hours(24));
  EXPECT_TRUE(TakesFirstStep(plan, {}, kStart, memory));
  plan.mutable_cost()->set_hourly_before(9);
  plan.clear_steps();
  EXPECT_FALSE(TakesFirstStep(plan, {}, kStart, memory));
  EXPECT_EQ(memory.setbacks, 0);
}

TEST(Liveness, FailsAfterEachLimitButNeverOnStandby) {
  Liveness liveness({});
  const auto is_well_at = [&](int minutes) {
    return liveness.Check(kStart + Minutes(minutes)).ok();
  };
  EXPECT_TRUE(is_well_at(1000));
  liveness.NoteActivity(kStart, /*is_success=*/false);
  EXPECT_TRUE(is_well_at(20));
  EXPECT_FALSE(is_well_at(21));
  liveness.NoteActivity(kStart, /*is_success=*/true);
  EXPECT_TRUE(is_well_at(10));
  EXPECT_FALSE(is_well_at(11));
  liveness.NoteActivity(kStart + Minutes(14), /*is_success=*/false);
  EXPECT_TRUE(is_well_at(15));
  EXPECT_FALSE(is_well_at(16));
  liveness.StandBy();
  EXPECT_TRUE(is_well_at(16));
}

TEST(Assess, AnEmptyGroupForgetsWhatWasDoneToItsLastMember) {
  World world{{GroupOf("a", 1, {Registered("real")})}};
  world.FirstAt(Minutes(0));
  world.groups[0] = GroupOf("a", 1, {Registered("real", {.taint = "by-hand"})});
  world.FirstAt(Minutes(1));
  world.groups[0] = GroupOf("a", 0, {});
  const k8s::Node remembered = world.FirstAt(Minutes(2)).group.spec.node_template();
  EXPECT_EQ(remembered.metadata().name(), "real");
  EXPECT_THAT(remembered.spec().taints(), IsEmpty());
}

}  // namespace
}  // namespace plimsoll::autoscaler

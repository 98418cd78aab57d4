#include <gmock/gmock.h>

#include <algorithm>
#include <deque>

#include "client/descheduler/rule.h"
#include "test/harness/karmada.h"
#include "test/harness/property.h"

namespace plimsoll::test {
namespace {

using descheduler::Binding;
using descheduler::Cut;
using descheduler::Cuts;
using descheduler::Share;
using descheduler::StuckPods;
using nlohmann::json;

constexpr std::nullopt_t kNone = std::nullopt;

std::optional<Binding> Read(const json& object) {
  return descheduler::ReadBinding(object, {{"apps", "Deployment"}, {"argoproj.io", "Rollout"}});
}

TEST(Binding, CountsOnlyIfTheSchedulerWouldDivideItAnew) {
  const auto strategy = [](const char* type, const char* preference, const char* weights = "{}") {
    return json{{"replicaSchedulingType", type},
                {"replicaDivisionPreference", preference},
                {"weightPreference", json::parse(weights)}}
        .dump();
  };
  const char* dynamic = R"({"dynamicWeight": "AvailableReplicas"})";
  const std::pair<std::string, bool> cases[] = {
      {strategy("Divided", "Aggregated"), true},
      {strategy("Divided", "Weighted", dynamic), true},
      {strategy("Divided", "Weighted", R"({"staticWeightList": [{"weight": 1}]})"), false},
      {strategy("Divided", "", dynamic), false},
      {strategy("Duplicated", "Aggregated"), false},
      {"null", false}};
  for (const auto& [scheduling, counts] : cases)
    EXPECT_EQ(Read(BindingOf("web", {{"a", 1}}, scheduling)).has_value(), counts) << scheduling;
}

TEST(Binding, IsLeftOutIfDeletedUnplacedOrOfAnotherKind) {
  const std::pair<const char*, bool> patches[] = {
      {R"({"spec": {"resource": {"apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout"}}})",
       true},
      {R"({"spec": {"resource": {"kind": "StatefulSet"}}})", false},
      {R"({"spec": {"resource": {"apiVersion": "example.com/v1"}}})", false},
      {R"({"metadata": {"deletionTimestamp": "2026-01-01T00:00:00Z"}})", false},
      {R"({"metadata": {"annotations": null}})", false},
      {R"({"metadata": {"annotations": {"policy.karmada.io/applied-placement": "{"}}})", false},
      {R"({"spec": 7})", false}};
  for (const auto& [patch, counts] : patches) {
    json object = BindingOf("web", {{"a", 1}});
    object.merge_patch(json::parse(patch));
    EXPECT_EQ(Read(object).has_value(), counts) << patch;
  }
}

TEST(Binding, TakesAStatusOfAnyShape) {
  const Binding binding = *Read(BindingOf(
      "web",
      {{"a", 5, {{"readyReplicas", 2}, {"replicas", 4}, {"updatedReplicas", 1}, {"generation", 9}}},
       {"b", 1, {{"readyReplicas", "1"}, {"replicas", -1}, {"generation", 0.5}}},
       {"c", 1, {{"readyReplicas", int64_t{1} << 32}}},
       {"d", 1, "healthy"},
       {"e", 1}}));
  EXPECT_EQ(binding.replicas, 9);
  ASSERT_EQ(binding.shares.size(), 5);
  EXPECT_THAT(binding.shares[0], testing::FieldsAre("a", 5, 2, 4, 9, true));
  for (size_t i = 1; i < 5; ++i)
    EXPECT_THAT(binding.shares[i], testing::FieldsAre(testing::_, 1, kNone, kNone, kNone, false))
        << i;
}

TEST(DeschedulerRule, TakesStuckReplicasOnceAndNeverReadyOnes) {
  // A share is: assigned, ready, pods, generation, rolling. Stuck pods are: count, counted before,
  // total. These cuts took 2 of 6.
  const Cut cut{6, 4, {"a", 6, 1, 6, 1}, {2, 0, 2}};
  const Cut with_newer_pods{6, 4, {"a", 6, 1, 6, 1}, {2, 0, 4}};
  const Cut blind_cut{6, 4, {"a", 6, 1}, {2, 0, 2}};
  const struct {
    const char* name;
    Share share;
    StuckPods stuck;
    int want;
    std::optional<Cut> earlier;
    int unassigned = 0;
  } cases[] = {
      {"the stuck ones", {"a", 6, 1, 6}, {2}, 2},
      {"none stuck", {"a", 6, 1, 6}, {0}, 0},
      {"not below ready", {"a", 6, 5, 6}, {2}, 1},
      {"all ready", {"a", 6, 6, 6}, {2}, 0},
      {"more ready than assigned", {"a", 6, 7}, {2}, 0},
      {"no status", {"a", 6}, {6}, 6},
      {"more stuck than assigned", {"a", 6}, {7}, 0},
      {"a rollout's surge hides nothing", {"a", 3, 1, 4, 1, true}, {1}, 1},

      {"another leader's cut shows in the pods", {"a", 4, 1, 6}, {2}, 0},
      {"but not once they have gone", {"a", 4, 1, 4}, {2}, 2, kNone, 2},
      {"or in the unassigned replicas", {"a", 4, 1}, {2}, 0, kNone, 2},
      {"also in a rollout", {"a", 4, 1, 7, 1, true}, {2}, 0, kNone, 2},
      {"also with an old status", {"a", 4, 1, 3}, {2}, 0, kNone, 2},
      {"also after a cut of ours", {"a", 2, 0}, {2, 0, 2}, 0, blind_cut, 2},
      {"of which there are too few", {"a", 4, 1}, {3}, 1, kNone, 2},

      {"our cut is not applied yet", {"a", 4, 1, 6, 1}, {2, 2, 2}, 0, cut},
      {"and one more pod is stuck", {"a", 4, 1, 6, 1}, {3, 2, 3}, 1, cut},
      {"it is half applied", {"a", 4, 1, 5, 2}, {1, 1, 1}, 0, cut},
      {"it is applied, but the estimator is stale", {"a", 4, 1, 4, 2}, {2, 2, 2}, 0, cut},
      {"it cost ready pods instead", {"a", 4, kNone, 4, 2}, {2, 2, 2}, 0, cut},
      {"it took the newer pods", {"a", 4, kNone, 4, 2}, {2, 2, 2}, 2, with_newer_pods},
      {"it was never written, or undone", {"a", 6, 1, 6, 1}, {2, 2, 2}, 2, cut},
      {"the status is frozen",
       {"a", 4, 1, 3, 1},
       {2, 2, 2},
       0,
       Cut{6, 4, {"a", 6, 1, 3, 1}, {2, 0, 2}}},
      {"an ordered StatefulSet had no pod to drop",
       {"a", 4, 1, 2, 2},
       {1, 1, 1},
       1,
       Cut{5, 4, {"a", 5, 1, 2, 1}, {1, 0, 1}}},
      {"no pod count, the same pods", {"a", 4, 1}, {2, 2, 2}, 0, blind_cut},
      {"no pod count, other pods", {"a", 4, 1}, {2, 0, 2}, 2, blind_cut, 2},
  };
  for (const auto& c : cases) {
    const Binding binding{.replicas = c.share.assigned + c.unassigned, .shares = {c.share}};
    Cuts cuts;
    if (c.earlier) cuts["a"] = *c.earlier;
    EXPECT_EQ(ReplicasToTake(binding, c.share, c.stuck, cuts), c.want) << c.name;
  }
}

TEST(DeschedulerRule, DoesNotChargeItsOwnCutToAnotherCluster) {
  const Binding binding{.replicas = 10, .shares = {{"a", 3}, {"b", 5}}};
  EXPECT_EQ(ReplicasToTake(binding, binding.shares[1], {2}, {}), 0);
  EXPECT_EQ(ReplicasToTake(binding, binding.shares[1], {2}, {{"a", Cut{5, 3}}}), 2);
}

// A Deployment of which only `room` pods can run. Its cluster applies cuts and reports late.
struct Member {
  int room = static_cast<int>(Between(0, 6));
  int ready = static_cast<int>(Between(0, room));
  bool reports_pods = Maybe();
  // When each of the other pods passes the threshold, in the order that they are deleted in.
  std::deque<int64_t> stuck_from;

  int Pods() const { return room + static_cast<int>(stuck_from.size()); }
  int StuckAt(int64_t time) const {
    return static_cast<int>(
        std::ranges::count_if(stuck_from, [&](int64_t from) { return from <= time; }));
  }
};

PROPERTY(DeschedulerRule, NeverCutsAReplicaThatCanRunWhateverTheLag) {
  Member member;
  for (int64_t i = Between(1, 6); i > 0; --i) member.stuck_from.push_back(Between(0, 20));
  Binding binding{.replicas = member.Pods(), .shares = {{"a", member.Pods(), member.ready}}};
  Share& share = binding.shares[0];
  Cuts cuts;
  // What the estimator has seen. A new leader cannot tell that it is behind.
  Member seen = member;
  const bool changes_leader = Maybe();
  constexpr int kEndOfFaults = 30;
  for (int64_t now = 0; now < kEndOfFaults + 10; ++now) {
    const auto works = [&] { return now >= kEndOfFaults || Maybe(); };
    while (member.Pods() > share.assigned && works()) member.stuck_from.pop_front();
    if (member.reports_pods && (now == 0 || works())) share.pods = member.Pods();
    if (changes_leader || works()) seen = member;
    if (changes_leader && now < kEndOfFaults && Between(0, 9) == 0) cuts.clear();

    const int before =
        cuts.empty() ? 0 : seen.StuckAt(cuts["a"].stuck.counted_at.time_since_epoch().count());
    const StuckPods stuck{seen.StuckAt(now), before, seen.Pods() - seen.room,
                          decltype(stuck.counted_at)(std::chrono::nanoseconds(now))};
    if (const int taken = ReplicasToTake(binding, share, stuck, cuts); taken > 0) {
      RememberCut(binding, share, stuck, taken, cuts);
      if (works()) share.assigned -= taken;
    }
    RC_ASSERT(share.assigned >= member.room);
  }
  if (member.reports_pods) RC_ASSERT(share.assigned == member.room);
}

}  // namespace
}  // namespace plimsoll::test

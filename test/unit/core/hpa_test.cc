#include <gmock/gmock.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "estimator_core/hpa/report.h"
#include "test/harness/builders.h"
#include "test/harness/property.h"

namespace plimsoll::test {
namespace {

using hpa::Metric;
using hpa::ScaledPod;
using hpa::ScalingRules;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using Phase = ScaledPod::Phase;

const absl::Time kNow = absl::FromUnixSeconds(1'000'000);

// In millicores. A negative amount stands for none.
struct Container {
  int64_t usage;
  int64_t request = 1000;
};

ResourceList Cpu(int64_t millicores) {
  return Resources(millicores < 0 ? "" : absl::StrCat("cpu=", millicores, "m"));
}

ScaledPod PodWith(const std::vector<Container>& containers, Phase phase = Phase::kRunning) {
  ScaledPod pod{.labels = PackedLabels(Labels{{"app", "web"}}),
                .phase = phase,
                .is_bound = true,
                .started = kNow - absl::Hours(1),
                .readiness = {{true, kNow - absl::Hours(1)}},
                .usage = {{kNow, absl::Seconds(15)}}};
  for (const auto& [usage, request] : containers) {
    const std::string name = absl::StrCat("c", pod.resources.containers.size());
    pod.resources.containers.push_back({name, Cpu(request)});
    pod.usage->containers.push_back({name, Cpu(usage)});
  }
  return pod;
}

std::vector<ScaledPod> Using(const std::vector<int64_t>& millicores) {
  std::vector<ScaledPod> pods;
  pods.reserve(millicores.size());
  for (const int64_t usage : millicores) pods.push_back(PodWith({{usage}}));
  return pods;
}

// Scales on 50% of the CPU request, and has as many replicas as pods.
struct Web {
  explicit Web(std::vector<ScaledPod> its_pods) : pods(std::move(its_pods)) {
    for (size_t i = 0; i < pods.size(); ++i) pods[i].name = absl::StrCat("web-", i);
    const auto count = static_cast<int32_t>(pods.size());
    autoscaler.target = hpa::ScaleTarget{count,
                                         count,
                                         {{"app", SelectorOperator::kIn, {"web"}}},
                                         PodTemplate{.resources = pods[0].resources}};
  }
  hpa::Decision Decide() const {
    std::vector<const ScaledPod*> selected;
    selected.reserve(pods.size());
    for (const ScaledPod& pod : pods) selected.push_back(&pod);
    return hpa::Decide(autoscaler, selected, "", settings);
  }
  int Desired() const { return Decide().desired; }

  std::vector<ScaledPod> pods;
  hpa::Autoscaler autoscaler{
      .name_space = "default",
      .name = "web",
      .target_name = "Deployment/web",
      .target = absl::NotFoundError(""),
      .max_replicas = 100,
      .metrics = {{.description = "cpu", .resource = "cpu", .goal = Quantity::FromUnits(50)}}};
  hpa::Settings settings{.now = kNow};
};

TEST(Hpa, APodWithoutTheMetricsContainerRequestsNothingAndIsNamed) {
  Web web({PodWith({{0}, {1000}}), PodWith({{0}, {1000}}), PodWith({{0}}, Phase::kPending)});
  web.autoscaler.metrics[0].source = Metric::Source::kContainerResource;
  web.autoscaler.metrics[0].container = "c1";
  EXPECT_EQ(web.Desired(), 6);
  EXPECT_THAT(web.Decide().proposals[0].traps,
              ElementsAre(HasSubstr("\"web-2\" has no container")));
}

TEST(HpaDecision, DoubtsTheCpuSamplesOfPodsThatAreStartingUp) {
  // Counted, the busy pod makes it 4. As unready it counts for nothing.
  const struct {
    const char* name;
    int started_ago;
    std::optional<bool> is_ready;
    int changed_ago;
    int want;
  } cases[] = {
      {"new, and ready for a whole window", 299, true, 15, 4},
      {"new, and ready for less", 299, true, 14, 2},
      {"new, and not ready", 299, false, 200, 2},
      {"new, and of unknown readiness", 299, std::nullopt, 200, 4},
      {"no longer new, and just ready", 300, true, 0, 4},
      {"old, and never ready", 600, false, 571, 2},
      {"old, and was ready", 600, false, 570, 4},
  };
  for (const auto& c : cases) {
    Web web(Using({500, 1500}));
    web.pods[1].started = kNow - absl::Seconds(c.started_ago);
    web.pods[1].readiness = {c.is_ready, kNow - absl::Seconds(c.changed_ago)};
    EXPECT_EQ(web.Desired(), c.want) << c.name;
  }
}

TEST(HpaDecision, LimitsAStepByItsBehavior) {
  using Select = ScalingRules::Select;
  const std::vector<ScalingRules::Policy> both = {{true, 25}, {false, 5}};
  const struct {
    std::optional<ScalingRules> rules;
    int up;
    int down;
  } cases[] = {{std::nullopt, 20, 1},
               {ScalingRules(), 20, 1},
               {ScalingRules{both}, 15, 5},
               {ScalingRules{both, Select::kMin}, 13, 7},
               {ScalingRules{both, Select::kDisabled}, 10, 10},
               {ScalingRules{.tolerance = 10}, 10, 10}};
  for (const auto& c : cases) {
    for (const auto& [usage, want] : {std::pair(5000, c.up), std::pair(0, c.down)}) {
      Web web(Using(std::vector<int64_t>(10, usage)));
      if (c.rules) web.autoscaler.behavior = {*c.rules, *c.rules};
      EXPECT_EQ(web.Desired(), want);
    }
  }
}

TEST(HpaDecision, SaysWhenAWindowMayHoldItBack) {
  Web down(Using({100, 100}));
  EXPECT_EQ(down.Decide().stabilization, absl::Minutes(5));
  EXPECT_THAT(down.Decide().steps, ElementsAre(HasSubstr("highest proposal of the last 5m")));
  down.autoscaler.behavior = {.down = {.window = absl::ZeroDuration()}};
  EXPECT_THAT(down.Decide().steps, ElementsAre());

  Web up(Using({900, 900}));
  EXPECT_EQ(up.Decide().stabilization, absl::ZeroDuration());
  up.autoscaler.behavior = {.up = {.window = absl::Minutes(1)}};
  EXPECT_EQ(up.Decide().stabilization, absl::Minutes(1));
}

TEST(HpaDecision, ExplainsPodsSetAsideAndTheLimit) {
  Web web({PodWith({{4000}}), PodWith({{-1}}), PodWith({{0}}, Phase::kPending),
           PodWith({{9}}, Phase::kFailed)});
  web.autoscaler.target->replicas = 2;
  const hpa::Decision decision = web.Decide();
  EXPECT_THAT(
      decision.proposals[0].steps,
      ElementsAre("Set aside: 1 pod with no sample (web-1)", "Set aside: 1 pod pending (web-2)",
                  "Set aside: 1 pod failed (web-3)", HasSubstr("uses 4 in all, and requests 1"),
                  HasSubstr("usage 4 / sum of requests 1 = 400%"),
                  HasSubstr("count as using nothing"),
                  HasSubstr("usage 4 / sum of requests 3 = 133%"),
                  "The ratio 2.66 is outside the tolerance of 0.9 to 1.1",
                  "2.66 x 3 pods = 7.98, rounded up to 8"));
  EXPECT_EQ(decision.recommended, 8);
  EXPECT_THAT(decision.steps, ElementsAre(HasSubstr("stops at 4: with no behavior")));
}

TEST(HpaDecision, NamesTheTraps) {
  const auto traps = [](const std::vector<Container>& containers) {
    return absl::StrJoin(Web({PodWith(containers)}).Decide().proposals[0].traps, "\n");
  };
  EXPECT_EQ(traps({{500}, {55, 100}}), "");
  EXPECT_THAT(traps({{500}, {20, -1}}),
              HasSubstr(R"(container "c1" of pod "web-0" has no cpu request)"));
  EXPECT_THAT(traps({{900}, {0}}), HasSubstr("it is 45%, and 90% without it"));
  EXPECT_THAT(traps({{400}, {400, 50}}),
              AllOf(HasSubstr("uses 800%"), HasSubstr("it is 76%, and 40% without it")));
  EXPECT_THAT(traps({{400}, {20, 10}}), AllOf(HasSubstr("uses 200%"), HasSubstr("41% hides")));
}

PROPERTY(HpaDecision, StaysInBoundsIgnoresPodOrderAndGrowsWithLoad) {
  std::vector<int64_t> usages(Between(1, 12));
  for (int64_t& usage : usages) usage = OneOf({Between(0, 2000), Between(0, int64_t{1} << 60)});
  Web web(Using(usages));
  web.autoscaler.min_replicas = static_cast<int32_t>(Between(1, 5));
  web.autoscaler.max_replicas = static_cast<int32_t>(OneOf<int64_t>({Between(5, 30), INT32_MAX}));
  if (Maybe())
    web.autoscaler.behavior = {.up = {{{Maybe(), static_cast<int32_t>(Between(1, INT32_MAX))}}}};
  const int desired = web.Desired();
  RC_ASSERT(web.autoscaler.min_replicas <= desired);
  RC_ASSERT(desired <= web.autoscaler.max_replicas);
  std::ranges::reverse(web.pods);
  RC_ASSERT(web.Desired() == desired);
  web.settings.load = OneOf({1.5, 2.0, 1e6});
  RC_ASSERT(web.Desired() >= desired);
}

internal::HpaReports Reports(const std::vector<ClusterObject>& cluster, const hpa::Inputs& inputs) {
  return internal::ReportOnHpas(*SnapshotOf(cluster), inputs, "", {.now = kNow},
                                [] { return false; })
      .value();
}

TEST(HpaReport, CountsOnlyPlacedPodsTowardTheMaximum) {
  Web web({PodWith({{500}}), PodWith({{0}}, Phase::kPending), PodWith({{0}}, Phase::kFailed),
           PodWith({{0}})});
  web.pods[1].is_bound = false;
  web.pods[3].is_terminating = true;
  const hpa::Inputs inputs{{web.autoscaler}, {{"default", web.pods}}};
  const internal::HpaReports reports = Reports(
      {NodeWith("a", "cpu=4"), PodOn("a", "web-0", "cpu=1"), PodOn("a", "web-3", "cpu=1")}, inputs);
  EXPECT_EQ(reports.each[0].headroom->placed, 1);
  EXPECT_EQ(reports.each[0].headroom->reachable, 3);
  EXPECT_THAT(reports.each[0].warnings, ElementsAre("It wants 4 replicas, but only 3 can run."));
  EXPECT_EQ(reports.together.pods, 99);
  EXPECT_EQ(reports.together.unplaced, 97);
}

TEST(HpaReport, ExpectsAnInjectedContainerInNewPodsToo) {
  Web web({PodWith({{500}, {500}})});
  web.autoscaler.target->pod->resources.containers.pop_back();
  const hpa::Inputs inputs{{web.autoscaler}, {{"default", web.pods}}};
  const internal::HpaReports reports =
      Reports({NodeWith("a", "cpu=8"), PodOn("a", "web-0", "cpu=2")}, inputs);
  EXPECT_EQ(reports.each[0].headroom->more.sets, 3);
  EXPECT_THAT(reports.each[0].warnings, ElementsAre(HasSubstr(R"("c1" that its template lacks)")));
}

TEST(HpaReport, TwoAutoscalersOfOneTargetStopEachOtherAndNeedItsRoomOnce) {
  const Web web(Using({1000}));
  hpa::Inputs inputs{{web.autoscaler, web.autoscaler}, {{"default", web.pods}}};
  inputs.autoscalers[1].name = "twin";
  inputs.autoscalers[1].max_replicas = 3;
  const internal::HpaReports reports = Reports({NodeWith("a", "cpu=99")}, inputs);
  for (const internal::HpaReport& each : reports.each) {
    EXPECT_EQ(each.decision.reason, "AmbiguousSelector");
    EXPECT_EQ(each.decision.desired, 1);
  }
  EXPECT_THAT(reports.each[0].warnings, ElementsAre(HasSubstr("twin")));
  EXPECT_EQ(reports.together.pods, 99);
  EXPECT_FALSE(reports.together.limited_by);
}

TEST(Hpa, WakesOnlyWhatTheControllerItselfScaledToZero) {
  const hpa::Metric queue{.source = hpa::Metric::Source::kExternal,
                          .description = "queue",
                          .target = hpa::Metric::Target::kAverageValue,
                          .goal = Quantity::FromUnits(10),
                          .values = std::vector<hpa::Metric::Value>{{"", Quantity::FromUnits(10)}}};
  const struct {
    bool scaled_to_zero;
    int min_replicas;
    bool has_queue;
    const char* reason;
    int desired;
  } cases[] = {{false, 0, true, "ScalingDisabled", 0},
               {false, 2, true, "ScalingDisabled", 0},
               {true, 0, true, "ValidMetricFound", 1},
               {true, 2, true, "ValidMetricFound", 2},
               {true, 0, false, "ScalingDisabled", 0}};
  for (const auto& c : cases) {
    Web web(Using({0}));
    web.pods.clear();
    web.autoscaler.target->replicas = web.autoscaler.target->status_replicas = 0;
    web.autoscaler.scaled_to_zero = c.scaled_to_zero;
    web.autoscaler.min_replicas = c.min_replicas;
    if (c.has_queue) web.autoscaler.metrics = {queue};
    EXPECT_EQ(web.Decide().reason, c.reason) << c.scaled_to_zero << c.min_replicas;
    EXPECT_EQ(web.Desired(), c.desired) << c.scaled_to_zero << c.min_replicas;
  }
}

}  // namespace
}  // namespace plimsoll::test

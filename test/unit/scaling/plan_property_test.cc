// Every plan is carried out on the reference, step by step.

#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"
#include "estimator_core/scaling/down/scale_down.h"
#include "estimator_core/scaling/up/scale_up.h"
#include "test/harness/builders.h"
#include "test/harness/property.h"
#include "test/unit/scaling/reference.h"

namespace plimsoll::test {
namespace {

using scaling::NodeGroup;
using scaling::ScaleUpPlan;

constexpr auto kNever = [] { return false; };
constexpr int kRounds = 5;

LabelSelector Labelled(const std::string& key, const std::string& value) {
  return {{key, SelectorOperator::kIn, {value}}};
}

const Pod& Named(const std::vector<Pod>& pods, const std::string& name) {
  return pods.at(std::ranges::find(pods, name, &Pod::name) - pods.begin());
}

ScaleUpPlan PlanUp(const Snapshot& snapshot, const scaling::ScaleUpQuestion& question) {
  return scaling::PlanScaleUp(snapshot, question, kNever).value();
}

struct Growth {
  Growth() {
    for (int64_t i = Between(1, 4); i > 0; --i) {
      NodeGroup& group = question.groups.emplace_back(
          NodeGroup{.name = absl::StrCat("g", i), .max_size = OneOf({1, 3, 50, 50})});
      group.node_selector = Labelled("group", group.name);
      group.node_template = AnyNode("template", group.name);
      group.hourly_price = Between(1, 3);
      if (Between(0, 5) == 0) group.target_size = Between(0, 3);
    }
    for (int64_t i = Between(0, 4); i > 0; --i)
      cluster.nodes.push_back(AnyNode(absl::StrCat("n", i), OneOf({"g1", "g2", "none"})));
    for (int app = 0; app < 4; ++app) AddWorkload(app);
    question.policy = {.expanders = {static_cast<scaling::Expander>(Between(0, 5))},
                       .seed = Between(0, 9),
                       .balances = Maybe()};
    if (Between(0, 3) == 0) question.limits = {{.max = Between(1, 8)}};
    if (Maybe()) AddDaemonSet();
  }

  void AddWorkload(int app) {
    std::vector<Pod> pods = AnyWorkload(app, OneOf({0, 1, 2, 5, 12}), cluster);
    const std::vector<Pod> later(pods.begin() + Between(0, std::ssize(pods) / 2), pods.end());
    pods.resize(pods.size() - later.size());
    BindAtRandom(pods, cluster);
    for (Pod pod : later) {
      pod.unschedulable_since = absl::UnixEpoch();
      pending.push_back(pod);
      others.emplace_back(pod);
    }
  }

  // Rules may be about its pods too.
  void AddDaemonSet() {
    const Labels labels = {{"app", OneOf({"0", "daemon"})}};
    daemon = PodOn("", "daemon", "cpu=500m");
    daemon->profile.labels = PackedLabels(labels);
    if (Between(0, 3) == 0) daemon->profile.host_ports = {{"", "TCP", 80}};
    others.emplace_back(
        DaemonSet{.name_space = "default",
                  .name = "daemon",
                  .pod = PodTemplate{.resources = {.containers = {{"main", daemon->requests}}},
                                     .labels = labels,
                                     .host_ports = daemon->profile.host_ports}});
  }

  void AddNodesOf(const ScaleUpPlan& plan) {
    for (size_t i = 0; i < plan.new_nodes.size(); ++i) {
      Node& node = cluster.nodes.emplace_back(*plan.new_nodes[i].group->node_template);
      node.name = node.labels[kHost] = absl::StrCat("new", i);
      if (daemon && node.taints.empty()) cluster.Bind(*daemon, node.name);
    }
  }

  Reference cluster;
  std::vector<Pod> pending;
  std::optional<Pod> daemon;
  std::vector<ClusterObject> others;
  scaling::ScaleUpQuestion question;
};

void CheckSizes(const Growth& world, const ScaleUpPlan& plan) {
  for (const ScaleUpPlan::Increase& increase : plan.increases) {
    const auto is_member = [&](const Node& node) {
      return node.labels.at("group") == increase.group->name;
    };
    const auto is_added = [&](const auto& node) {
      return node.group == increase.group && !node.is_upcoming;
    };
    RC_ASSERT(std::ranges::count_if(plan.new_nodes, is_added) == increase.nodes);
    RC_ASSERT(std::ranges::count_if(world.cluster.nodes, is_member) <= increase.group->max_size);
    for (const scaling::TotalLimit& limit : world.question.limits)
      RC_ASSERT(std::ssize(world.cluster.nodes) <= limit.max);
  }
}

void CheckSteps(Growth& world, const ScaleUpPlan& plan) {
  std::vector<int64_t> placed(plan.pods.size());
  std::set<size_t> used;
  for (const ScaleUpPlan::Step& step : plan.steps) {
    const std::string node =
        step.node != nullptr ? step.node->name : absl::StrCat("new", step.new_node);
    if (step.node == nullptr) used.insert(step.new_node);
    for (int64_t i = 0; i < step.count; ++i) {
      const Pod& pod =
          Named(world.pending, plan.pods[step.pods].each.at(placed[step.pods]++)->name);
      RC_ASSERT(world.cluster.Objection(pod, node) == std::string());
      world.cluster.Bind(pod, node);
    }
  }
  for (size_t i = 0; i < plan.new_nodes.size(); ++i)
    RC_ASSERT(plan.new_nodes[i].is_upcoming || used.contains(i));
  int64_t accounted = 0;
  for (size_t i = 0; i < placed.size(); ++i) accounted += placed[i] + plan.pods[i].unplaced;
  RC_ASSERT(accounted == std::ssize(world.pending));
}

// A node that got no pod is dropped at the end, and until then it may hold a spread back.
void CheckLeftovers(const Growth& world, const ScaleUpPlan& plan) {
  for (const ScaleUpPlan::Pods& pods : plan.pods) {
    const Pod& pod = Named(world.pending, pods.sample->name);
    if (pods.unplaced == 0 || !pod.spec.spread.empty()) continue;
    for (const Node& node : world.cluster.nodes)
      RC_ASSERT(!world.cluster.Objection(pod, node.name).empty());
    for (const Reason& reason : plan.obstacles[pods.obstacles].on_groups)
      RC_ASSERT(reason.rule != "planLimit");
  }
}

PROPERTY(ScaleUp, TheSchedulerCouldTakeEveryStepAndNoLimitIsPassed) {
  for (int round = 0; round < kRounds; ++round) {
    Growth world;
    const auto snapshot = world.cluster.SnapshotWith(world.others);
    const ScaleUpPlan plan = PlanUp(*snapshot, world.question);
    world.AddNodesOf(plan);
    CheckSizes(world, plan);
    CheckSteps(world, plan);
    CheckLeftovers(world, plan);
  }
}

// The pods that it leaves out, and its cost.
std::pair<int64_t, double> RankOf(const ScaleUpPlan& plan) {
  int64_t unplaced = 0;
  for (const ScaleUpPlan::Pods& pods : plan.pods) unplaced += pods.unplaced;
  return {unplaced, plan.HourlyCost().value()};
}

std::vector<int64_t> UnplacedOf(const ScaleUpPlan& plan) {
  std::vector<int64_t> unplaced(plan.pods.size());
  std::ranges::transform(plan.pods, unplaced.begin(), &ScaleUpPlan::Pods::unplaced);
  return unplaced;
}

PROPERTY(Cheapest, KeepsEveryRuleAndLimitAndNoExpanderBeatsItsBound) {
  for (int round = 0; round < kRounds; ++round) {
    Growth world;
    const auto snapshot = world.cluster.SnapshotWith(world.others);
    const ScaleUpPlan by_any = PlanUp(*snapshot, world.question);
    world.question.policy = {.expanders = {scaling::Expander::kPrice}};
    const ScaleUpPlan by_price = PlanUp(*snapshot, world.question);
    world.question.cheapest_within = [] { return 0.0; };
    const ScaleUpPlan plan = PlanUp(*snapshot, world.question);
    RC_ASSERT(RankOf(plan) <= RankOf(by_price));
    RC_ASSERT(RankOf(plan) == RankOf(PlanUp(*snapshot, world.question)));
    for (const ScaleUpPlan* each : {&plan, &by_price, &by_any}) {
      if (UnplacedOf(*each) == UnplacedOf(plan))
        RC_ASSERT(plan.lower_bound.value() <= RankOf(*each).second + 1e-9);
    }
    world.question.cheapest_within = [] { return 1.0; };
    RC_ASSERT(RankOf(PlanUp(*snapshot, world.question)) <= RankOf(by_price));
    world.AddNodesOf(plan);
    CheckSizes(world, plan);
    CheckSteps(world, plan);
  }
}

PROPERTY(ScaleUp, UsesNoMoreNodesThanFirstFitDecreasing) {
  constexpr int64_t kCpus = 64;
  constexpr int64_t kBytes = 256;
  using Size = std::pair<int64_t, int64_t>;
  std::vector<Size> pods;
  std::vector<ClusterObject> objects;
  for (int64_t kinds = Between(1, 12); kinds > 0; --kinds) {
    const Size size = {Between(1, 40), Between(1, 160)};
    for (int64_t i = Between(1, 20); i > 0; --i) {
      Pod pod = PodOn("", absl::StrCat(pods.size()),
                      absl::StrCat("cpu=", size.first, " memory=", size.second));
      pod.unschedulable_since = absl::UnixEpoch();
      objects.emplace_back(pod);
      pods.push_back(size);
    }
  }
  std::ranges::sort(pods, std::greater(), [](const Size& pod) {
    return std::pair(pod.first * kBytes + pod.second * kCpus, pod);
  });
  std::vector<Size> free;
  for (const Size& pod : pods) {
    const auto node = std::ranges::find_if(free, [&](const Size& room) {
      return room.first >= pod.first && room.second >= pod.second;
    });
    Size& room = node != free.end() ? *node : free.emplace_back(kCpus, kBytes);
    room = {room.first - pod.first, room.second - pod.second};
  }

  const scaling::ScaleUpQuestion question{
      .groups = {{.name = "g",
                  .max_size = 1000,
                  .node_template = NodeWith("", absl::StrCat("cpu=", kCpus, " memory=", kBytes))}}};
  const auto snapshot = SnapshotOf(objects);
  const ScaleUpPlan plan = PlanUp(*snapshot, question);
  RC_ASSERT(plan.increases.at(0).pods == std::ssize(pods));
  RC_ASSERT(plan.increases[0].nodes <= std::ssize(free));
  // What the expanders go by is the same packing.
  RC_ASSERT(plan.options.at(0).nodes == plan.increases[0].nodes);
}

struct Shrinkage {
  Shrinkage() {
    for (const char* name : {"g1", "g2"})
      question.groups.push_back({.name = name,
                                 .min_size = OneOf({0, 0, 2}),
                                 .max_size = 9,
                                 .node_selector = Labelled("group", name)});
    for (int64_t i = Between(2, 8); i > 0; --i)
      cluster.nodes.push_back(AnyNode(absl::StrCat("n", i), OneOf({"g1", "g1", "g2", "none"})));
    for (int app = 0; app < 4; ++app) {
      BindAtRandom(AnyWorkload(app, OneOf({1, 2, 3, 5}), cluster), cluster);
      const std::string name = absl::StrCat(app);
      allowed[name] = OneOf({0, 1, 2, 9, 9, 9});
      others.emplace_back(DisruptionBudget{"default", name, Labelled("app", name), allowed[name]});
    }
    question.utilization_threshold = OneOf({0.5, 1.0});
  }

  // The node stays in the cluster, empty and tainted, as it does while it is drained.
  void Drain(const scaling::ScaleDownPlan::Verdict& removal, const std::set<std::string>& going) {
    const std::vector<Pod> before = cluster.pods;
    const size_t evicted =
        std::erase_if(cluster.pods, [&](const Pod& pod) { return pod.node == removal.node->name; });
    RC_ASSERT(removal.moves.size() == evicted);
    std::ranges::find(cluster.nodes, removal.node->name, &Node::name)
        ->taints.push_back({scaling::kToBeDeletedTaint});
    for (const auto& [stored, to] : removal.moves) {
      const Pod& pod = Named(before, stored->name);
      RC_ASSERT(!going.contains(to->name));
      RC_ASSERT(cluster.Objection(pod, to->name) == std::string());
      RC_ASSERT(--allowed[pod.spec.controller->name] >= 0);
      cluster.Bind(pod, to->name);
    }
  }

  Reference cluster;
  std::map<std::string, int> allowed;
  std::vector<ClusterObject> others;
  scaling::ScaleDownQuestion question;
};

PROPERTY(ScaleDown, TheSchedulerCouldMakeEveryMoveWithinTheBudgetsAndMinimums) {
  for (int round = 0; round < kRounds; ++round) {
    Shrinkage world;
    AddAnyNominees(world.cluster, {0, 10});
    for (const Node& node : world.cluster.nodes) {
      if (Maybe()) world.cluster.attach_limits[node.name] = static_cast<int32_t>(Between(0, 3));
    }
    const auto snapshot = world.cluster.SnapshotWith(world.others);
    const scaling::ScaleDownPlan plan =
        scaling::PlanScaleDown(*snapshot, world.question, kNever).value();
    RC_ASSERT(plan.removals.size() + plan.kept.size() == world.cluster.nodes.size());
    std::set<std::string> going;
    for (const auto& removal : plan.removals) going.insert(removal.node->name);
    for (const auto& removal : plan.removals) {
      world.Drain(removal, going);
      RC_ASSERT(removal.utilization <= world.question.utilization_threshold);
      RC_ASSERT(
          std::ranges::count(plan.kept, removal.group, &scaling::ScaleDownPlan::Verdict::group) >=
          removal.group->min_size);
    }
  }
}

PROPERTY(ScaleDown, ANodeWithOnePodStaysForItOnlyIfNoOtherTakesIt) {
  Shrinkage world;
  for (const Pod& pod : world.cluster.pods) {
    Reference without = world.cluster;
    if (std::erase_if(without.pods, [&](const Pod& each) { return each.node == pod.node; }) > 1)
      continue;
    std::ranges::find(without.nodes, pod.node, &Node::name)
        ->taints.push_back({scaling::kToBeDeletedTaint});
    const bool fits = std::ranges::any_of(without.nodes, [&](const Node& node) {
      return node.name != pod.node && without.Objection(pod, node.name).empty();
    });
    const scaling::ScaleDownQuestion question{.groups = {{.name = "one", .node_names = {pod.node}}},
                                              .utilization_threshold = 1};
    const auto snapshot = world.cluster.SnapshotWith({});
    RC_ASSERT(scaling::PlanScaleDown(*snapshot, question, kNever)->removals.size() ==
              (fits ? 1U : 0U));
  }
}

}  // namespace
}  // namespace plimsoll::test

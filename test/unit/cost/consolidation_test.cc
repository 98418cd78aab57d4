// Every consolidation is carried out on the reference, step by step.

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "estimator_core/scaling/consolidate/consolidate.h"
#include "test/harness/builders.h"
#include "test/harness/property.h"
#include "test/unit/scaling/reference.h"

namespace plimsoll::test {
namespace {

using internal::ConsolidationPlan;

struct PricedCluster {
  PricedCluster() {
    std::vector<scaling::NodeGroup>& groups = question.rules.groups;
    for (const char* name : {"g1", "g2", "g3"}) {
      groups.push_back({.name = name,
                        .min_size = OneOf({0, 0, 0, 1}),
                        .max_size = OneOf({4, 20}),
                        .node_selector = {{{"group", SelectorOperator::kIn, {name}}}},
                        .node_template = AnyNode("template", name)});
      groups.back().hourly_price = Between(1, 6);
    }
    for (int64_t i = Between(2, 7); i > 0; --i) {
      if (Between(0, 5) == 0) {
        cluster.nodes.push_back(AnyNode(absl::StrCat("n", i), "none"));
      } else {
        AddNode(groups[Between(0, 2)], absl::StrCat("n", i));
      }
    }
    for (int app = 0; app < 4; ++app) {
      BindAtRandom(AnyWorkload(app, OneOf({1, 2, 3, 5}), cluster), cluster);
      const std::string name = absl::StrCat(app);
      allowed[name] = OneOf({0, 2, 9, 9, 9, 9});
      budgets.emplace_back(DisruptionBudget{
          "default", name, LabelSelector{{"app", SelectorOperator::kIn, {name}}}, allowed[name]});
    }
  }

  void AddNode(const scaling::NodeGroup& group, const std::string& name) {
    Node& node = cluster.nodes.emplace_back(*group.node_template);
    node.name = node.labels[kHost] = name;
  }
  int64_t SizeOf(const scaling::NodeGroup& group) const {
    return std::ranges::count(cluster.nodes, group.name,
                              [](const Node& node) { return node.labels.at("group"); });
  }
  double Cost() const {
    double cost = 0;
    for (const scaling::NodeGroup& group : question.rules.groups)
      cost += *group.hourly_price * static_cast<double>(SizeOf(group));
    return cost;
  }

  // The nodes stay in the cluster, empty and tainted, until all the step's pods have moved.
  void Take(const ConsolidationPlan& plan, const ConsolidationPlan::Step& step) {
    const double cost = Cost();
    for (const size_t added : step.added) {
      const auto& [name, group] = plan.nodes[added];
      AddNode(*group, name);
      RC_ASSERT(SizeOf(*group) <= group->max_size);
    }
    const std::vector<Pod> before = cluster.pods;
    for (const size_t drained : step.drained) {
      const std::string& name = plan.nodes[drained].name;
      std::erase_if(cluster.pods, [&](const Pod& pod) { return pod.node == name; });
      std::ranges::find(cluster.nodes, name, &Node::name)
          ->taints.push_back({scaling::kToBeDeletedTaint});
    }
    std::map<std::string, int> left = allowed;
    for (const auto& [stored, from, to] : step.moves) {
      const Pod& pod = *std::ranges::find(before, stored->name, &Pod::name);
      RC_ASSERT(pod.node == plan.nodes[from].name);
      RC_ASSERT(cluster.Objection(pod, plan.nodes[to].name) == std::string());
      RC_ASSERT(--left[pod.spec.controller->name] >= 0);
      cluster.Bind(pod, plan.nodes[to].name);
    }
    RC_ASSERT(cluster.pods.size() == before.size());
    for (const size_t drained : step.drained) {
      const ConsolidationPlan::Node& gone = plan.nodes[drained];
      std::erase_if(cluster.nodes, [&](const Node& node) { return node.name == gone.name; });
      RC_ASSERT(SizeOf(*gone.group) >= gone.group->min_size);
    }
    RC_ASSERT(cost - Cost() == step.saving);
    RC_ASSERT(step.saving >= std::max(question.least_saving, 1.0));
  }

  Reference cluster;
  std::map<std::string, int> allowed;
  std::vector<ClusterObject> budgets;
  internal::ConsolidationQuestion question;
};

PROPERTY(Consolidation, EveryPodRunsAfterEachStepAndASecondPlanFindsNothing) {
  for (int round = 0; round < 5; ++round) {
    PricedCluster world;
    world.question.least_saving = OneOf({0.0, 0.0, 3.0});
    world.question.as_scheduled = Between(0, 3) == 0;
    const auto snapshot = world.cluster.SnapshotWith(world.budgets);
    const ConsolidationPlan plan =
        Consolidate(*snapshot, world.question, internal::NeverStop).value();
    RC_ASSERT(plan.cost_before == world.Cost());
    for (const ConsolidationPlan::Step& step : plan.steps) world.Take(plan, step);
    RC_ASSERT(plan.cost == world.Cost());
    RC_ASSERT(plan.lower_bound <= plan.cost + 1e-9);
    // With a spread, about one second plan in 4,000 finds a step.
    if (std::ranges::any_of(world.cluster.pods,
                            [](const Pod& pod) { return !pod.spec.spread.empty(); }))
      continue;
    const auto after = world.cluster.SnapshotWith(world.budgets);
    RC_ASSERT(Consolidate(*after, world.question, internal::NeverStop)->steps.size() == 0U);
  }
}

PROPERTY(Consolidation, EvictsNoMoreThanItMay) {
  PricedCluster world;
  world.question.most_evictions = Between(0, 4);
  const auto snapshot = world.cluster.SnapshotWith(world.budgets);
  const ConsolidationPlan plan =
      Consolidate(*snapshot, world.question, internal::NeverStop).value();
  int64_t evictions = 0;
  for (const ConsolidationPlan::Step& step : plan.steps) {
    world.Take(plan, step);
    evictions += std::ssize(step.moves);
  }
  RC_ASSERT(evictions <= world.question.most_evictions);
}

}  // namespace
}  // namespace plimsoll::test

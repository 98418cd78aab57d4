#include <algorithm>
#include <array>
#include <random>

#include "absl/strings/str_cat.h"
#include "estimator_core/packing/sets/methods.h"
#include "estimator_core/resources/saturating.h"
#include "estimator_core/rules/scheduling/eligible_nodes.h"
#include "test/harness/builders.h"
#include "test/harness/property.h"

namespace plimsoll::test {
namespace {

std::shared_ptr<const Snapshot> Nodes(const std::vector<std::pair<int, std::string>>& groups) {
  std::vector<ClusterObject> nodes;
  for (const auto& [count, allocatable] : groups) {
    for (int i = 0; i < count; ++i) {
      nodes.emplace_back(NodeWith(absl::StrCat("n", 100000 + nodes.size()), allocatable));
    }
  }
  return SnapshotOf(nodes);
}

TEST(ComponentSets, ReachTheOptimumOfCasesThatCanBeWorkedOutByHand) {
  const struct {
    const char* name;
    std::vector<std::pair<int, std::string>> nodes;
    std::vector<Component> components;
    int want;
  } cases[] = {
      {"small pod must leave the big node",
       {{1, "cpu=3"}, {1, "cpu=1"}},
       {Pods(1, "cpu=1"), Pods(1, "cpu=3")},
       1},
      {"the same, a thousand times",
       {{1000, "cpu=3"}, {1000, "cpu=1"}},
       {Pods(1, "cpu=1"), Pods(1, "cpu=3")},
       1000},
      {"big pod must leave the big node",
       {{500, "cpu=4"}, {500, "cpu=3"}},
       {Pods(2, "cpu=2"), Pods(1, "cpu=3")},
       500},
      {"opposite shapes share nodes",
       {{1000, "cpu=20 memory=20"}},
       {Pods(1, "cpu=4 memory=1"), Pods(1, "cpu=1 memory=4")},
       4000},
      {"opposite shapes take opposite nodes",
       {{500, "cpu=4 memory=16"}, {500, "cpu=16 memory=4"}},
       {Pods(1, "cpu=4 memory=1"), Pods(1, "cpu=1 memory=4")},
       2000},
      {"GPU nodes are kept for GPU pods",
       {{300, "cpu=4 a.io/gpu=1"}, {300, "cpu=4"}},
       {Pods(4, "cpu=1"), Pods(1, "cpu=4 a.io/gpu=1")},
       300},
      {"a set spans nodes", {{10, "cpu=4"}}, {Pods(9, "cpu=2"), Pods(1, "cpu=1")}, 2},
      {"pod slots are shared", {{1, "cpu=99 pods=7"}}, {Pods(1, ""), Pods(2, "cpu=1")}, 2},
      {"equal components", {{1, "cpu=7"}}, {Pods(1, "cpu=1"), Pods(2, "cpu=1")}, 2},
      {"one part fits nowhere", {{5, "cpu=4"}}, {Pods(1, "cpu=1"), Pods(1, "cpu=5")}, 0},
      {"unless it has no replicas", {{5, "cpu=4"}}, {Pods(1, "cpu=1"), Pods(0, "cpu=5")}, 20},
      {"no components", {}, {}, kMaxCount},
      {"too many sets to place one by one",
       {{100, "cpu=30M pods=1G"}},
       {Pods(1, "cpu=1"), Pods(1, "cpu=2")},
       1'000'000'000},
      {"amounts near overflow",
       {{3, "memory=7Ei"}},
       {Pods(1, "memory=4Ei"), Pods(1, "memory=3Ei")},
       3},
      {"replicas near overflow",
       {{3, "memory=7Ei"}},
       {Pods(kMaxCount, "memory=4Ei"), Pods(kMaxCount, "memory=3Ei")},
       0},
  };
  for (const auto& c : cases) {
    const auto cluster = Nodes(c.nodes);
    EXPECT_EQ(Sets(*cluster, {"", c.components}), c.want) << c.name;
    EXPECT_EQ(Sets(*cluster, {"", {c.components.rbegin(), c.components.rend()}}), c.want) << c.name;
  }
}

// The plain references place one pod at a time.
using Size = std::array<int64_t, 3>;

bool Take(Size& free, const Size& pod, int sign) {
  for (size_t i = 0; i < free.size(); ++i) free[i] -= sign * pod[i];
  return std::ranges::min(free) >= 0;
}

bool CanPlace(std::vector<Size>& nodes, const std::vector<Size>& pods, size_t next, size_t from) {
  if (next == pods.size()) return true;
  for (size_t node = next > 0 && pods[next] == pods[next - 1] ? from : 0; node < nodes.size();
       ++node) {
    const bool placed = Take(nodes[node], pods[next], 1) && CanPlace(nodes, pods, next + 1, node);
    Take(nodes[node], pods[next], -1);
    if (placed) return true;
  }
  return false;
}

struct Instance {
  std::vector<Size> nodes;
  std::vector<Size> one_set;
  std::shared_ptr<const Snapshot> snapshot;
  std::vector<Component> components;

  Instance(int64_t node_count, int64_t node_size, int64_t parts) {
    const auto text = [](const Size& size) {
      return absl::StrCat("cpu=", size[0], " memory=", size[1], " pods=", size[2]);
    };
    std::vector<std::pair<int, std::string>> groups;
    while (std::ssize(nodes) < node_count) {
      nodes.push_back({Between(1, node_size), Between(1, node_size), Between(1, node_size / 2)});
      groups.emplace_back(1, text(nodes.back()));
    }
    snapshot = Nodes(groups);
    while (std::ssize(components) < parts) {
      const Size pod = {Between(0, 5), Between(0, 5), 1};
      components.push_back(Pods(Between(1, 2), text(pod)));
      one_set.insert(one_set.end(), components.back().replicas, pod);
    }
  }

  int Optimum() {
    std::vector<Size> pods;
    for (int sets = 0;; ++sets) {
      pods.insert(pods.end(), one_set.begin(), one_set.end());
      std::ranges::sort(pods, std::greater());
      if (!CanPlace(nodes, pods, 0, 0)) return sets;
    }
  }

  int FirstFit() const {
    std::vector<Size> free = nodes;
    for (int sets = 0;; ++sets) {
      for (const Size& pod : one_set) {
        const auto node = std::ranges::find_if(free, [&](Size copy) { return Take(copy, pod, 1); });
        if (node == free.end()) return sets;
        Take(*node, pod, 1);
      }
    }
  }
};

PROPERTY(ComponentSets, SmallClustersGetTheOptimumAndNoMethodClaimsMore) {
  for (int round = 0; round < 10; ++round) {
    Instance instance(Between(1, 4), 10, Between(2, 3));
    const int optimum = instance.Optimum();
    RC_ASSERT(Sets(*instance.snapshot, {"", instance.components}) == optimum);

    std::vector<PodClass> classes;
    classes.reserve(instance.components.size());
    for (const Component& each : instance.components)
      classes.push_back({PodFootprint(each.shape.requests),
                         EligibleNodes(*instance.snapshot->nodes, each.shape.constraints),
                         each.replicas});
    const SetProblem problem = MakeSetProblem(Room(*instance.snapshot), classes);
    RC_ASSERT(problem.upper_bound >= optimum);
    if (problem.upper_bound == optimum) continue;
    RC_ASSERT(FirstFitSets(problem, PartOrder::kHardestFirst, [] { return false; }) <= optimum);
    RC_ASSERT(!PacksProRata(problem, optimum + 1));
    RC_ASSERT(!HardestFirst(problem).Packs(optimum + 1));
  }
}

PROPERTY(ComponentSets, TheOrderOfComponentsMakesNoDifference) {
  Instance instance(Between(1, 150), 30, Between(2, 5));
  const int sets = Sets(*instance.snapshot, {"", instance.components});
  std::ranges::shuffle(instance.components, std::minstd_rand(Between(1, 1000)));
  RC_ASSERT(Sets(*instance.snapshot, {"", instance.components}) == sets);
}

PROPERTY(ComponentSets, TwoComponentsGetNoFewerThanFirstFitGives) {
  const Instance instance(Between(1, 150), 30, 2);
  RC_ASSERT(Sets(*instance.snapshot, {"", instance.components}) >= instance.FirstFit());
}

}  // namespace
}  // namespace plimsoll::test

// Fit against a plain reference that puts each pod on a random node that the rules allow.

#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "estimator_core/estimate/fit/fit.h"
#include "test/harness/builders.h"
#include "test/harness/property.h"

namespace plimsoll::test {
namespace {

// All pods are alike, and every term and constraint is about them.
struct World {
  std::vector<Labels> nodes;
  std::vector<int64_t> free;
  std::vector<int64_t> pods;
  PodTemplate pod;

  // By label key, then value.
  using Census = std::map<std::string, std::map<std::string, int64_t>>;

  Census Count() const {
    Census census;
    for (size_t i = 0; i < nodes.size(); ++i) {
      for (const auto& [key, value] : nodes[i]) census[key][value] += pods[i];
    }
    return census;
  }

  bool Allows(const Census& census, size_t node) const {
    const auto beside = [&](const auto& rule) {
      return census.at(rule.topology_key).at(nodes[node].at(rule.topology_key));
    };
    const auto keeps_skew = [&](const SpreadConstraint& spread) {
      const auto& domains = census.at(spread.topology_key);
      const int64_t least = std::ranges::min_element(domains, {}, [](const auto& each) {
                              return each.second;
                            })->second;
      return beside(spread) + 1 - (std::ssize(domains) < spread.min_domains ? 0 : least) <=
             spread.max_skew;
    };
    return free[node] > 0 && std::ranges::none_of(pod.anti_affinity, beside) &&
           (std::ranges::all_of(pod.affinity, beside) || std::ranges::max(pods) == 0) &&
           std::ranges::all_of(pod.spread, keeps_skew);
  }

  int FillAtRandom() {
    for (int count = 0;; ++count) {
      const Census census = Count();
      std::vector<size_t> allowed;
      for (size_t node = 0; node < nodes.size(); ++node) {
        if (Allows(census, node)) allowed.push_back(node);
      }
      if (allowed.empty()) return count;
      const size_t node = allowed[Between(0, std::ssize(allowed) - 1)];
      --free[node];
      ++pods[node];
    }
  }
};

World AnyWorld() {
  const LabelSelector alike = {{"app", SelectorOperator::kExists}};
  const auto any_key = [] { return OneOf({"host", "zone", "rack"}); };
  World world{.pod = {.labels = {{"app", "web"}}}};
  const bool starts_empty = Maybe();
  // Past 64, host names take the simulation's other path.
  for (int64_t i = Between(0, 9) == 0 ? 66 : Between(1, 7); i > 0; --i) {
    world.nodes.push_back(
        {{"host", absl::StrCat(i)}, {"zone", OneOf({"a", "b", "c"})}, {"rack", OneOf({"1", "2"})}});
    world.free.push_back(Between(0, 3));
    world.pods.push_back(!starts_empty && Between(0, 3) == 0 ? 1 : 0);
  }
  for (int64_t i = OneOf({0, 0, 1, 2}); i > 0; --i)
    world.pod.anti_affinity.push_back({.selector = alike, .topology_key = any_key()});
  for (int64_t i = OneOf({0, 0, 0, 1, 2}); i > 0; --i)
    world.pod.affinity.push_back({.selector = alike, .topology_key = any_key()});
  for (int64_t i = OneOf({0, 1, 1, 2}); i > 0; --i)
    world.pod.spread.push_back({alike, any_key(), OneOf({1, 2, 3}), OneOf({1, 1, 3})});
  return world;
}

FitAnswer FitIn(const World& world) {
  std::vector<ClusterObject> objects;
  for (size_t i = 0; i < world.nodes.size(); ++i) {
    const std::string name = world.nodes[i].at("host");
    objects.emplace_back(
        NodeWith(name, absl::StrCat("pods=", world.free[i] + world.pods[i]), world.nodes[i]));
    Pod running = PodOn(name, name, "");
    running.profile.labels = PackedLabels(world.pod.labels);
    if (world.pods[i] > 0) objects.emplace_back(running);
  }
  return Fit(*SnapshotOf(objects), {.workloads = {{"default", world.pod}}, .placement_by = ""},
             [] { return false; })
      .value();
}

PROPERTY(Fit, AnExactCountIsReachedInAnyOrderAndEveryCountFillsTheCluster) {
  for (int round = 0; round < 8; ++round) {
    const World world = AnyWorld();
    const FitAnswer answer = FitIn(world);
    for (int order = 0; answer.exact && order < 3; ++order)
      RC_ASSERT(World(world).FillAtRandom() == answer.sets);

    World after = world;
    int placed = 0;
    for (size_t i = 0; i < after.nodes.size(); ++i) {
      const int count = answer.placement.at(after.nodes[i].at("host"));
      RC_ASSERT(count <= after.free[i]);
      after.free[i] -= count;
      after.pods[i] += count;
      placed += count;
    }
    RC_ASSERT(placed == answer.sets);
    RC_ASSERT(after.FillAtRandom() == 0);
  }
}

}  // namespace
}  // namespace plimsoll::test

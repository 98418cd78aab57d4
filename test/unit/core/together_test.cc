#include "estimator_core/estimate/fit/together.h"

#include <gmock/gmock.h>

#include "absl/strings/str_cat.h"
#include "test/harness/builders.h"
#include "test/harness/property.h"

namespace plimsoll::test {
namespace {

constexpr auto kNever = [] { return false; };

FitWorkload App(const std::string& app, int64_t replicas, int64_t cpus) {
  return {"default",
          {.resources = {.containers = {{"main", Resources(absl::StrCat("cpu=", cpus))}}},
           .labels = {{"app", app}}},
          replicas};
}

PodAffinityTerm OnAHostWith(const std::string& app) {
  return {.selector = LabelSelector{{"app", SelectorOperator::kIn, {app}}}, .topology_key = "host"};
}

std::vector<ClusterObject> Hosts(const std::vector<int64_t>& cpus) {
  std::vector<ClusterObject> nodes;
  for (const int64_t each : cpus) {
    const std::string name = absl::StrCat("n", nodes.size());
    nodes.emplace_back(NodeWith(name, absl::StrCat("cpu=", each), {{"host", name}}));
  }
  return nodes;
}

std::string Verdict(const std::vector<ClusterObject>& cluster,
                    const std::vector<FitWorkload>& workloads) {
  const TogetherAnswer answer = FitTogether(*SnapshotOf(cluster), workloads, kNever).value();
  return answer.limited_by ? absl::StrCat(answer.limited_by->rule, " ", answer.unplaced) : "fits";
}

TEST(FitTogether, SharesNodesAmongWorkloadsThatEachFitAlone) {
  EXPECT_EQ(Verdict(Hosts({4, 4}), {App("a", 4, 1), App("b", 2, 2)}), "fits");
  EXPECT_EQ(Verdict(Hosts({4, 4}), {App("a", 5, 1), App("b", 2, 2)}), "resource 1");
  EXPECT_EQ(Verdict({}, {App("a", 2, 1)}), "noNodes 2");
  EXPECT_EQ(Verdict({}, {}), "fits");
}

TEST(FitTogether, KeepsTheRulesBetweenWorkloads) {
  FitWorkload loner = App("loner", 2, 1);
  loner.pod.anti_affinity = {OnAHostWith("loner"), OnAHostWith("other")};
  EXPECT_EQ(Verdict(Hosts({9, 9, 9}), {App("plain", 9, 1), loner, App("other", 1, 1)}), "fits");
  EXPECT_EQ(Verdict(Hosts({9, 9}), {App("plain", 9, 1), loner, App("other", 1, 1)}),
            "podAntiAffinity 1");

  FitWorkload follower = App("follower", 1, 8);
  follower.pod.affinity = {OnAHostWith("leader")};
  EXPECT_EQ(Verdict(Hosts({9}), {follower, App("leader", 1, 1)}), "fits");
}

TEST(FitTogether, LeavesScarceNodesToThoseThatNeedThem) {
  FitWorkload pinned = App("pinned", 1, 8);
  pinned.pod.constraints.node_selector = {{"host", "n0"}};
  FitWorkload apart = App("apart", 2, 1);
  apart.pod.anti_affinity = {OnAHostWith("apart")};
  EXPECT_EQ(Verdict(Hosts({8, 2, 2}), {apart, App("plain", 2, 1), pinned}), "fits");
}

TEST(FitTogether, SharesANamespacesQuota) {
  std::vector<ClusterObject> cluster = Hosts({99});
  cluster.emplace_back(ResourceQuota{.name_space = "default",
                                     .name = "pods",
                                     .hard = Resources("pods=5"),
                                     .used = Resources("pods=0")});
  EXPECT_EQ(Verdict(cluster, {App("a", 3, 1), App("b", 2, 1)}), "fits");
  EXPECT_EQ(Verdict(cluster, {App("a", 3, 1), App("b", 3, 1)}), "quota 0");
}

// Tries every node for every pod. `taken` has a bit for each workload on the node that wants it
// alone.
bool CanPlace(const std::vector<FitWorkload>& workloads, size_t workload, int64_t placed,
              std::vector<int64_t>& free, std::vector<unsigned>& taken) {
  if (workload == workloads.size()) return true;
  const FitWorkload& next = workloads[workload];
  if (placed == next.replicas) return CanPlace(workloads, workload + 1, 0, free, taken);
  const auto cpus =
      static_cast<int64_t>(next.pod.resources.containers[0].requests.Get(kCpu).millis() / 1000);
  const unsigned bit = next.pod.anti_affinity.empty() ? 0 : 1U << workload;
  for (size_t node = 0; node < free.size(); ++node) {
    if (free[node] < cpus || (taken[node] & bit) != 0) continue;
    free[node] -= cpus;
    taken[node] ^= bit;
    if (CanPlace(workloads, workload, placed + 1, free, taken)) return true;
    free[node] += cpus;
    taken[node] ^= bit;
  }
  return false;
}

PROPERTY(FitTogether, SaysYesOnlyIfAPlacementExists) {
  std::vector<int64_t> cpus(Between(1, 3));
  for (int64_t& each : cpus) each = Between(1, 9);
  std::vector<FitWorkload> workloads;
  const bool are_equal = Maybe();
  for (int64_t i = Between(1, 3); i > 0; --i) {
    const std::string app = absl::StrCat("app", i);
    workloads.push_back(App(app, Between(1, 3), are_equal ? 2 : Between(1, 4)));
    if (!are_equal && Maybe()) workloads.back().pod.anti_affinity = {OnAHostWith(app)};
  }
  const bool fits = Verdict(Hosts(cpus), workloads) == "fits";
  std::vector<unsigned> taken(cpus.size());
  const bool exists = CanPlace(workloads, 0, 0, cpus, taken);
  RC_ASSERT(fits == exists || (exists && !are_equal));
}

}  // namespace
}  // namespace plimsoll::test

#include <set>

#include "absl/time/clock.h"
#include "kube/files/documents.h"
#include "test/e2e/scaling/plans.h"
#include "test/harness/matchers.h"
#include "test/harness/running_estimator.h"

namespace plimsoll::test {
namespace {

using nlohmann::json;
using test::operator+;
using testing::HasSubstr;
using Objects = std::vector<json>;

Objects operator+(Objects first, const Objects& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Objects Waiting(int count, const std::string& app, const std::string& cpu,
                const std::string& patch = "{}") {
  Objects pods(count);
  for (int i = 0; i < count; ++i)
    pods[i] = With(PodManifest(absl::StrCat(app, "-", i), app, cpu), patch);
  return pods;
}

// A node of 4 CPUs without room.
Objects Full(const std::string& name, const std::string& pool, const std::string& zone = "a") {
  return {NodeManifest(name, pool, 4, zone), PodManifest(name, "filler", "4", name)};
}

json Up(const Objects& objects, const Objects& groups, const Arguments& flags = {}) {
  return PlanFor("scale-up", objects, groups, flags);
}
Increases Adds(const Objects& objects, const Objects& groups, const Arguments& flags = {}) {
  return IncreasesIn(Up(objects, groups, flags));
}
std::string Ago(absl::Duration age) { return kube::FormatTimestamp(absl::Now() - age); }
const Objects kSmall = {GroupManifest("small", 4)};

TEST(ScaleUp, SaysSoWhenThereIsNothingToDo) {
  const json plan = Up(Full("n", "small"), kSmall);
  EXPECT_EQ(plan.at("increases"), json::array());
  EXPECT_EQ(plan.at("unplacedPods"), 0);
}

TEST(ScaleUp, UsesExistingAndUpcomingRoomFirst) {
  const json starting = With(
      NodeManifest("starting", "small", 4),
      absl::StrCat(
          R"({"metadata": {"creationTimestamp": ")", Ago(absl::Minutes(1)),
          R"("}, "spec": {"taints": [{"key": "node.kubernetes.io/not-ready", "effect": "NoSchedule"}]}})"));
  const json plan = Up(Objects{NodeManifest("n", "small", 4), starting} + Waiting(9, "web", "2"),
                       {With(kSmall[0], R"({"targetSize": 3})")});
  EXPECT_EQ(plan["podsOnExistingNodes"], 2);
  EXPECT_EQ(plan["podsOnUpcomingNodes"], 4);
  EXPECT_EQ(plan["increases"],
            json::parse(R"([{"nodeGroup": "small", "nodes": 2, "currentSize": 3, "pods": 3}])"));
}

TEST(ScaleUp, AwaitsTheGpusOfANodeThatHasJustTurnedReady) {
  json group = GroupManifest("gpu", 4);
  group["template"]["status"]["allocatable"]["nvidia.com/gpu"] = "1";
  json pod = PodManifest("train", "train", "1");
  pod["spec"]["containers"][0]["resources"]["requests"]["nvidia.com/gpu"] = "1";
  json node = NodeManifest("n", "gpu", 4);
  node["metadata"]["creationTimestamp"] = Ago(absl::Minutes(2));
  EXPECT_EQ(Adds({node, pod}, {group}), Increases());
  node["metadata"]["creationTimestamp"] = Ago(absl::Minutes(16));
  EXPECT_EQ(Adds({node, pod}, {group}), Increases({{"gpu", 1}}));
}

TEST(Plans, TakeAnAksProfileUnderTheirFlags) {
  const Objects cluster = {NodeManifest("a", "small", 4), PodManifest("p", "web", "2500m", "a"),
                           NodeManifest("b", "other", 4)};
  const auto removals = [&](const Arguments& flags) {
    return PlanFor("scale-down", cluster, kSmall, flags).at("removals").size();
  };
  const Arguments profile = {
      "--cluster-autoscaler-profile=scanInterval=30,scaleDownUtilizationThreshold=0.7"};
  EXPECT_EQ(removals({}), 0);
  EXPECT_EQ(removals(profile), 1);
  EXPECT_EQ(removals(Arguments{"--scale-down-utilization-threshold=0.6"} + profile), 0);
  const std::string made_now =
      json{{"metadata", {{"creationTimestamp", Ago(absl::Seconds(1))}}}}.dump();
  EXPECT_EQ(Adds(Full("n", "small") + Waiting(1, "web", "1", made_now), kSmall,
                 {"--cluster-autoscaler-profile=new-pod-scale-up-delay=1h"}),
            Increases());
}

TEST(ScaleUp, NewNodesCarryTheDaemonSetsThatMatchThem) {
  const json elsewhere =
      With(DaemonSetManifest("gpu", "1"),
           R"({"spec": {"template": {"spec": {"nodeSelector": {"pool": "gpu"}}}}})");
  const json on_linux =
      With(DaemonSetManifest("agent", "1"),
           R"({"spec": {"template": {"spec": {"nodeSelector": {"kubernetes.io/os": "linux"}}}}})");
  EXPECT_EQ(Adds(Objects{elsewhere} + Waiting(12, "web", "1"), kSmall), (Increases{{"small", 3}}));
  EXPECT_EQ(Adds(Objects{on_linux} + Waiting(12, "web", "1"), kSmall), (Increases{{"small", 4}}));
}

TEST(ScaleUp, CopiesAMemberWithItsOwnPodsButNotItsPassingState) {
  const Objects cluster = {
      With(
          NodeManifest("n", "small", 4),
          R"({"spec": {"unschedulable": true, "taints": [{"key": "ToBeDeletedByClusterAutoscaler", "effect": "NoSchedule"}]}})"),
      With(PodManifest("proxy", "proxy", "1", "n"),
           R"({"metadata": {"annotations": {"kubernetes.io/config.mirror": "x"}}})"),
      With(
          PodManifest("agent", "agent", "1", "n"),
          R"({"metadata": {"ownerReferences": [{"apiVersion": "apps/v1", "kind": "DaemonSet", "name": "agent", "controller": true}]}})")};
  const Objects derived = {With(kSmall[0], R"({"template": null})")};
  EXPECT_EQ(Adds(cluster + Waiting(6, "web", "1"), derived), (Increases{{"small", 3}}));
  // The DaemonSet counts once, at the larger of its template and its pod.
  EXPECT_EQ(
      Adds(cluster + Objects{DaemonSetManifest("agent", "100m")} + Waiting(6, "web", "1"), derived),
      (Increases{{"small", 3}}));
  EXPECT_EQ(
      Adds(cluster + Objects{DaemonSetManifest("agent", "2")} + Waiting(6, "web", "1"), derived),
      (Increases{{"small", 6}}));
  EXPECT_EQ(Up(Waiting(1, "web", "1"), derived)["unplaced"][0]["nodeGroups"][0]["reason"],
            "noTemplate");
}

TEST(ScaleUp, ServesThreeZonesInOneStep) {
  const Objects groups = {GroupManifest("a", 4, "a"), GroupManifest("b", 4, "b"),
                          GroupManifest("c", 4, "c")};
  const Objects pods = Waiting(24, "web", "1", SpreadOver(kZone, "web"));
  const Objects nodes = Full("a", "a", "a") + Full("b", "b", "b") + Full("c", "c", "c");
  EXPECT_EQ(Adds(nodes + pods, groups), (Increases{{"a", 2}, {"b", 2}, {"c", 2}}));
  EXPECT_EQ(Adds(pods, groups), (Increases{{"a", 2}, {"b", 2}, {"c", 2}}));

  // A zone that cannot grow holds the others back, but only if it has a node.
  const Objects capped = {groups[0], groups[1], With(groups[2], R"({"maxSize": 1})")};
  const json plan = Up(nodes + pods, capped);
  EXPECT_EQ(IncreasesIn(plan), (Increases{{"a", 1}, {"b", 1}}));
  EXPECT_EQ(plan["unplacedPods"], 22);
  EXPECT_EQ(plan["unplaced"][0]["reason"], "topologySpread");
  EXPECT_EQ(Adds(pods, {groups[0], groups[1], With(groups[2], R"({"maxSize": 0})")}),
            (Increases{{"a", 3}, {"b", 3}}));
}

TEST(ScaleUp, ASpreadOverHostsStillFillsNewNodes) {
  const Objects pods = Waiting(20, "web", "1", SpreadOver("kubernetes.io/hostname", "web"));
  EXPECT_EQ(Adds(pods, kSmall), (Increases{{"small", 5}}));
  EXPECT_EQ(Adds(Full("n", "small") + pods, kSmall), (Increases{{"small", 20}}));
}

// The new zone's daemon would meet minDomains and so open the old node, but only if it is added.
TEST(ScaleUp, ReliesOnNoDaemonOfANodeThatItDoesNotAdd) {
  json pod = With(PodManifest("new", "web", "1"), SpreadOver(kZone, "web"));
  pod["spec"]["topologySpreadConstraints"][0]["minDomains"] = 2;
  const json plan = Up({NodeManifest("n", "old", 4, "a"), PodManifest("old", "web", "1", "n"),
                        DaemonSetManifest("web", "1"), pod},
                       {GroupManifest("b", 4, "b")});
  EXPECT_EQ(plan["increases"].size() + plan["unplacedPods"].get<size_t>(), 1) << plan;
}

TEST(ScaleUp, EachExpanderHasItsOwnFavourite) {
  const Objects groups = {With(GroupManifest("snug", 6), R"({"hourlyPrice": 5, "maxSize": 2})"),
                          With(GroupManifest("cheap", 8), R"({"hourlyPrice": 1})"),
                          With(GroupManifest("huge", 64), R"({"hourlyPrice": 9})")};
  const json config = json::parse(R"({"apiVersion": "v1", "kind": "ConfigMap",
      "metadata": {"name": "cluster-autoscaler-priority-expander", "namespace": "kube-system"},
      "data": {"priorities": "5: [ug]\n50:\n  - ^(cheap|huge)$"}})");
  const Objects pods = Waiting(6, "web", "3");
  EXPECT_EQ(Adds(pods, groups), (Increases{{"snug", 2}, {"cheap", 1}}));
  EXPECT_EQ(Adds(pods, groups, {"--expander=least-nodes"}), (Increases{{"huge", 1}}));
  EXPECT_EQ(Adds(pods, groups, {"--expander=price"}), (Increases{{"cheap", 3}}));
  EXPECT_EQ(Adds(pods, groups, {"--expander=most-pods,least-waste"}), (Increases{{"cheap", 3}}));
  EXPECT_EQ(Adds(pods + Objects{config}, groups, {"--expander=priority,least-waste"}),
            (Increases{{"cheap", 3}}));
  EXPECT_THAT(Up(pods, groups, {"--expander=priority"})["warnings"].dump(),
              HasSubstr("there is no ConfigMap"));

  const TempDir dir;
  EXPECT_EQ(
      Adds(pods, groups, {"--expander=priority", "--priorities", dir.Write("bare", "1: [huge]")}),
      (Increases{{"huge", 1}}));
  EXPECT_EQ(
      Adds(pods, groups,
           {"--expander=priority,least-waste", "--priorities", dir.Write("map", config.dump())}),
      (Increases{{"cheap", 3}}));
  std::set<Increases> by_chance;
  for (int seed = 0; seed < 8; ++seed)
    by_chance.insert(Adds(pods, groups, {"--expander=random", absl::StrCat("--seed=", seed)}));
  EXPECT_GT(by_chance.size(), 2);
}

TEST(ScaleUp, BalancesOnlySimilarGroups) {
  const Objects groups = {
      GroupManifest("a", 4, "a"), GroupManifest("b", 4, "b"),
      With(GroupManifest("spot", 4), R"({"template": {"metadata": {"labels": {"spot": "true"}}}})"),
      GroupManifest("large", 5)};
  const Objects cluster = Full("a1", "a") + Full("a2", "a") + Waiting(4, "web", "4");
  EXPECT_EQ(Adds(cluster, groups), (Increases{{"a", 4}}));
  EXPECT_EQ(Adds(cluster, groups, {"--balance-similar-node-groups"}),
            (Increases{{"a", 1}, {"b", 3}}));
  EXPECT_EQ(
      Adds(cluster, groups, {"--balance-similar-node-groups", "--balancing-ignore-label=spot"}),
      (Increases{{"b", 2}, {"spot", 2}}));
}

TEST(ScaleUp, StopsAtEachLimitAndNamesIt) {
  const json gpus = With(
      kSmall[0],
      R"({"template": {"metadata": {"labels": {"accelerator": "t4"}}, "status": {"allocatable": {"nvidia.com/gpu": "2"}}}})");
  for (const auto& [flag, nodes, subject] :
       {std::tuple("--max-nodes-total=3", 2, "nodes"), std::tuple("--cores-total=0:19", 3, "cores"),
        std::tuple("--memory-total=0:32", 1, "memory"), std::tuple("--gpu-total=t4:0:9", 4, "gpus"),
        std::tuple("--gpu-total=nvidia.com/gpu:0:4", 2, "gpus")}) {
    const json plan = Up(Full("n", "other") + Waiting(9, "web", "4"), {gpus}, {flag});
    EXPECT_EQ(IncreasesIn(plan), (Increases{{"small", nodes}})) << flag;
    EXPECT_EQ(plan["unplacedPods"], 9 - nodes);
    EXPECT_EQ(plan["unplaced"][0]["nodeGroups"][0]["subject"], subject);
  }
  EXPECT_EQ(Adds(Waiting(9, "web", "4"), kSmall, {"--cores-total=0:0"}), (Increases{{"small", 9}}));
}

TEST(ScaleUp, SaysWhyEachPodFitsNowhere) {
  const json tainted =
      With(GroupManifest("gpu", 64),
           R"({"template": {"spec": {"taints": [{"key": "gpu", "effect": "NoSchedule"}]}}})");
  const json plan =
      Up(Waiting(2, "big", "9") +
             Waiting(1, "device", "1", R"({"spec": {"resourceClaims": [{"name": "gpu"}]}})"),
         {kSmall[0], tainted});
  EXPECT_EQ(plan["unplacedPods"], 3);
  EXPECT_EQ(plan["unplaced"][0]["podNames"], json({"big-0", "big-1"}));
  EXPECT_EQ(plan["unplaced"][0]["nodeGroups"][0]["message"], "free cpu");
  EXPECT_EQ(plan["unplaced"][0]["nodeGroups"][1]["reason"], "taint");
  EXPECT_EQ(plan["unplaced"][1]["reason"], "notModelled");
}

TEST(ScaleUp, LeavesOutExpendableNewAndNominatedPods) {
  const std::string young =
      absl::StrCat(R"({"metadata": {"creationTimestamp": ")", Ago(absl::Minutes(5)), "\"}}");
  const Objects pods = Waiting(1, "spare", "4", R"({"spec": {"priority": -11}})") +
                       Waiting(2, "young", "4", young) +
                       Waiting(1, "preemptor", "4", R"({"status": {"nominatedNodeName": "its"}})") +
                       Objects{NodeManifest("its", "other", 4)};
  EXPECT_EQ(Adds(pods, kSmall), (Increases{{"small", 2}}));
  EXPECT_EQ(Adds(pods, kSmall, {"--expendable-pods-priority-cutoff=-11"}),
            (Increases{{"small", 3}}));
  EXPECT_EQ(Up(pods, kSmall, {"--new-pod-scale-up-delay=1h"})["ignoredPods"],
            json({{"expendable", 1}, {"nominated", 1}, {"tooNew", 2}}));
  EXPECT_EQ(
      Adds(
          {With(
              pods[1],
              R"({"metadata": {"annotations": {"cluster-autoscaler.kubernetes.io/pod-scale-up-delay": "1h"}}})")},
          kSmall),
      Increases());

  const Objects spare = {
      NodeManifest("n", "small", 4),
      With(PodManifest("spare", "spare", "4", "n"), R"({"spec": {"priority": -11}})")};
  EXPECT_EQ(Adds(spare + Waiting(1, "web", "4"), kSmall), Increases());
  EXPECT_EQ(
      Adds(spare + Waiting(1, "web", "4", R"({"spec": {"preemptionPolicy": "Never"}})"), kSmall),
      (Increases{{"small", 1}}));
}

TEST(ScaleUp, PlansForAWorkloadWithinItsQuotaAndAttachLimits) {
  const TempDir dir;
  const std::string file = dir.Write("db.yaml", R"(
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 4
  template: {spec: {containers: [{name: db, resources: {requests: {cpu: 100m}}}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: disk}}])");
  const Objects cluster = Full("n", "small") + Waiting(50, "other", "4") +
                          json::parse(R"([
      {"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": {"name": "disk"}, "provisioner": "disks", "volumeBindingMode": "WaitForFirstConsumer"},
      {"apiVersion": "storage.k8s.io/v1", "kind": "CSINode", "metadata": {"name": "n"}, "spec": {"drivers": [{"name": "disks", "allocatable": {"count": 2}}]}},
      {"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "few"}, "status": {"hard": {"pods": "7"}, "used": {"pods": "1"}}}])")
                              .get<Objects>();
  EXPECT_EQ(Adds(cluster, kSmall, {"-f", file}), (Increases{{"small", 2}}));
  const json plan = Up(cluster, kSmall, {"-f", file, "--replicas=10"});
  EXPECT_EQ(IncreasesIn(plan), (Increases{{"small", 3}}));
  EXPECT_EQ(plan["unplacedPods"], 4);
  EXPECT_EQ(plan["unplaced"][0]["reason"], "quota");
}

TEST(ScaleUp, RefusesBadFlags) {
  for (const auto& [flags, words] : std::vector<std::pair<Arguments, std::string>>{
           {{"--expander=cheapest"}, "is not one of"},
           {{"--expander=random,price"}, "must come last"},
           {{"--cores-total=8"}, "MIN:MAX"},
           {{"--gpu-total=0:4"}, "TYPE:MIN:MAX"},
           {{"--replicas=3"}, "give workloads"},
           {{"--cpu=1", "--replicas=0"}, "must be positive"},
           {{"--cpu=1", "--replicas=2000000"}, "the limit is"}}) {
    const Finished run =
        RunPlan("scale-up", kSmall, flags + Arguments{"--snapshot=-"}, DumpOf(Full("n", "small")));
    EXPECT_EQ(run.exit_code, 2);
    EXPECT_THAT(run.errors, HasSubstr(words));
  }
  EXPECT_THAT(RunPlan("scale-up", {kSmall[0], With(kSmall[0], R"({"name": "twin"})")},
                      {"--snapshot=-"}, DumpOf(Full("n", "small")))
                  .errors,
              HasSubstr("is in two node groups"));
}

TEST(Plans, AnEstimatorGivesWhatTheDocsShow) {
  const Arguments snapshot = {"--snapshot", SourcePath("examples/growing-cluster.yaml")};
  const RunningEstimator estimator(snapshot);
  for (const char* command : {"scale-up", "scale-down"}) {
    const Arguments ask = {ProgramPath("plimsoll"), command, "--node-groups",
                           SourcePath("examples/node-groups.yaml")};
    const Finished remote = RunToEnd(ask + Arguments{"--estimator-address", estimator.address(),
                                                     "--scheduler-estimator-timeout=1m"});
    EXPECT_EQ(remote.exit_code, 0) << remote.errors;
    EXPECT_EQ(remote.output, RunToEnd(ask + snapshot).output);
    EXPECT_THAT(Contents(SourcePath("docs/scaling.md")),
                HasSubstr("growing-cluster.yaml\n" + remote.output + "```"));
  }
  v1::PlanScaleDownRequest request;
  request.set_scale_down_utilization_threshold(50);
  EXPECT_THAT(client::Connect(estimator.address(), {.timeout = absl::Minutes(1)})
                  .value()
                  ->PlanScaleDown(request),
              IsInvalid("scale_down_utilization_threshold"));
}

}  // namespace
}  // namespace plimsoll::test

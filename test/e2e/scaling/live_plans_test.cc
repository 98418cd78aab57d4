// Plans carried out on a real API server, with the real scheduler and DaemonSet controller.

#include <iostream>

#include "test/e2e/scaling/plans.h"
#include "test/harness/control_plane_fixture.h"

namespace plimsoll::test {
namespace {

using nlohmann::json;

const std::string kPodsPath = "/api/v1/namespaces/default/pods";

class LivePlans : public ControlPlaneTest {
 protected:
  void SetUp() override {
    ControlPlaneTest::SetUp();
    if (IsSkipped() || HasFatalFailure()) return;
    StartScheduler();
    StartControllers("daemonset-controller");
    Create("/apis/apps/v1/namespaces/default/daemonsets",
           DaemonSetManifest("agent", "500m").dump());
    estimator_.emplace(Arguments{"--kubeconfig=" + Kubeconfig()});
  }

  // As a kubelet's would, the node turns ready only once its daemon is there.
  void AddNode(const json& group) {
    json node = group["template"];
    const std::string name = absl::StrCat(group.value("name", ""), "-", nodes_++);
    node["metadata"]["name"] = node["metadata"]["labels"]["kubernetes.io/hostname"] = name;
    node["spec"]["taints"] =
        json::parse(R"([{"key": "node.kubernetes.io/disk-pressure", "effect": "NoSchedule"}])");
    Create("/api/v1/nodes", node.dump());
    Patch("/api/v1/nodes/" + name, json{{"spec", node["spec"]}}.dump());
    starting_.push_back(name);
  }

  void MakeNodesReady() {
    for (const std::string& name : std::exchange(starting_, {})) {
      ASSERT_TRUE(Eventually([&] {
        return !Get(absl::StrCat(kPodsPath, "?fieldSelector=spec.nodeName=", name))["items"]
                    .empty();
      }));
      Patch("/api/v1/nodes/" + name, R"({"spec": {"taints": null}})");
    }
  }

  void AddPods(int count, const std::string& app, const std::string& cpu,
               const std::string& patch = "{}") {
    Create("/apis/apps/v1/namespaces/default/replicasets",
           With(DaemonSetManifest(app, cpu), R"({"kind": "ReplicaSet"})").dump());
    for (int i = 0; i < count; ++i)
      Create(kPodsPath, With(PodManifest(absl::StrCat(app, "-", i), app, cpu), patch).dump());
  }

  int Unbound() {
    return static_cast<int>(Get(kPodsPath + "?fieldSelector=spec.nodeName=")["items"].size());
  }

  json Plan(const std::string& command) {
    return PlanAsJson(
        command, groups_,
        {"--estimator-address=" + estimator_->address(), "--scheduler-estimator-timeout=1m"});
  }

  // Waits until the scheduler has placed what it can, and the estimator has seen that.
  json SettledPlan() {
    json plan;
    EXPECT_TRUE(estimator_->BecomesReady());
    EXPECT_TRUE(Eventually([&] {
      plan = Plan("scale-up");
      int planned = plan["unplacedPods"];
      for (const json& each : plan["increases"]) planned += each.value("pods", 0);
      return planned == Unbound() && plan["podsOnExistingNodes"] == 0 &&
             plan["podsOnUpcomingNodes"] == 0;
    })) << plan;
    return plan;
  }

  void CarryOut(const json& plan) {
    for (const json& group : groups_) {
      for (int i = IncreasesIn(plan)[group["name"]]; i > 0; --i) AddNode(group);
    }
    MakeNodesReady();
  }

  std::vector<json> groups_ = {GroupManifest("a", 4, "a"), GroupManifest("b", 4, "b"),
                               GroupManifest("c", 4, "c")};
  std::optional<RunningEstimator> estimator_;
  std::vector<std::string> starting_;
  int nodes_ = 0;
};

TEST_F(LivePlans, OnePlanServesAWorkloadSpreadOverThreeZones) {
  AddPods(18, "web", "1", SpreadOver(kZone, "web"));
  const json plan = SettledPlan();
  EXPECT_EQ(IncreasesIn(plan), (Increases{{"a", 2}, {"b", 2}, {"c", 2}}));
  for (const json& group : groups_) {
    for (int i = 0; i < 2; ++i) AddNode(group);
  }
  // Nodes that are still starting are not ordered again.
  EXPECT_TRUE(Eventually([&] { return Plan("scale-up")["podsOnUpcomingNodes"] == 18; }));
  MakeNodesReady();
  EXPECT_TRUE(Eventually([&] { return Unbound() == 0; }));
}

TEST_F(LivePlans, MixedSizesConvergeAndThenShrink) {
  AddPods(10, "small", "500m");
  AddPods(
      6, "medium", "1500m",
      R"({"spec": {"affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution":
      [{"topologyKey": "kubernetes.io/hostname", "labelSelector": {"matchLabels": {"app": "medium"}}}]}}}})");
  AddPods(6, "large", "2");
  AddPods(4, "huge", "3");
  int plans = 0;
  for (json plan = SettledPlan(); !plan["increases"].empty(); plan = SettledPlan()) {
    ASSERT_LT(plans++, 5);
    EXPECT_EQ(plan["unplacedPods"], 0);
    std::cout << "plan " << plans << ": " << plan["increases"] << "\n";
    CarryOut(plan);
  }
  EXPECT_EQ(Unbound(), 0);

  // With the big pods gone, the rest are made again as their controllers would.
  Request("DELETE",
          kPodsPath + "?gracePeriodSeconds=0&labelSelector=app%20in%20(large,huge,medium)");
  json plan;
  ASSERT_TRUE(Eventually([&] {
    plan = Plan("scale-down");
    return plan == PlanAsJson("scale-down", groups_, {"--kubeconfig=" + Kubeconfig()});
  }));
  EXPECT_GE(std::ssize(plan["removals"]), nodes_ - 3) << plan;
  for (const json& node : plan["removals"]) Delete("/api/v1/nodes/" + node.value("node", ""));
  for (const json& node : plan["removals"]) {
    for (const json& move : node["moves"]) {
      Delete(kPodsPath + "/" + move.value("pod", ""));
      Create(kPodsPath, PodManifest(move["pod"], "small", "500m").dump());
    }
  }
  EXPECT_TRUE(Eventually([&] {
    return Get(kPodsPath + "?labelSelector=app=small&fieldSelector=spec.nodeName=")["items"]
        .empty();
  }));
}

TEST_F(LivePlans, ReadsBudgetsAndPrioritiesAndNoOtherConfigMap) {
  const std::string maps = "/api/v1/namespaces/kube-system/configmaps";
  Create(maps, "{metadata: {name: other}, data: {password: hunter2}}");
  Create(maps,
         "{metadata: {name: cluster-autoscaler-priority-expander}, data: {priorities: '1: [c]'}}");
  const std::string budgets = "/apis/policy/v1/namespaces/default/poddisruptionbudgets";
  Create(budgets,
         "{metadata: {name: web}, spec: {maxUnavailable: 1, selector: {matchLabels: {app: web}}}}");
  AddNode(groups_[0]);
  MakeNodesReady();
  AddPods(1, "web", "1");
  ASSERT_TRUE(Eventually([&] { return Unbound() == 0; }));
  // No budget protects a pod that has not started.
  Patch(kPodsPath + "/web-0/status", R"({"status": {"phase": "Running"}})");
  AddNode(GroupManifest("fixed", 4));
  MakeNodesReady();

  const Arguments live = {"--kubeconfig=" + Kubeconfig()};
  EXPECT_EQ(
      IncreasesIn(PlanAsJson("scale-up", groups_,
                             live + Arguments{"--cpu=3", "--replicas=2", "--expander=priority"})),
      (Increases{{"c", 1}}));
  EXPECT_THAT(RunToEnd(Arguments{ProgramPath("plimsoll"), "snapshot"} + live).output,
              testing::Not(testing::HasSubstr("hunter2")));
  EXPECT_EQ(PlanAsJson("scale-down", groups_, live)["kept"][0]["subject"], "default/web");
  Patch(budgets + "/web/status", R"({"status": {"disruptionsAllowed": 1}})");
  // The Eviction API trusts no status that is older than the budget's spec.
  EXPECT_EQ(PlanAsJson("scale-down", groups_, live)["kept"][0]["subject"], "default/web");
  Patch(budgets + "/web/status", R"({"status": {"observedGeneration": 1}})");
  EXPECT_EQ(PlanAsJson("scale-down", groups_, live)["removals"].size(), 1);
  ASSERT_TRUE(estimator_->BecomesReady());
  EXPECT_TRUE(Eventually([&] { return Plan("scale-down")["removals"].size() == 1; }));
}

}  // namespace
}  // namespace plimsoll::test

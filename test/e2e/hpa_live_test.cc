// `plimsoll hpa` on a real API server. PLIMSOLL_SCENARIOS and PLIMSOLL_FIRST_SEED say which random
// autoscalers are compared with the real controller.

#include <iostream>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "test/e2e/hpa_scenario.h"
#include "test/harness/control_plane_fixture.h"
#include "test/harness/matchers.h"
#include "test/harness/metrics_adapter.h"

namespace plimsoll::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

const std::string kAutoscalers = "/apis/autoscaling/v2/namespaces/default/horizontalpodautoscalers";
const std::string kPodsPath = "/api/v1/namespaces/default/pods";

class LiveHpa : public ControlPlaneTest {
 protected:
  LiveHpa() {
    AddApiServerFlag("--feature-gates=HPAConfigurableTolerance=true,HPAScaleToZero=true");
  }

  void Install(const HpaScenario& scenario, MetricsAdapter& adapter) {
    const std::string targets =
        absl::StrCat("/apis/apps/v1/namespaces/default/",
                     scenario.target["kind"] == "Deployment" ? "deployments" : "statefulsets");
    Create(targets, scenario.target.dump());
    Patch(absl::StrCat(targets, "/", scenario.name, "/status"),
          json{{"status", scenario.target["status"]}}.dump());
    for (const HpaScenario::Pod& pod : scenario.pods) {
      const std::string path = absl::StrCat(
          kPodsPath, "/", Create(kPodsPath, pod.object.dump())["metadata"].value("name", ""));
      if (pod.is_terminating) Request("DELETE", path);
      Patch(path + "/status", json{{"status", pod.status}}.dump());
    }
    for (const json& metrics : scenario.pod_metrics)
      Create("/apis/metrics.k8s.io/v1beta1/namespaces/default/pods", metrics.dump());
    for (const auto& [query, values] : scenario.answers) adapter.Answer(query, values);
    Create(kAutoscalers, scenario.autoscaler.dump());
  }

  static json Ask(const Arguments& arguments, const std::string& input = "") {
    const Finished run =
        RunToEnd(Arguments{ProgramPath("plimsoll"), "hpa", "-ojson"} + arguments, input);
    EXPECT_EQ(run.exit_code, 0) << run.errors;
    return json::parse(run.output)["items"];
  }

  // The status that the controller first gives each autoscaler.
  std::map<std::string, json> FirstPass(size_t count) {
    const std::string version = Get(kAutoscalers)["metadata"]["resourceVersion"];
    StartControllers("horizontal-pod-autoscaler-controller",
                     {"--horizontal-pod-autoscaler-sync-period=1s",
                      "--horizontal-pod-autoscaler-downscale-stabilization=0s",
                      "--feature-gates=HPAConfigurableTolerance=true,HPAScaleToZero=true"});
    std::map<std::string, json> statuses;
    std::string unread;
    Stream(kAutoscalers + "?watch=true&resourceVersion=" + version, [&](absl::string_view chunk) {
      absl::StrAppend(&unread, chunk);
      for (size_t end = unread.find('\n'); end != std::string::npos; end = unread.find('\n')) {
        const json object = json::parse(unread.substr(0, end))["object"];
        statuses.try_emplace(object["metadata"]["name"], object["status"]);
        unread.erase(0, end + 1);
      }
      return statuses.size() < count;
    });
    return statuses;
  }
};

// The desired replicas and the reason, if the controller gives one.
std::pair<int, std::string> DecisionIn(const json& status, const json& ours) {
  std::string reason = ours["reason"];
  for (const json& condition : status["conditions"]) {
    if (condition["type"] == "ScalingActive") reason = condition["reason"];
  }
  return {status.value(status.contains("lastScaleTime") ? "desiredReplicas" : "currentReplicas", 0),
          reason};
}

TEST_F(LiveHpa, AgreesWithTheRealController) {
  DefineKind("metrics.k8s.io/v1beta1", "PodMetrics", "pods");
  MetricsAdapter adapter(*this);
  const unsigned first = SettingOr("PLIMSOLL_FIRST_SEED", 1);
  // Beyond about 400, the young pods outgrow their initialization period before the controller
  // gets to them.
  const unsigned count = SettingOr("PLIMSOLL_SCENARIOS", 150);
  for (unsigned seed = first; seed < first + count; ++seed) Install(MakeHpaScenario(seed), adapter);
  CreateNode("node", "9999");
  const Arguments live = {"--kubeconfig=" + Kubeconfig()};
  const json items = Ask(live);
  ASSERT_EQ(items.size(), count);

  // The same from a saved snapshot, also with the autoscalers as autoscaling/v1 shows them.
  const std::string saved =
      RunToEnd(Arguments{ProgramPath("plimsoll"), "snapshot", "--hpa"} + live).output;
  EXPECT_EQ(json::diff(items, Ask({"--snapshot=-"}, saved)), json::array());
  const json as_version1 =
      Ask({"--snapshot=-"},
          saved + "---\n" + Request("GET", "/apis/autoscaling/v1/horizontalpodautoscalers").body);

  std::map<std::string, json> statuses = FirstPass(count);
  ASSERT_EQ(statuses.size(), count);
  std::map<std::string, int> outcomes;
  for (size_t i = 0; i < count; ++i) {
    const json& ours = items[i];
    const std::string name = ours["name"];
    const auto [desired, reason] = DecisionIn(statuses[name], ours);
    EXPECT_TRUE(ours["desiredReplicas"] == desired && ours["reason"] == reason)
        << ours.dump(1) << "\n"
        << statuses[name].dump(1) << "\n"
        << Get(absl::StrCat(kAutoscalers, "/", name))["spec"];
    // v1 has room for one CPU target only.
    if (as_version1[i]["metrics"].size() == ours["metrics"].size()) {
      EXPECT_EQ(as_version1[i]["desiredReplicas"], desired) << name;
    }
    ++outcomes[desired > ours["currentReplicas"]   ? "up"
               : desired < ours["currentReplicas"] ? "down"
                                                   : reason];
  }
  std::cout << absl::StrJoin(outcomes, ", ", absl::PairFormatter(": ")) << "\n";
}

TEST_F(LiveHpa, AnEstimatorReadsOnlyWhenAskedAndDoesWithoutMetrics) {
  CreateNode("node", "8");
  Create("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", R"(
metadata: {name: rollouts.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Rollout, plural: rollouts}
  versions:
  - name: v1
    served: true
    storage: true
    schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
    subresources:
      scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.size, labelSelectorPath: .status.pods})");
  ASSERT_TRUE(Eventually([&] {
    return Request("POST", "/apis/example.com/v1/namespaces/default/rollouts", R"(
apiVersion: example.com/v1
kind: Rollout
metadata: {name: web}
spec: {size: 2, template: {spec: {containers: [{name: app, resources: {requests: {cpu: "2"}}}]}}}
status: {size: 2, pods: "tier in (a,b),!canary"})")
               .status == 201;
  }));
  CreatePod("web-0", "node", "2");
  Patch(kPodsPath + "/web-0", R"({"metadata": {"labels": {"tier": "b"}}})");
  for (const char* name : {"web", "lost"}) {
    Create(kAutoscalers, absl::Substitute(R"(
metadata: {name: $0}
spec:
  scaleTargetRef: {apiVersion: example.com/v1, kind: Rollout, name: $0}
  maxReplicas: 9
  metrics:
  - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 50}}}
  - {type: External, external: {metric: {name: queue}, target: {type: Value, value: 1}}})",
                                          name));
  }

  Allow("reader", "nodes,pods");
  const Certificates tls;
  RunningEstimator estimator(tls.ServerFlags() +
                             Arguments{"--kubeconfig=" + Kubeconfig("token: reader-token")});
  ASSERT_TRUE(estimator.BecomesReady());
  EXPECT_THAT(estimator.process().Errors(), testing::Not(HasSubstr("autoscalers")));
  const auto client =
      client::Connect(estimator.address(), {.tls = tls.Client().tls, .timeout = absl::Minutes(1)})
          .value();
  EXPECT_THAT(client->ExplainHpas({}),
              Fails(absl::StatusCode::kFailedPrecondition, "cannot list horizontalpodautoscalers"));

  Allow("reader", "horizontalpodautoscalers,rollouts,rollouts/scale", "get,list");
  const Arguments remote =
      tls.ClientFlags() + Arguments{"--estimator-address=" + estimator.address()};
  const json items = Ask(remote + Arguments{"-A"});
  EXPECT_EQ(items.at(0)["reason"], "FailedGetScale");
  EXPECT_THAT(items[0]["warnings"].dump(), HasSubstr("not found"));
  const json& web = items.at(1);
  EXPECT_EQ(web["desiredReplicas"], 2);
  EXPECT_EQ(web["placedReplicas"], 1);
  EXPECT_EQ(web["reachableReplicas"], 4);
  EXPECT_THAT(web["warnings"][0],
              HasSubstr("does not serve metrics.k8s.io; is metrics-server installed?"));
  EXPECT_THAT(web["warnings"][1], HasSubstr("does not serve external.metrics.k8s.io"));
  EXPECT_EQ(Ask(remote + Arguments{"web"}), json::array({web}));

  const std::string saved =
      RunToEnd({ProgramPath("plimsoll"), "snapshot", "--hpa", "--kubeconfig=" + Kubeconfig()})
          .output;
  for (const char* key : {"currentReplicas", "reachableReplicas", "warnings"})
    EXPECT_EQ(Ask({"web", "--snapshot=-"}, saved).at(0)[key], web[key]);
}

}  // namespace
}  // namespace plimsoll::test

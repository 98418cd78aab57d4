// The programs, run as the chart runs them.

#include <re2/re2.h>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "test/e2e/autoscaler/fixture.h"
#include "test/e2e/deploy/pod.h"
#include "test/e2e/deploy/prometheus.h"
#include "test/e2e/deploy/release.h"
#include "test/harness/karmada.h"

namespace plimsoll::test {
namespace {

class ChartPrograms : public AutoscalingTest {
 protected:
  std::unique_ptr<TestCloud> NewCloud() override { return TestCloud::NewClusterApi(*this); }

  void SetUp() override {
    for (const char* program : {"helm", "bwrap", "prometheus", "promtool"}) NeedProgram(program);
    AutoscalingTest::SetUp();
    if (IsSkipped() || HasFatalFailure()) return;
    Create("/api/v1/namespaces", "metadata: {name: karmada-system}");
    karmada_.Start();
    InstallKarmada(karmada_);
  }

  // `host` is what runs the pods.
  void Deploy(ControlPlane& host, const std::string& values, const Arguments& programs) {
    CreateTlsSecrets(host);
    CreateSecret(host, "karmada-descheduler-config",
                 {{"karmada.config", GrantFromAfar(karmada_, "descheduler")}});
    const Finished helm = Helm(host, "install",
                               With(json::parse(R"({
      "tls": {"serverSecret": "server", "clientSecret": "client",
        "keys": {"cert": "karmada.crt", "key": "karmada.key"}},
      "estimator": {"allowedClientNames": ["plimsoll-client"]},
      "descheduler": {"enabled": true,
        "extraArgs": ["--descheduling-interval=200ms", "--unschedulable-threshold=1s"]}})"),
                                    values)
                                   .dump());
    ASSERT_EQ(helm.exit_code, 0) << helm.errors;
    for (const std::string& program : programs) {
      const auto [pod, is_new] =
          pods_.try_emplace(program, host, kReleaseNamespace, "plimsoll-" + program);
      ASSERT_TRUE(pod->second.PassesProbes()) << program;
    }
  }

  // The Deployment "stuck" has a pod that fits nowhere, and its binding should lose it.
  void ExpectTheDeschedulerToCut() {
    json deployment = With(DaemonSetManifest("stuck", "1000"), R"({"kind": "Deployment"})");
    json set = With(deployment, R"({"kind": "ReplicaSet"})");
    const json owner = Create("/apis/apps/v1/namespaces/default/deployments", deployment.dump());
    set["metadata"]["ownerReferences"].push_back({{"apiVersion", "apps/v1"},
                                                  {"kind", "Deployment"},
                                                  {"name", "stuck"},
                                                  {"uid", owner["metadata"]["uid"]},
                                                  {"controller", true}});
    Create(kReplicaSets, set.dump());
    karmada_.Create(
        "/apis/cluster.karmada.io/v1alpha1/clusters",
        "{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: member1}}");
    // So that there are errors to count.
    JoinCluster(karmada_, "gone", FreePort());
    const json one_short = {{"replicas", 1}, {"readyReplicas", 0}};
    karmada_.Create(kBindings,
                    BindingOf("stuck", {{"member1", 1, one_short}, {"gone", 1, one_short}}).dump());
    EXPECT_TRUE(Eventually([&] {
      return karmada_.Get(absl::StrCat(kBindings, "/stuck"))["spec"]["clusters"][0].value(
                 "replicas", 0) == 0;
    }));
  }

  void ExpectNothingRefused() {
    for (const auto& [program, pod] : pods_)
      EXPECT_THAT(absl::AsciiStrToLower(pod.Log()), testing::Not(testing::HasSubstr("forbidden")))
          << program;
  }

  // Installs only the roles in `cluster`, and gives that program's kubeconfig for it.
  static std::string GrantFromAfar(ControlPlane& cluster, const std::string& program) {
    json values = {{"rbacOnly", true}, {"estimator", {{"enabled", false}}}};
    values[program]["enabled"] = true;
    EXPECT_EQ(Helm(cluster, "install", values.dump()).errors, "");
    return Contents(cluster.Kubeconfig(
        "token: " + TokenOf(cluster, kReleaseNamespace, "plimsoll-" + program),
        absl::StrCat("server: '", cluster.Url(), "', certificate-authority-data: ",
                     absl::Base64Escape(Contents(cluster.certificates().Path("ca.crt"))))));
  }

  // Each panel shows something, and each alert looks at series that exist.
  void ExpectMonitoringToWork() {
    std::vector<int> ports;
    for (const auto& [program, pod] : pods_) {
      ports.push_back(pod.Port("metrics"));
      const Finished lint =
          RunToEnd({"promtool", "check", "metrics"}, HttpGet(ports.back(), "/metrics").body);
      // 3 is for style, such as the names that come from Cluster Autoscaler.
      EXPECT_THAT(lint.exit_code, testing::AnyOf(0, 3)) << lint.errors;
    }
    const Prometheus prometheus(ports);
    ASSERT_TRUE(prometheus.Answers("sum(up) == 3"));
    std::string queries;
    const json rules = prometheus.Ask("rules")["groups"].at(0)["rules"];
    for (const json& rule : rules) absl::StrAppend(&queries, rule.value("query", ""), "\n");
    const json dashboard =
        json::parse(Contents(SourcePath("deploy/chart/monitoring/dashboard.json")));
    for (const json& panel : dashboard["panels"]) {
      for (const json& target : panel.value("targets", json::array())) {
        const std::string query = absl::StrReplaceAll(
            target.value("expr", ""), {{"$__rate_interval", "1m"}, {"$job", "plimsoll"}});
        ASSERT_TRUE(prometheus.Answers(query)) << query;
        absl::StrAppend(&queries, query, "\n");
      }
    }
    re2::StringPiece rest(queries);
    int selectors = 0;
    for (std::string selector;
         RE2::FindAndConsume(&rest, R"(\b((?:up\b|\w+_\w+_\w+)(?:\{[^}]*\})?))", &selector);
         ++selectors)
      ASSERT_TRUE(prometheus.Answers(selector)) << selector;
    EXPECT_GT(selectors, rules.size() + dashboard["panels"].size());
  }

  ControlPlane karmada_;
  std::map<std::string, Pod> pods_;
};

TEST_F(ChartPrograms, DoTheirWorkWithTheirOwnAccountsAndPrometheusSeesIt) {
  ASSERT_NO_FATAL_FAILURE(SpreadThinly({.name = "small", .min_size = 1, .target = 2}));
  ASSERT_NO_FATAL_FAILURE(Deploy(*this, R"({
    "estimator": {"clusterName": "member1", "readsHpas": true, "headroom": [{"apiVersion": "plimsoll/v1",
      "kind": "PodShape", "metadata": {"name": "small"}, "spec": {"requests": {"cpu": 1}}}]},
    "autoscaler": {"enabled": true, "extraArgs": ["--scan-interval=200ms",
      "--scale-down-unneeded-time=1s", "--node-delete-delay-after-taint=0s"]}})",
                                 {"estimator", "descheduler", "autoscaler"}));
  EXPECT_TRUE(NodesBecome(1));
  ScaleApp("web", 6);
  EXPECT_TRUE(PodsRun(6));
  EXPECT_TRUE(Records("TriggeredScaleUp Pod"));
  EXPECT_THAT(Status(), testing::HasSubstr("small"));
  ExpectTheDeschedulerToCut();
  ExpectMonitoringToWork();
  ExpectNothingRefused();
}

TEST_F(ChartPrograms, ServeAFleetFromAnotherCluster) {
  ControlPlane host;
  host.Start();
  host.Create("/api/v1/namespaces", "metadata: {name: karmada-system}");
  CreateSecret(host, "members", {{"member1", GrantFromAfar(*this, "estimator")}});
  ASSERT_NO_FATAL_FAILURE(
      Deploy(host, R"({"estimator": {"members": ["member1"], "membersSecret": "members"}})",
             {"estimator", "descheduler"}));
  cloud_->AddGroup({.name = "small", .target = 1});
  ExpectTheDeschedulerToCut();
  ExpectNothingRefused();
}

}  // namespace
}  // namespace plimsoll::test

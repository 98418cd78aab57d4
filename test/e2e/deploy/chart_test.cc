// What the chart makes, on a real API server.

#include <gmock/gmock.h>

#include <set>

#include "absl/strings/substitute.h"
#include "test/e2e/deploy/release.h"
#include "test/harness/control_plane_fixture.h"

namespace plimsoll::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSupersetOf;

class Chart : public ControlPlaneTest {
 protected:
  void SetUp() override {
    NeedProgram("helm");
    ControlPlaneTest::SetUp();
    if (IsSkipped() || HasFatalFailure()) return;
    Create("/api/v1/namespaces", R"(
metadata: {name: karmada-system, labels: {pod-security.kubernetes.io/enforce: restricted}})");
  }

  void Install(const std::string& values) {
    const Finished helm = Helm(*this, "install", values);
    ASSERT_EQ(helm.exit_code, 0) << helm.errors;
    EXPECT_THAT(helm.errors, testing::Not(HasSubstr("unknown field")));
  }
  json Items(const std::string& api, const std::string& resource) {
    return Get(absl::StrCat(api, "/namespaces/karmada-system/", resource))["items"];
  }
  // Of the pods with all these labels, the programs.
  std::multiset<std::string> Selected(const json& labels) {
    std::string query = "pods?labelSelector=app.kubernetes.io/component";
    for (const auto& [key, value] : labels.items())
      absl::StrAppend(&query, ",", key, "=", value.get<std::string>());
    std::multiset<std::string> programs;
    for (const json& pod : Items("/api/v1", query))
      programs.insert(pod["spec"]["containers"][0].value("name", ""));
    return programs;
  }
  bool May(const std::string& program, const std::string& attributes) {
    return Create(
        "/apis/authorization.k8s.io/v1/subjectaccessreviews",
        absl::Substitute("spec: {user: 'system:serviceaccount:karmada-system:plimsoll-$0',"
                         " resourceAttributes: {$1}}",
                         program, attributes))["status"]["allowed"];
  }
};

TEST_F(Chart, RefusesAMisspeltValue) {
  const std::string good =
      R"({"tls": {"plaintext": true}, "estimator": {"clusterName": "a", "replicas": 1}})";
  EXPECT_EQ(Helm(*this, "template", good, {"--set=global.anything=1"}).exit_code, 0);
  for (const std::string key :
       {"estimater.port", "estimator.clustername", "common.replica", "image.tags",
        "tls.certManager.enable", "tls.keys.crt", "descheduler.dryRun",
        "autoscaler.provisioningRequest", "monitoring.alert", "networkPolicy.enable"}) {
    const Finished helm = Helm(*this, "template", good, {"--set=" + key + "=x"});
    EXPECT_NE(helm.exit_code, 0) << key;
    EXPECT_THAT(helm.errors,
                HasSubstr(key == "estimater.port" ? "estimater" : key.substr(key.rfind('.') + 1)));
  }
}

TEST_F(Chart, InstallsEveryPartInARestrictedNamespace) {
  DefineKind("cert-manager.io/v1", "Certificate", "certificates");
  DefineKind("cert-manager.io/v1", "Issuer", "issuers");
  DefineKind("monitoring.coreos.com/v1", "ServiceMonitor", "servicemonitors");
  DefineKind("monitoring.coreos.com/v1", "PrometheusRule", "prometheusrules");
  StartControllers("deployment-controller,replicaset-controller,disruption-controller");
  ASSERT_NO_FATAL_FAILURE(Install(R"({"tls": {"certManager": {"enabled": true}},
    "estimator": {"members": ["east", "west"], "membersSecret": "members"},
    "descheduler": {"enabled": true},
    "autoscaler": {"enabled": true, "estimatorAddress": "elsewhere"},
    "monitoring": {"serviceMonitor": true, "alerts": true, "dashboard": true},
    "networkPolicy": {"enabled": true, "scrapers": []}})"));

  ASSERT_TRUE(Eventually([&] { return Items("/api/v1", "pods").size() == 6; }));
  std::set<std::string> secrets;
  for (const json& pod : Items("/api/v1", "pods")) {
    EXPECT_EQ(pod["spec"]["containers"][0]["securityContext"]["readOnlyRootFilesystem"], true);
    for (const json& volume : pod["spec"]["volumes"])
      secrets.insert(volume["secret"].value("secretName", ""));
  }
  EXPECT_TRUE(Eventually([&] {
    return std::ranges::count_if(
               Items("/apis/policy/v1", "poddisruptionbudgets").get<json::array_t>(),
               [](const json& each) { return each["status"]["expectedPods"] == 2; }) == 3;
  }));

  std::map<std::string, json> certificates;
  for (const json& each : Items("/apis/cert-manager.io/v1", "certificates"))
    certificates[each["spec"]["secretName"]] = each["spec"];
  EXPECT_THAT(secrets, IsSupersetOf({"plimsoll-server", "plimsoll-client"}));
  EXPECT_EQ(certificates.at("plimsoll-client")["issuerRef"]["name"], "plimsoll-ca");
  for (const std::string name : {"karmada-scheduler-estimator-east",
                                 "karmada-scheduler-estimator-west", "plimsoll-estimator"}) {
    EXPECT_THAT(
        Selected(Get("/api/v1/namespaces/karmada-system/services/" + name)["spec"]["selector"]),
        ElementsAre("estimator", "estimator"));
    EXPECT_THAT(
        certificates.at("plimsoll-server")["dnsNames"].get<Arguments>(),
        IsSupersetOf({name + ".karmada-system.svc", name + ".karmada-system.svc.cluster.local"}));
  }

  // With no scrapers, only the estimator's gRPC port is open.
  std::vector<json> open_ports;
  for (const json& policy : Items("/apis/networking.k8s.io/v1", "networkpolicies")) {
    EXPECT_EQ(Selected(policy["spec"]["podSelector"]["matchLabels"]).size(), 2);
    for (const json& rule : policy["spec"].value("ingress", json::array()))
      open_ports.push_back(rule["ports"][0]["port"]);
  }
  EXPECT_THAT(open_ports, ElementsAre("grpc"));

  const json monitor = Items("/apis/monitoring.coreos.com/v1", "servicemonitors").at(0);
  EXPECT_EQ(Selected(monitor["spec"]["selector"]["matchLabels"]).size(), 6);
  EXPECT_THAT(Items("/apis/monitoring.coreos.com/v1", "prometheusrules").dump(),
              HasSubstr("{{ $labels.cluster }} is out of contact"));
  EXPECT_EQ(Get("/api/v1/namespaces/karmada-system/configmaps/plimsoll")["data"]["plimsoll.json"],
            Contents(SourcePath("deploy/chart/monitoring/dashboard.json")));
  // Their clusters are elsewhere.
  EXPECT_FALSE(May("estimator", "verb: list, resource: pods"));
  EXPECT_FALSE(May("descheduler", "verb: create, resource: events"));
}

TEST_F(Chart, RunsInTheManagementClusterForAWorkloadCluster) {
  ASSERT_NO_FATAL_FAILURE(Install(R"({"tls": {"plaintext": true},
    "estimator": {"members": ["prod"], "membersSecret": "members"},
    "autoscaler": {"enabled": true, "workloadKubeconfigSecret": "prod-kubeconfig", "clusterApiGroup": "machine.openshift.io"}})"));
  const json pod = Get(
      "/apis/apps/v1/namespaces/karmada-system/deployments/plimsoll-autoscaler")["spec"]["template"]
                                                                                ["spec"];
  EXPECT_THAT(pod["containers"][0]["args"].get<Arguments>(),
              IsSupersetOf({"--kubeconfig=/etc/plimsoll/workload/value",
                            "--clusterapi-cloud-config-authoritative"}));
  EXPECT_EQ(pod["containers"][0]["env"].dump(),
            R"([{"name":"CAPI_GROUP","value":"machine.openshift.io"}])");
  EXPECT_THAT(pod["volumes"].dump(), HasSubstr("prod-kubeconfig"));
  EXPECT_TRUE(Eventually([&] {
    return May("autoscaler", "verb: list, group: machine.openshift.io, resource: clusters");
  }));
  EXPECT_FALSE(May("autoscaler", "verb: list, resource: nodes"));
}

TEST_F(Chart, GrantsNoMoreThanTheProgramsUse) {
  ASSERT_NO_FATAL_FAILURE(Install(R"({"rbacOnly": true, "descheduler": {"enabled": true},
    "autoscaler": {"enabled": true, "dryRun": true}})"));
  EXPECT_THAT(Items("/apis/apps/v1", "deployments"), testing::IsEmpty());
  const std::string lease =
      "verb: update, group: coordination.k8s.io, resource: leases, namespace: karmada-system, "
      "name: ";
  ASSERT_TRUE(Eventually([&] {
    return May("descheduler", lease + "karmada-descheduler") &&
           May("estimator", "verb: list, resource: pods") &&
           May("autoscaler", "verb: list, resource: nodes");
  }));
  for (const char* program : {"estimator", "descheduler", "autoscaler"}) {
    for (const std::string& attributes :
         Arguments{"verb: list, resource: secrets", "verb: list, resource: configmaps",
                   "verb: delete, resource: pods", "verb: update, resource: nodes",
                   "verb: create, resource: pods, subresource: eviction",
                   "verb: list, group: autoscaling, resource: horizontalpodautoscalers",
                   lease + "karmada-scheduler"}) {
      EXPECT_FALSE(May(program, attributes)) << program << " " << attributes;
    }
  }
}

TEST_F(Chart, LetsAnAutoscalerWithNoProviderTouchNoNode) {
  ASSERT_NO_FATAL_FAILURE(
      Install(R"({"rbacOnly": true, "autoscaler": {"enabled": true, "cloudProvider": "none"}})"));
  const std::string lease =
      "verb: update, group: coordination.k8s.io, resource: leases, namespace: kube-system, name: ";
  ASSERT_TRUE(Eventually([&] {
    return May("autoscaler", lease + "plimsoll-provisioning") &&
           May("autoscaler", "verb: watch, resource: podtemplates") &&
           May("autoscaler",
               "verb: update, group: autoscaling.x-k8s.io, resource: provisioningrequests, "
               "subresource: status");
  }));
  for (const std::string& attributes : Arguments{
           "verb: list, resource: nodes", "verb: update, resource: nodes",
           "verb: create, resource: pods, subresource: eviction", lease + "cluster-autoscaler"})
    EXPECT_FALSE(May("autoscaler", attributes)) << attributes;
}

TEST_F(Chart, MergesAProgramsValuesOverTheCommonOnesAndTakesEmptyOnes) {
  const Finished helm =
      Helm(*this, "install", R"({"tls": {"plaintext": true},
    "image": {"pullSecrets": ["registry"]},
    "common": {"extraArgs": ["-v=2"], "resources": {"limits": {"memory": "8Gi"}}},
    "estimator": {"clusterName": "a", "extraArgs": ["--parallelism=2"],
                  "resources": {"limits": {"cpu": "3"}}}})",
           {"--set=estimator.replicas=null,common.secrets=null,common.podLabels=null,"
            "monitoring.labels=null,bindAddress=null"});
  ASSERT_EQ(helm.exit_code, 0) << helm.errors;
  const json spec = Items("/apis/apps/v1", "deployments").at(0)["spec"];
  const json& container = spec["template"]["spec"]["containers"][0];
  EXPECT_EQ(spec["replicas"], 2);
  EXPECT_EQ(spec["template"]["spec"]["imagePullSecrets"][0]["name"], "registry");
  EXPECT_EQ(container["resources"]["limits"].dump(), R"({"cpu":"3","memory":"8Gi"})");
  EXPECT_THAT(container["args"].get<Arguments>(), IsSupersetOf({"-v=2", "--parallelism=2"}));
}

TEST_F(Chart, NamesTheValueThatIsMissingOrInConflict) {
  const json good = {{"tls", {{"serverSecret", "server"}}}, {"estimator", {{"clusterName", "a"}}}};
  EXPECT_EQ(Helm(*this, "template", good.dump()).exit_code, 0);
  for (const auto& [change, message] : std::map<std::string, std::string>{
           {R"({"image": {"repository": ""}})", "set image.repository"},
           {R"({"tls": {"serverSecret": ""}})", "set tls.serverSecret"},
           {R"({"image": {"tag": 1.10}})", "tag"},
           {R"({"estimator": {"clusterName": "Member_A"}})", "a Service's name has at most"},
           {R"({"tls": {"plaintext": true}})", "set only one of"},
           {R"({"descheduler": {"enabled": true}})", "set tls.clientSecret"},
           {R"({"estimator": {"clusterName": ""}})", "set either estimator.clusterName"},
           {R"({"estimator": {"membersSecret": "members"}})", "set either estimator.clusterName"},
           {R"({"estimator": {"clusterName": "", "members": ["a"], "membersSecret": "members"},
                "autoscaler": {"enabled": true}})",
            "needs an estimator of this cluster"}}) {
    EXPECT_THAT(Helm(*this, "template", With(good, change).dump()).errors, HasSubstr(message));
  }
}

}  // namespace
}  // namespace plimsoll::test

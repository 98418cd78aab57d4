// The what-ifs on a real API server: directly, through an estimator, from a saved snapshot and for
// many clusters.

#include <gmock/gmock.h>

#include "absl/strings/str_replace.h"
#include "test/harness/control_plane_fixture.h"
#include "test/harness/kubelets.h"

namespace plimsoll::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

// It leaves out as many defaults as it can, and spells values as the API server does not.
constexpr const char* kRichDeployment = R"(
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata:
      labels: {app: web}
      annotations: {}
    spec:
      serviceAccountName: web
      automountServiceAccountToken: false
      imagePullSecrets: []
      nodeSelector: {}
      affinity: {}
      hostNetwork: false
      initContainers:
      - {name: setup, image: "registry.example:5000/setup", resources: {}, securityContext: {}}
      containers:
      - name: app
        image: app:1
        imagePullPolicy: IfNotPresent
        ports: [{containerPort: 8080, name: http}]
        env:
        - {name: PASSWORD, value: hunter2}
        - {name: EMPTY, value: ""}
        - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
        - {name: MEMORY, valueFrom: {resourceFieldRef: {resource: limits.memory}}}
        resources:
          requests: {cpu: 1.5, memory: 1024Mi}
        livenessProbe: {httpGet: {port: http}, initialDelaySeconds: 0}
        readinessProbe: {grpc: {port: 8080}, periodSeconds: 5}
        lifecycle: {preStop: {httpGet: {port: 8080, path: /stop}}}
        volumeMounts: [{name: config, mountPath: /config, readOnly: false}]
      volumes:
      - {name: config, configMap: {name: config}}
      - {name: secret, secret: {secretName: secret, defaultMode: 0440}}
      - {name: scratch, emptyDir: {sizeLimit: 1000M}}
      - {name: plain}
      - {name: host, hostPath: {path: /var/log}}
      - name: token
        projected:
          sources:
          - serviceAccountToken: {path: token}
          - downwardAPI: {items: [{path: labels, fieldRef: {fieldPath: metadata.labels}}]}
)";

class LiveWhatIf : public ControlPlaneTest {
 protected:
  // Two nodes, each too full for a second pod of the Deployment.
  void SetUp() override {
    ControlPlaneTest::SetUp();
    if (IsSkipped() || HasFatalFailure()) return;
    StartScheduler();
    StartControllers("deployment,replicaset");
    kubelets_.emplace(*this);
    for (const char* node : {"a", "b"}) CreateNode(node, "2");
    Create(kDeployments, kRichDeployment);
    AwaitStatus("readyReplicas", 2);
  }

  void AwaitStatus(const char* field, int value) {
    ASSERT_TRUE(Eventually([&] {
      return Get(std::string(kDeployments) + "/web")["status"].value(field, 0) == value;
    }));
  }
  static std::string Changed(const std::string& from, const std::string& to) {
    return absl::StrReplaceAll(kRichDeployment, {{from, to}});
  }
  static Finished Plimsoll(const Arguments& arguments, const std::string& input = "") {
    return RunToEnd(Arguments{ProgramPath("plimsoll")} + arguments, input);
  }
  static json Roll(const Arguments& source, const std::string& release) {
    const Finished run = Plimsoll(Arguments{"rollout", "-f-", "-ojson"} + source, release);
    EXPECT_LT(run.exit_code, 2) << run.errors;
    return json::parse(run.output);
  }

  static constexpr const char* kDeployments = "/apis/apps/v1/namespaces/default/deployments";
  std::optional<Kubelets> kubelets_;
};

TEST_F(LiveWhatIf, EverySourceTellsAChangedTemplateFromTheSameOne) {
  const Arguments live = {"--kubeconfig", Kubeconfig()};
  const std::string saved = Plimsoll(Arguments{"snapshot"} + live).output;
  EXPECT_THAT(saved, testing::Not(HasSubstr("hunter2")));
  const Arguments snapshot = {"--snapshot", dir().Write("saved.yaml", saved)};
  const RunningEstimator watching(live);
  const RunningEstimator loaded(snapshot);
  ASSERT_TRUE(watching.BecomesReady() && loaded.BecomesReady());

  for (const Arguments& source : {live,
                                  snapshot,
                                  {"--estimator-address", watching.address()},
                                  {"--estimator-address", loaded.address()}}) {
    SCOPED_TRACE(source[0]);
    const json same = Roll(source, kRichDeployment);
    EXPECT_EQ(same["workloads"][0]["change"], "unchanged");
    EXPECT_EQ(same["exact"], true);
    for (const auto& [from, to] :
         {std::pair("app:1", "app:2"), std::pair("hunter2", "hunter3"),
          std::pair("Token: false", "Token: true"), std::pair("IfNotPresent", "Always"),
          std::pair("0440", "0400"), std::pair(", periodSeconds: 5", "")})
      EXPECT_EQ(Roll(source, Changed(from, to))["completes"], false) << to;

    const Finished lost = Plimsoll(Arguments{"survive", "--lose=a", "--strict"} + source);
    EXPECT_EQ(lost.exit_code, 1) << lost.errors;
    EXPECT_THAT(lost.output, HasSubstr("1 pod stranded"));
    EXPECT_THAT(Plimsoll(Arguments{"fit", "--cpu=1", "--preempt"} + source).output,
                HasSubstr("0 more replicas fit with preemption"));
  }
  EXPECT_THAT(watching.Get("/metrics").body, HasSubstr("Rollout"));
}

TEST_F(LiveWhatIf, AStuckRolloutStaysStuckAndRollingItBackCostsNothing) {
  const std::string next = Changed("app:1", "app:2");
  ASSERT_EQ(Request("PUT", std::string(kDeployments) + "/web", next).status, 200);
  AwaitStatus("replicas", 3);
  kubelets_->AwaitQuiet(absl::Seconds(1));
  const Arguments live = {"--kubeconfig", Kubeconfig()};
  for (const Arguments& source :
       {live,
        {"--snapshot", dir().Write("saved.yaml", Plimsoll(Arguments{"snapshot"} + live).output)}}) {
    EXPECT_EQ(Roll(source, next)["completes"], false);
    EXPECT_EQ(Roll(source, kRichDeployment)["completes"], true);
  }
}

TEST_F(LiveWhatIf, AllClustersAnswerEachForItself) {
  const TempDir fleet;
  fleet.Write("east", Contents(Kubeconfig()));
  const Arguments all = {"--all-clusters", "--clusters-dir", fleet.Path("")};
  EXPECT_EQ(Roll(all, kRichDeployment)["items"][0]["completes"], true);
  EXPECT_EQ(Plimsoll(Arguments{"survive", "--lose=a"} + all).exit_code, 1);
  EXPECT_EQ(Plimsoll(Arguments{"survive", "--lose=zone=z"} + all).exit_code, 2);

  fleet.Write("west", Contents(Kubeconfig("token: wrong")));
  const Finished run = Plimsoll(Arguments{"survive", "--lose=a", "-ojson"} + all);
  EXPECT_EQ(run.exit_code, 2);
  const json items = json::parse(run.output)["items"];
  EXPECT_EQ(items[0]["strandedPods"], 1);
  EXPECT_EQ(items[1]["cluster"], "west");
  EXPECT_TRUE(items[1].contains("error"));
}

}  // namespace
}  // namespace plimsoll::test

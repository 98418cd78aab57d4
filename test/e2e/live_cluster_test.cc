// The real server on a real control plane.

#include <csignal>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "test/harness/control_plane_fixture.h"
#include "test/harness/matchers.h"

namespace plimsoll::test {
namespace {

using testing::HasSubstr;

const std::string kPods = "/api/v1/namespaces/default/pods";
const std::string kApps = "/apis/apps/v1/namespaces/default";

class LiveCluster : public ControlPlaneTest {
 protected:
  // With the flags of Karmada's stock manifest.
  void StartEstimator(const std::string& user = "token: admin-token", const Arguments& flags = {}) {
    estimator_.emplace(grpc_certificates_.ServerFlags() + flags +
                           Arguments{"--kubeconfig=" + Kubeconfig(user), "--logging-format=json",
                                     "--v=4", "--feature-gates=AllAlpha=true,AllBeta=true"},
                       grpc_certificates_.Client());
    ASSERT_TRUE(estimator_->BecomesReady());
  }

  static absl::StatusOr<int> Settled(int want, const std::function<absl::StatusOr<int>()>& ask) {
    Eventually([&] { return ask().value_or(-1) == want; });
    return ask();
  }
  void ExpectCpus(int want, const char* after) {
    EXPECT_THAT(Settled(want, [&] { return estimator_->Replicas("1", "default"); }), Gives(want))
        << after;
  }
  void ExpectStuck(int want, const std::string& api_version, const std::string& kind,
                   const std::string& name) {
    EXPECT_THAT(Settled(want, [&] { return estimator_->Unschedulable(api_version, kind, name); }),
                Gives(want))
        << kind;
  }

  static std::string Replicated(const std::string& name, int replicas, const std::string& cpu) {
    return absl::Substitute(R"(
metadata: {name: $0}
spec:
  replicas: $1
  selector: {matchLabels: {app: $0}}
  template:
    metadata: {labels: {app: $0}}
    spec: {containers: [{name: app, image: one, resources: {requests: {cpu: "$2"}}}]}
)",
                            name, replicas, cpu);
  }

  Certificates grpc_certificates_;
  std::optional<RunningEstimator> estimator_;
};

TEST_F(LiveCluster, FollowsNodesAndPods) {
  CreateNode("a", "8");
  CreatePod("first", "a", "1");
  StartEstimator();
  EXPECT_THAT(estimator_->Replicas("1"), Gives(7)) << "ready means synced";

  CreatePod("early", "b", "1");
  CreateNode("b", "4");
  ExpectCpus(10, "a node that came after its pod");
  Patch("/api/v1/nodes/b", R"({"spec": {"unschedulable": true}})");
  ExpectCpus(7, "a cordon");
  Patch("/api/v1/nodes/b", R"({"spec": {"unschedulable": false}})");
  ExpectCpus(10, "its end");
  Patch("/api/v1/nodes/b", R"({"spec": {"taints": [{"key": "a", "effect": "NoSchedule"}]}})");
  ExpectCpus(7, "a taint");
  Delete("/api/v1/nodes/b");
  Patch("/api/v1/nodes/a/status", R"({"status": {"allocatable": {"cpu": "6"}}})");
  ExpectCpus(5, "a node that shrank");

  ASSERT_EQ(Request("DELETE", kPods + "/first").status, 200);
  CreatePod("unbound", "", "1");
  CreatePod("second", "a", "2");
  ExpectCpus(3, "a terminating, an unbound and a bound pod");
  Delete(kPods + "/first");
  ExpectCpus(4, "a deletion");
  Patch(kPods + "/second/status", R"({"status": {"containerStatuses": [{"name": "app",
      "allocatedResources": {"cpu": "5"}, "resources": {"requests": {"cpu": "2"}}}]}})");
  ExpectCpus(1, "a resize");
  Patch(kPods + "/second/status", R"({"status": {"phase": "Succeeded"}})");
  ExpectCpus(6, "a pod that finished");
}

TEST_F(LiveCluster, RefusesAClientWithNoCertificateOrAForeignOne) {
  CreateNode("a", "8");
  StartEstimator();
  const Certificates foreign;
  const std::string ca = grpc_certificates_.Path("ca.crt");
  for (const TlsFiles& tls :
       {TlsFiles{}, TlsFiles{.ca = ca},
        TlsFiles{foreign.Path("client.crt"), foreign.Path("client.key"), ca}}) {
    estimator_->CallAs({.tls = tls});
    EXPECT_THAT(estimator_->Replicas("1"), Fails(absl::StatusCode::kUnavailable, ""));
  }
  estimator_->CallAs(grpc_certificates_.Client());
  EXPECT_THAT(estimator_->Replicas("1"), Gives(8));
}

TEST_F(LiveCluster, CountsADeploymentsReallyUnschedulablePods) {
  StartScheduler();
  StartControllers("deployment-controller,replicaset-controller");
  CreateNode("a", "5");
  StartEstimator();
  ASSERT_THAT(estimator_->Replicas("2"), Gives(2));
  EXPECT_THAT(estimator_->Unschedulable("apps/v1", "Deployment", "web"),
              Fails(absl::StatusCode::kNotFound, "web"));

  Create(
      kApps + "/deployments",
      Replicated("web", 5, "2") + "  strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}");
  ExpectStuck(3, "apps/v1", "Deployment", "web");
  EXPECT_THAT(estimator_->Replicas("2"), Gives(0));
  EXPECT_THAT(estimator_->Unschedulable("apps/v1", "Deployment", "web", absl::Hours(1)), Gives(0));

  // The templates differ only in a field that the schema does not declare.
  const std::string old_set = Get(kApps + "/replicasets")["items"][0]["metadata"]["name"];
  const auto set_image = [&](const std::string& image) {
    Patch(kApps + "/deployments/web", R"({"spec": {"template": {"spec": {"containers": [
        {"name": "app", "resources": {"requests": {"cpu": "2"}}, "image": ")" +
                                          image + "\"}]}}}}");
  };
  set_image("two");
  ExpectStuck(1, "apps/v1", "Deployment", "web");
  ExpectStuck(3, "apps/v1", "ReplicaSet", old_set);

  CreateNode("b", "100");
  ExpectStuck(0, "apps/v1", "Deployment", "web");
}

TEST_F(LiveCluster, CountsTheUnschedulablePodsOfOtherKinds) {
  StartScheduler();
  StartControllers("statefulset-controller,job-controller");
  CreateNode("a", "1");
  StartEstimator();
  Create(kApps + "/statefulsets", Replicated("db", 3, "2") + "  podManagementPolicy: Parallel");
  Create("/apis/batch/v1/namespaces/default/jobs", R"(
metadata:
  name: step
  ownerReferences: [{apiVersion: example.com/v1, kind: Pipeline, name: nightly, uid: "1", controller: true}]
spec:
  parallelism: 2
  template: {spec: {restartPolicy: Never, containers: [{name: a, image: a, resources: {requests: {cpu: 2}}}]}}
)");
  ExpectStuck(3, "apps/v1", "StatefulSet", "db");
  ExpectStuck(2, "batch/v1", "Job", "step");
  ExpectStuck(2, "example.com/v1", "Pipeline", "nightly");
}

TEST_F(LiveCluster, AQuotaStopsPodsWhereTheCountSaid) {
  StartControllers("resourcequota-controller");
  CreateNode("a", "50");
  StartEstimator();
  Create("/api/v1/namespaces/default/resourcequotas",
         "{metadata: {name: q}, spec: {hard: {requests.cpu: 2500m}, scopes: [NotTerminating]}}");
  ExpectCpus(2, "a quota");
  CreatePod("one", "", "1");
  CreatePod("two", "", "1");
  EXPECT_THROW(CreatePod("three", "", "1"), std::runtime_error);
  ExpectCpus(0, "filling it");
  Delete("/api/v1/namespaces/default/resourcequotas/q");
  ExpectCpus(50, "deleting it");
}

TEST_F(LiveCluster, WarnsAndGoesOnWithoutTheRightToReadQuotas) {
  CreateNode("a", "8");
  Allow("reader", "nodes,pods");
  StartEstimator("token: reader-token");
  EXPECT_THAT(estimator_->Replicas("1", "default"), Gives(8));
  EXPECT_TRUE(estimator_->Logs("resourcequotas is forbidden"));
  EXPECT_THAT(
      estimator_->Get("/metrics").body,
      HasSubstr(
          R"(plimsoll_cluster_resource_hidden{cluster="member1",resource="resourcequotas"} 1)"));
  EXPECT_THAT(estimator_->process().Errors(), testing::Not(HasSubstr("reader-token")));
}

// The harness's calls name the Deployment default/web.
TEST_F(LiveCluster, AnswersKarmadaForTheWholeTemplateOnceItKnowsIt) {
  CreateNode("a", "8");
  CreateNode("b", "8");
  Create(kApps + "/statefulsets", Replicated("web", 1, "8"));
  StartEstimator("token: admin-token", {"--templates-kubeconfig=" + Kubeconfig()});
  ExpectCpus(16, "no such Deployment");

  Create(kApps + "/deployments", Replicated("web", 1, "2"));
  ExpectCpus(8, "a template that asks for more than the call");
  Patch(kApps + "/deployments/web", R"({"spec": {"template": {"spec": {
      "volumes": [{"name": "a", "persistentVolumeClaim": {"claimName": "sent-later"}}],
      "containers": [{"name": "a", "image": "a", "ports": [{"containerPort": 80, "hostPort": 80}]}]}}}})");
  ExpectCpus(2, "a host port");
  EXPECT_THAT(estimator_->Replicas("9"), Gives(0)) << "the plain count is lower";
  Delete(kApps + "/deployments/web");
  ExpectCpus(16, "deleting it");
}

TEST_F(LiveCluster, GivesThePlainCountWhileKarmadaIsOutOfReach) {
  CreateNode("a", "8");
  StartEstimator("token: admin-token",
                 {"--templates-kubeconfig=" +
                  Kubeconfig("", absl::StrCat("server: 'https://127.0.0.1:", FreePort(), "'"))});
  EXPECT_THAT(estimator_->Replicas("1"), Gives(8));
  EXPECT_THAT(estimator_->Get("/metrics").body,
              HasSubstr(R"(plimsoll_templates_synced{cluster="member1"} 0)"));
}

TEST_F(LiveCluster, ASavedSnapshotAnswersAlikeAndHoldsNoSecrets) {
  CreateNode("a", "8");
  Create(kApps + "/deployments", Replicated("web", 1, "2"));
  Create(kPods, R"(
metadata: {name: p, annotations: {note: hush-1}}
spec:
  nodeName: a
  volumes: [{name: a, secret: {secretName: hush-2}}]
  containers: [{name: a, image: hush-3, command: [hush-4], env: [{name: A, value: hush-5}], resources: {requests: {cpu: 3}}}]
)");
  const Arguments plimsoll = {ProgramPath("plimsoll")};
  const Arguments live = {"--kubeconfig", Kubeconfig()};
  const std::string file = dir().Path("saved.yaml");
  ASSERT_EQ(RunToEnd(plimsoll + live + Arguments{"snapshot", file}).exit_code, 0);
  EXPECT_THAT(Contents(file), testing::Not(HasSubstr("hush")));

  const Arguments fit = plimsoll + Arguments{"fit", "deploy/web", "-o", "json"};
  const std::string answer = RunToEnd(fit + live).output;
  EXPECT_EQ(nlohmann::json::parse(answer)["replicas"], 2);
  EXPECT_EQ(RunToEnd(fit + Arguments{"--snapshot", file}).output, answer);
  EXPECT_THAT(RunToEnd(fit + live + Arguments{"-n", "other"}).errors,
              HasSubstr("there is no Deployment"));
}

TEST_F(LiveCluster, ReadsAListOfSeveralPages) {
  for (int i = 0; i < 520; ++i) CreateNode(absl::StrCat("n", i), "1");
  StartEstimator();
  EXPECT_THAT(estimator_->Replicas("1"), Gives(520));
}

TEST_F(LiveCluster, CatchesUpAfterItsVersionHasExpired) {
  CreateNode("a", "8");
  CreateNode("b", "4");
  StartEstimator();
  KillApiServer();
  EXPECT_TRUE(estimator_->Logs("a request to the API server failed"));
  EXPECT_THAT(estimator_->Replicas("1"), Gives(12)) << "from the last snapshot";

  // An API server can replay only the changes since its start.
  estimator_->process().Signal(SIGSTOP);
  StartApiServer();
  Delete("/api/v1/nodes/a");
  KillApiServer();
  StartApiServer();
  estimator_->process().Signal(SIGCONT);
  ExpectCpus(4, "a deletion that it never heard of");
  EXPECT_THAT(estimator_->Get("/metrics").body,
              HasSubstr(R"(plimsoll_cluster_lists_total{cluster="member1",resource="nodes"} 2)"));
}

}  // namespace
}  // namespace plimsoll::test

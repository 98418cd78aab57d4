// The fixture's API server stands in for Karmada's.

#include "client/descheduler/descheduler.h"

#include <atomic>
#include <csignal>
#include <list>

#include "absl/strings/str_cat.h"
#include "test/harness/control_plane_fixture.h"
#include "test/harness/karmada.h"
#include "test/harness/matchers.h"

namespace plimsoll::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

json Reports(int pods, int ready) { return {{"replicas", pods}, {"readyReplicas", ready}}; }

class Descheduling : public ControlPlaneTest {
 protected:
  void SetUp() override {
    ControlPlaneTest::SetUp();
    if (!IsSkipped() && !HasFatalFailure()) InstallKarmada(*this);
  }

  // A cluster whose estimator serves a file.
  RunningEstimator& Join(const std::string& name, const std::string& objects) {
    RunningEstimator& estimator = estimators_.emplace_back(
        Arguments{"--cluster-name=" + name, "--snapshot=" + dir().Write(name + ".yaml", objects)});
    JoinCluster(*this, name, estimator.port());
    return estimator;
  }

  json Bind(const json& binding) { return Create(kBindings, binding.dump()); }
  static std::string PathOf(const std::string& name) { return absl::StrCat(kBindings, "/", name); }
  void Report(const std::string& name, const json& status) {
    Patch(PathOf(name), json{{"status", BindingOf(name, {{"member1", 0, status},
                                                         {"member2", 0, Reports(2, 2)}})["status"]}}
                            .dump());
  }

  std::vector<int> Assigned(const std::string& name) {
    std::vector<int> replicas;
    const json binding = Get(PathOf(name));
    for (const json& cluster : binding["spec"]["clusters"]) replicas.push_back(cluster["replicas"]);
    return replicas;
  }
  bool Becomes(const std::string& name, const std::vector<int>& replicas) {
    return Eventually([&] { return Assigned(name) == replicas; });
  }

  // Each as "TYPE REASON KIND/NAME".
  std::vector<std::string> Events() {
    std::vector<std::string> events;
    const json list =
        Get("/api/v1/namespaces/default/events?fieldSelector=source=plimsoll-descheduler");
    for (const json& event : list["items"]) {
      events.push_back(absl::StrCat(event.value("type", ""), " ", event.value("reason", ""), " ",
                                    event["involvedObject"].value("kind", ""), "/",
                                    event["involvedObject"].value("name", "")));
    }
    return events;
  }

  // One round in this process, on a copy of the binding.
  bool RunRoundOn(const json& binding, const std::function<bool()>& leads) {
    descheduler::Options options;
    options.Complete();
    descheduler::Metrics metrics;
    descheduler::Descheduler descheduler(
        options, kube::ConnectionIn({.path = Kubeconfig()}).value(), leads, metrics);
    return descheduler.RunRound({std::make_shared<descheduler::Binding>(
                                    *descheduler::ReadBinding(binding, options.workload_kinds))},
                                {"member1"}, {});
  }

  std::list<RunningEstimator> estimators_;
};

TEST_F(Descheduling, CutsOnceForPodsThatTheRealSchedulerCannotPlace) {
  ControlPlane member;
  member.Start();
  member.StartScheduler();
  member.StartControllers("deployment-controller,replicaset-controller");
  member.CreateNode("a", "6");
  const std::string deployments = "/apis/apps/v1/namespaces/default/deployments";
  member.Create(deployments, R"(
metadata: {name: web}
spec:
  replicas: 5
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: app, image: web, resources: {requests: {cpu: "2"}}}]})");
  const Certificates tls;
  const RunningEstimator estimator(
      tls.ServerFlags() + Arguments{"--kubeconfig=" + member.Kubeconfig()}, tls.Client());
  const auto has_stuck = [&](int count) {
    return Eventually([&] {
      return estimator
                 .Unschedulable("apps/v1", "Deployment", "web", absl::Seconds(count > 0 ? 1 : 0))
                 .value_or(-1) == count;
    });
  };
  ASSERT_TRUE(has_stuck(2));

  // Three pods have a node, but only one is ready, so that the ready count hides no second cut.
  JoinCluster(*this, "member1", estimator.port());
  json expected =
      Bind(BindingOf("web", {{"member1", 5, Reports(5, 1)}, {"member2", 2, Reports(2, 2)}}));
  for (const auto& [name, strategy] :
       {std::pair("duplicated", R"({"replicaSchedulingType": "Duplicated"})"),
        std::pair("static",
                  R"({"replicaSchedulingType": "Divided", "replicaDivisionPreference": "Weighted",
                                "weightPreference": {"staticWeightList": [{"weight": 1}]}})")}) {
    json binding = BindingOf("web", {{"member1", 5, Reports(5, 1)}}, strategy);
    binding["metadata"]["name"] = name;
    Bind(binding);
  }
  Allow("reader", "clusters,resourcebindings");
  Allow("reader", "services,resourcebindings,leases", "get");
  Allow("reader", "resourcebindings,leases", "update");
  Allow("reader", "events,leases", "create");
  const RunningDescheduler descheduler(
      Kubeconfig("token: reader-token"),
      tls.ClientFlags() + Arguments{"--unschedulable-threshold=1s"});
  ASSERT_TRUE(Becomes("web", {3, 2}));
  ASSERT_TRUE(descheduler.RunsRounds(5));

  json cut = Get(PathOf("web"));
  expected["spec"]["clusters"][0]["replicas"] = 3;
  for (const char* key : {"resourceVersion", "generation", "managedFields"})
    expected["metadata"][key] = cut["metadata"][key];
  EXPECT_EQ(cut, expected);
  EXPECT_THAT(Assigned("duplicated"), ElementsAre(5));
  EXPECT_THAT(Assigned("static"), ElementsAre(5));
  EXPECT_THAT(Events(), UnorderedElementsAre("Normal DescheduleBindingSucceed ResourceBinding/web",
                                             "Normal DescheduleBindingSucceed Deployment/web"));
  EXPECT_EQ(descheduler.Metric(R"(replicas_taken_back_total{cluster="member1"})"), 2);
  EXPECT_EQ(descheduler.Metric("leader"), 1);
  EXPECT_EQ(descheduler.Get("/healthz").status, 200);
  EXPECT_EQ(descheduler.Get("/readyz").status, 200);

  for (const Arguments& source :
       {Arguments{"--kubeconfig=" + member.Kubeconfig()},
        tls.ClientFlags() + Arguments{"--estimator-address=" + estimator.address()}}) {
    const Finished shown = RunToEnd(Arguments{ProgramPath("plimsoll"), "unschedulable",
                                              "deployment/web", "--unschedulable-threshold=0s"} +
                                    source);
    EXPECT_THAT(shown.output, HasSubstr("Deployment default/web: 2 replicas unschedulable"))
        << shown.errors;
    EXPECT_THAT(shown.output, HasSubstr("1 Insufficient cpu"));
  }

  // The member catches up, without a word of how many pods it has. Then another pod is stuck.
  member.Patch(deployments + "/web", R"({"spec": {"replicas": 3}})");
  ASSERT_TRUE(has_stuck(0));
  Report("web", {{"readyReplicas", 1}});

  member.Patch("/api/v1/nodes/a/status", R"({"status": {"allocatable": {"cpu": "4"}}})");
  const std::string pods = "/api/v1/namespaces/default/pods/";
  member.Delete(pods + member.Get(pods)["items"][0]["metadata"].value("name", ""));

  ASSERT_TRUE(Becomes("web", {2, 2}));
  ASSERT_TRUE(descheduler.RunsRounds(5));
  EXPECT_THAT(Assigned("web"), ElementsAre(2, 2));
}

TEST_F(Descheduling, AKilledLeaderIsReplacedAndItsCutIsNotRepeated) {
  Join("member1", StuckWorkload("web", 2) + StuckWorkload("quiet", 2) + StuckWorkload("late", 1));
  Bind(BindingOf("web", {{"member1", 6, Reports(6, 1)}}));
  Bind(BindingOf("quiet", {{"member1", 6}}));
  const Arguments quick = {"--leader-elect-lease-duration=6s", "--leader-elect-renew-deadline=5s",
                           "--leader-elect-retry-period=100ms"};
  RunningDescheduler first(Kubeconfig(), quick);
  ASSERT_TRUE(first.RunsRounds());
  RunningDescheduler second(Kubeconfig(), quick);
  ASSERT_TRUE(Eventually([&] { return second.Get("/readyz").status == 200; }));
  ASSERT_TRUE(first.RunsRounds());
  EXPECT_EQ(second.Metric("leader"), 0);
  EXPECT_EQ(second.Metric("rounds_total"), 0);

  first.process().Signal(SIGKILL);
  Bind(BindingOf("late", {{"member1", 6, Reports(6, 1)}}));
  ASSERT_TRUE(Becomes("late", {5}));
  ASSERT_TRUE(second.RunsRounds());
  EXPECT_EQ(second.Metric("leader"), 1);
  EXPECT_THAT(Assigned("web"), ElementsAre(4));
  EXPECT_THAT(Assigned("quiet"), ElementsAre(4));

  second.process().Signal(SIGTERM);
  EXPECT_EQ(second.process().Wait(), 0);
  EXPECT_EQ(Get("/apis/coordination.k8s.io/v1/namespaces/karmada-system/leases/karmada-descheduler")
                ["spec"]["holderIdentity"],
            "");
}

TEST_F(Descheduling, AnEstimatorThatFailsChangesNothingAndHoldsUpNoOther) {
  const std::string stuck = StuckWorkload("web", 2);
  Join("dead", stuck).process().Signal(SIGKILL);
  RunningEstimator& frozen = Join("frozen", stuck);
  frozen.process().Signal(SIGSTOP);
  const RunningEstimator unsynced(
      {"--cluster-name=unsynced", "--kubeconfig=" + Kubeconfig("token: reader-token")});
  JoinCluster(*this, "unsynced", unsynced.port());
  Join("well", stuck);
  Bind(BindingOf("web",
                 {{"dead", 5}, {"frozen", 5}, {"unsynced", 5}, {"unjoined", 5}, {"well", 5}}));

  const RunningDescheduler descheduler(Kubeconfig(), {"--scheduler-estimator-timeout=500ms"});
  ASSERT_TRUE(Becomes("web", {5, 5, 5, 5, 3}));
  ASSERT_TRUE(descheduler.RunsRounds());
  EXPECT_THAT(Assigned("web"), ElementsAre(5, 5, 5, 5, 3));
  for (const char* cluster : {"dead", "frozen", "unsynced", "unjoined"})
    EXPECT_GT(descheduler.Metric(absl::StrCat("estimator_errors_total{cluster=\"", cluster, "\"}")),
              1)
        << cluster;

  frozen.process().Signal(SIGCONT);
  const RunningEstimator moved({"--cluster-name=dead", "--snapshot=" + dir().Path("dead.yaml")});
  Patch(
      "/api/v1/namespaces/karmada-system/services/karmada-scheduler-estimator-dead",
      absl::StrCat(R"({"spec": {"ports": [{"port": 10352, "targetPort": )", moved.port(), "}]}}"));
  EXPECT_TRUE(Becomes("web", {3, 3, 5, 5, 3}));
}

TEST_F(Descheduling, AStaleEstimatorCausesNoSecondCut) {
  Join("member1", StuckWorkload("web", 2));
  Bind(BindingOf("web", {{"member1", 10, Reports(10, 2)}}));
  const RunningDescheduler descheduler(Kubeconfig());
  ASSERT_TRUE(Becomes("web", {8}));
  Report("web", Reports(8, 2));
  ASSERT_TRUE(descheduler.RunsRounds(5));
  EXPECT_THAT(Assigned("web"), ElementsAre(8));
}

TEST_F(Descheduling, ADryRunWritesNothingAndOtherKindsAreOptIn) {
  Join("member1", StuckWorkload("web", 2) + StuckWorkload("db", 1, "StatefulSet"));
  Bind(BindingOf("web", {{"member1", 5}}));
  json database = BindingOf("db", {{"member1", 5}});
  database["spec"]["resource"]["kind"] = "StatefulSet";
  Bind(database);

  RunningDescheduler dry(Kubeconfig(), {"--dry-run"});
  ASSERT_TRUE(dry.RunsRounds());
  EXPECT_THAT(
      dry.process().Errors(),
      HasSubstr(
          R"(would take replicas back binding="default/web" cluster="member1" from="5" to="3")"));
  EXPECT_THAT(dry.process().Errors(), testing::Not(HasSubstr("default/db")));
  EXPECT_THAT(Events(), ElementsAre());
  EXPECT_EQ(Get("/apis/coordination.k8s.io/v1/namespaces/karmada-system/leases")["items"].size(),
            0);

  const RunningDescheduler real(Kubeconfig(), {"--workload-kinds=StatefulSet.apps"});
  ASSERT_TRUE(real.RunsRounds());
  EXPECT_THAT(Assigned("db"), ElementsAre(4));
  EXPECT_THAT(Assigned("web"), ElementsAre(5));
}

TEST_F(Descheduling, ARefusedWriteIsRecordedAndTriedAgain) {
  Join("member1", StuckWorkload("web", 2));
  Bind(BindingOf("web", {{"member1", 5}}));
  Allow("reader", "clusters,resourcebindings,services,events", "list,watch,get,create");
  const RunningDescheduler descheduler(Kubeconfig("token: reader-token"), {"--leader-elect=false"});
  ASSERT_TRUE(descheduler.RunsRounds());
  EXPECT_GT(descheduler.Metric("write_errors_total"), 1);
  EXPECT_THAT(Events(),
              testing::IsSupersetOf({"Warning DescheduleBindingFailed ResourceBinding/web",
                                     "Warning DescheduleBindingFailed Deployment/web"}));
  Allow("reader", "resourcebindings", "list,update");
  EXPECT_TRUE(Becomes("web", {3}));
}

TEST_F(Descheduling, AChangeUnderAWriteMeansDecidingAgain) {
  Join("member1", StuckWorkload("before", 3) + StuckWorkload("during", 3));
  const json stale = Bind(BindingOf("before", {{"member1", 5, Reports(5, 1)}}));
  Report("before", Reports(5, 4));
  EXPECT_TRUE(RunRoundOn(stale, [] { return true; }));
  EXPECT_THAT(Assigned("before"), ElementsAre(4));

  // The second question about the lead comes just as the update is sent.
  std::atomic<int> questions = 0;
  EXPECT_TRUE(RunRoundOn(Bind(BindingOf("during", {{"member1", 5, Reports(5, 1)}})), [&] {
    if (++questions == 2) Report("during", Reports(5, 3));
    return true;
  }));
  EXPECT_THAT(Assigned("during"), ElementsAre(3));
  EXPECT_THAT(Events(), testing::Each(HasSubstr("Succeed")));
}

TEST_F(Descheduling, AWriteIsNotSentOnceTheLeadIsLost) {
  Join("member1", StuckWorkload("web", 3));
  std::atomic<int> questions = 0;
  RunRoundOn(Bind(BindingOf("web", {{"member1", 5}})), [&] { return ++questions == 1; });
  EXPECT_EQ(questions, 2);
  EXPECT_THAT(Assigned("web"), ElementsAre(5));
  EXPECT_THAT(Events(), ElementsAre());
}

TEST(Estimators, TryTheSecondAddressInTheSameRoundAndKeepIt) {
  const TempDir dir;
  const RunningEstimator estimator(
      {"--snapshot=" + dir.Write("stuck.yaml", StuckWorkload("web", 2))});
  int lookups = 0;
  descheduler::Estimators estimators(
      {.timeout = absl::Minutes(1)}, absl::Minutes(5), [&](const std::string&) {
        ++lookups;
        return std::vector{absl::StrCat("127.0.0.1:", FreePort()), estimator.address()};
      });
  const kube::ObjectReference web{"apps/v1", "Deployment", "default", "web"};
  const kube::ObjectReference odd{"apps/v1", "Deployment", "default", "a\nb\xC3\xA9"};
  for (int round = 0; round < 3; ++round) {
    std::vector<descheduler::Question> questions(50, {&web, "member1"});
    questions.push_back({&odd, "member1"});
    estimators.StartRound({"member1"});
    estimators.Answer(absl::MakeSpan(questions), {});
    EXPECT_TRUE(absl::IsNotFound(questions.back().answer.status()));
    questions.pop_back();
    for (const auto& question : questions) EXPECT_EQ(question.answer.value().count, 2);
  }
  EXPECT_EQ(lookups, 2);
}

}  // namespace
}  // namespace plimsoll::test

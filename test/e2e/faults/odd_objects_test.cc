// Objects that the API server accepts and that Plimsoll cannot convert, or hardly.

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "test/e2e/autoscaler/fixture.h"
#include "test/harness/karmada.h"
#include "test/harness/matchers.h"

namespace plimsoll::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

size_t TimesIn(const std::string& text, const std::string& words) {
  return std::vector<absl::string_view>(absl::StrSplit(text, words)).size() - 1;
}

constexpr const char* kSetAside = "setting aside an object";
constexpr const char* kOddTemplate =
    R"(template: {metadata: {labels: {app: odd}}, spec: {restartPolicy: $0,
  containers: [{name: a, image: a, resources: {requests: {cpu: 1e30}}}], affinity: {nodeAffinity: {
  requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{}, {matchExpressions: [
  {key: a, operator: Gt, values: [x]}]}]}}}}})";

// Each is named "odd", and is in the namespace "tenant" if in any.
struct Odd {
  std::string group_version;
  std::string resource;
  bool is_namespaced;
  std::string body;
  // A patch of its status.
  std::string status;
  bool is_set_aside = false;

  std::string Collection() const {
    return absl::StrCat(group_version == "v1" ? "/api/" : "/apis/", group_version,
                        is_namespaced ? "/namespaces/tenant/" : "/", resource);
  }
};

std::vector<Odd> OddObjects() {
  const std::string always = absl::StrReplaceAll(kOddTemplate, {{"$0", "Always"}});
  const std::string never = absl::StrReplaceAll(kOddTemplate, {{"$0", "Never"}});
  const std::string replicated = "spec: {selector: {matchLabels: {app: odd}}, " + always + "}";
  std::string many;
  for (int i = 0; i < 4100; ++i) absl::StrAppend(&many, "a.io/r", i, ": 1, ");
  return {
      {"v1", "nodes", false, "spec: {unschedulable: true}, status: {allocatable: {" + many + "}}",
       "", true},
      {"v1", "pods", true, "spec: {nodeName: far, containers: [{name: a, image: a}]}",
       R"({"containerStatuses": [{"name": "a", "resources": {}, "allocatedResources": {"cpu": "-1"}}]})",
       true},
      {"v1", "persistentvolumeclaims", true,
       "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi, x: '-1'}}}", "",
       true},
      {"v1", "limitranges", true, "spec: {limits: [{type: Container, min: {cpu: '-1'}}]}", "",
       true},
      {"v1", "resourcequotas", true, "spec: {hard: {pods: 1}}",
       json{{"hard",
             [] {
               json hard;
               for (int i = 0; i < 4100; ++i) hard[absl::StrCat("a.io/r", i)] = "1";
               return hard;
             }()}}
           .dump(),
       true},
      {"node.k8s.io/v1", "runtimeclasses", false,
       "handler: a, overhead: {podFixed: {" + many + "}}", "", true},
      {"apps/v1", "daemonsets", true,
       "spec: {selector: {matchLabels: {app: odd}}, template: {metadata: {labels: {app: odd}}, "
       "spec: {"
       "containers: [{name: a, image: a, resources: {limits: {" +
           many + "}}}]}}}",
       "", true},
      {"v1", "persistentvolumes", false,
       "spec: {capacity: {storage: 1e30}, accessModes: [ReadWriteOnce], hostPath: {path: /a}, "
       "nodeAffinity: {required: {nodeSelectorTerms: [{}]}}}"},
      {"storage.k8s.io/v1", "storageclasses", false,
       "provisioner: a.io/b, allowedTopologies: [{matchLabelExpressions: [{key: a, values: ['not a "
       "label!']}]}]"},
      {"storage.k8s.io/v1", "csidrivers", false, "spec: {attachRequired: false}"},
      {"storage.k8s.io/v1", "csinodes", false,
       "spec: {drivers: [{name: a, nodeID: a, allocatable: {}}]}"},
      {"storage.k8s.io/v1", "volumeattachments", false,
       "spec: {attacher: a, nodeName: a, source: {inlineVolumeSpec: {accessModes: [ReadWriteOnce], "
       "csi: {driver: a, volumeHandle: a}}}}"},
      {"resource.k8s.io/v1", "deviceclasses", false,
       "spec: {selectors: [{cel: {expression: \"duration('1h') > duration('1m')\"}}]}"},
      {"resource.k8s.io/v1", "resourceslices", false,
       "spec: {driver: a.io, allNodes: true, pool: {name: a, resourceSliceCount: 7}, devices: "
       "[{name: a, capacity: {a: {value: -1e30}}}]}"},
      {"resource.k8s.io/v1", "resourceclaims", true, "spec: {}"},
      {"resource.k8s.io/v1", "resourceclaimtemplates", true,
       "spec: {spec: {devices: {requests: [{name: a, exactly: {deviceClassName: a, count: "
       "9223372036854775807}}]}}}"},
      {"scheduling.k8s.io/v1", "priorityclasses", false, "value: -2147483648"},
      {"policy/v1", "poddisruptionbudgets", true, "spec: {selector: {}, maxUnavailable: 0%}"},
      {"apps/v1", "deployments", true, replicated},
      {"apps/v1", "replicasets", true, replicated},
      {"apps/v1", "statefulsets", true, replicated},
      {"v1", "replicationcontrollers", true, "spec: {" + always + "}"},
      {"batch/v1", "jobs", true, "spec: {" + never + "}"},
      {"batch/v1", "cronjobs", true,
       "spec: {schedule: '@daily', jobTemplate: {spec: {" + never + "}}}"},
  };
}

class OddObjectsTest : public ControlPlaneTest {
 protected:
  void SetUp() override {
    ControlPlaneTest::SetUp();
    if (IsSkipped() || HasFatalFailure()) return;
    CreateNode("a", "8");
    Create("/api/v1/namespaces", "metadata: {name: tenant}");
    Create("/api/v1/namespaces/tenant/serviceaccounts", "metadata: {name: default}");
    Create("/api/v1/namespaces/default/resourcequotas",
           "{metadata: {name: team}, spec: {hard: {pods: 9}}}");
    SetQuota(4);
  }

  void SetQuota(int pods) {
    Patch("/api/v1/namespaces/default/resourcequotas/team/status",
          json{{"status", {{"hard", {{"pods", pods}}}, {"used", {{"pods", 0}}}}}}.dump());
  }
  void CreateAll() {
    for (const Odd& odd : OddObjects()) {
      Create(odd.Collection(), "{metadata: {name: odd}, " + odd.body + "}");
      if (!odd.status.empty())
        Patch(odd.Collection() + "/odd/status", "{\"status\": " + odd.status + "}");
    }
  }
  void DeleteAll() {
    for (const Odd& odd : OddObjects()) {
      Patch(odd.Collection() + "/odd", R"({"metadata": {"finalizers": null}})");
      ASSERT_LT(Request("DELETE",
                        odd.Collection() + "/odd?gracePeriodSeconds=0&propagationPolicy=Background")
                    .status,
                300);
    }
  }

  static json NotModelled(const Arguments& source, const std::string& name_space) {
    const Finished run = RunToEnd(
        Arguments{ProgramPath("plimsoll"), "fit", "--cpu=1", "-ojson", "-n", name_space} + source);
    EXPECT_EQ(run.exit_code, 0) << run.errors;
    return json::parse(run.output)["notModelled"];
  }
  static void ExpectNamedOnlyToTheirTenant(const Arguments& source) {
    EXPECT_THAT(NotModelled(source, "tenant").dump(),
                testing::AllOf(HasSubstr("LimitRange"), HasSubstr("ResourceQuota")));
    // The node might have had room for anyone.
    const json of_others = NotModelled(source, "default");
    ASSERT_EQ(of_others.size(), 1) << of_others;
    EXPECT_THAT(of_others[0].get<std::string>(), HasSubstr("Node \"odd\", which cannot be read"));
  }
};

TEST_F(OddObjectsTest, AStockKarmadaGetsItsQuotaWhileTheyComeAndGo) {
  CreateAll();
  const RunningEstimator estimator(
      {"--kubeconfig=" + Kubeconfig(), "--feature-gates=AllAlpha=true,AllBeta=true"});
  ASSERT_TRUE(estimator.BecomesReady());
  // The request has no namespace, and the call's metadata names default/web.
  EXPECT_THAT(estimator.Replicas("1"), Gives(4));
  const auto follows_quota = [&](int pods) {
    SetQuota(pods);
    return Eventually([&] { return estimator.Replicas("1").value_or(-1) == pods; });
  };
  const auto expect_counts = [&](bool are_there) {
    for (const Odd& odd : OddObjects()) {
      const std::string series =
          absl::StrCat(R"(plimsoll_cluster_objects_set_aside{cluster="member1",resource=")",
                       odd.resource, "\"}");
      const auto count = [&] {
        return std::fmax(MetricIn(estimator.Get("/metrics").body, series), 0);
      };
      EXPECT_TRUE(Eventually([&] { return count() == (are_there && odd.is_set_aside ? 1 : 0); }))
          << odd.resource;
    }
  };
  const size_t set_aside = std::ranges::count_if(OddObjects(), &Odd::is_set_aside);
  expect_counts(true);
  ExpectNamedOnlyToTheirTenant({"--estimator-address", estimator.address()});
  for (const Odd& odd : OddObjects())
    Patch(odd.Collection() + "/odd", R"({"metadata": {"labels": {"touched": "yes"}}})");
  EXPECT_TRUE(follows_quota(3));
  EXPECT_EQ(TimesIn(estimator.process().Errors(), kSetAside), set_aside) << "each is logged once";

  DeleteAll();
  EXPECT_TRUE(follows_quota(5));
  expect_counts(false);
  EXPECT_EQ(NotModelled({"--estimator-address", estimator.address()}, "tenant"), json::array());
  CreateAll();
  EXPECT_TRUE(follows_quota(2));
  expect_counts(true);
  EXPECT_EQ(estimator.Get("/readyz").status, 200);
}

TEST_F(OddObjectsTest, TheCliNamesThemFromTheClusterADumpAndASnapshot) {
  NeedProgram("kubectl");
  if (IsSkipped() || HasFatalFailure()) return;
  CreateAll();
  const Arguments live = {"--kubeconfig=" + Kubeconfig()};
  ExpectNamedOnlyToTheirTenant(live);
  std::string resources = "namespaces";
  for (const Odd& odd : OddObjects()) resources += "," + odd.resource;
  for (const Arguments& dumper : {Arguments{FindProgram("kubectl"), "--cache-dir",
                                            dir().Path("cache"), "get", resources, "-A", "-ojson"},
                                  Arguments{ProgramPath("plimsoll"), "snapshot"}}) {
    ExpectNamedOnlyToTheirTenant(
        {"--snapshot", dir().Write("dump", RunToEnd(dumper + live).output)});
  }
}

TEST_F(OddObjectsTest, TheDeschedulerActsOnTheOtherBindings) {
  InstallKarmada(*this);
  const RunningEstimator member(
      {"--snapshot=" + dir().Write("member.yaml", StuckWorkload("web", 2))});
  JoinCluster(*this, "member1", member.port());
  const json sound = BindingOf("web", {{"member1", 5, {{"replicas", 5}, {"readyReplicas", 3}}}});
  Create(kBindings, With(sound, R"({"metadata": {"name": "a", "annotations":
      {"policy.karmada.io/applied-placement": "{"}}})")
                        .dump());
  json deep = With(sound, R"({"metadata": {"name": "b"}})");
  deep["spec"]["deep"] = json::parse(std::string(500, '[') + std::string(500, ']'));
  Create(kBindings, deep.dump());
  Create(kBindings, sound.dump());

  RunningDescheduler descheduler(Kubeconfig());
  EXPECT_TRUE(Eventually([&] {
    return Get(absl::StrCat(kBindings, "/web"))["spec"]["clusters"][0]["replicas"] == 3;
  }));
  ASSERT_TRUE(descheduler.RunsRounds());
  EXPECT_EQ(descheduler.Metric(R"(objects_set_aside{resource="resourcebindings"})"), 2);
  EXPECT_EQ(TimesIn(descheduler.process().Errors(), kSetAside), 2);
}

TEST_F(Autoscaling, AnOddNodeStopsNoGrowth) {
  const Odd node = OddObjects()[0];
  Create(node.Collection(), "{metadata: {name: odd}, " + node.body + "}");
  cloud_->AddGroup({.name = "pool", .target = 0});
  RunningAutoscaler& autoscaler = StartAutoscaler();
  RunApp("web", 1, "1");
  EXPECT_TRUE(PodsRun(1));
  const std::string metrics = autoscaler.Get("/metrics").body;
  EXPECT_EQ(MetricIn(metrics, R"(plimsoll_autoscaler_objects_set_aside{resource="nodes"})"), 1);
  EXPECT_EQ(MetricIn(metrics, R"(plimsoll_autoscaler_objects_set_aside{resource="nodegroups"})"),
            0);
  EXPECT_EQ(TimesIn(autoscaler.process().Errors(), kSetAside), 1);
}

}  // namespace
}  // namespace plimsoll::test

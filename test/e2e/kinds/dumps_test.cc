// Custom kinds in each of the CLI's questions, on dumps.

#include "test/e2e/kinds/objects.h"
#include "test/e2e/what_if/fixture.h"

namespace plimsoll::test {
namespace {

using testing::HasSubstr;

class CustomKinds : public WhatIfTest {
 protected:
  CustomKinds() { AddNodes({"a1", "a2", "b1"}, 4); }

  static json ScaledObject(int least, int most) {
    return CustomManifest("keda.sh/v1alpha1", "ScaledObject", "web",
                          absl::StrCat(R"({"scaleTargetRef": {"name": "web"}, "minReplicaCount": )",
                                       least, R"(, "maxReplicaCount": )", most, "}"));
  }
  static json Changed(const json& workload) {
    return WithPods(workload, R"({"metadata": {"labels": {"version": "2"}}})");
  }
  // From here on the cluster is what `plimsoll snapshot` saves of it.
  void Save(const Arguments& flags = {}) {
    cluster_ = Ask(Arguments{"snapshot"} + flags)["items"].get<std::vector<json>>();
  }
  json Roll(const json& workload) const { return Ask({"rollout", "-f-"}, {workload}); }
};

TEST_F(CustomKinds, AreCountedInWholeUnits) {
  const std::vector<json> files = {RayCluster(), ControllerManifest("app", 1, "3"),
                                   LeaderWorkerSet(1), ArgoRollout(2)};
  json items = Ask({"fit", "-f-"}, files)["items"];
  ASSERT_EQ(items.size(), 4);
  EXPECT_EQ(items[0]["sets"], 2);
  EXPECT_EQ(items[0]["unit"], "RayCluster");
  EXPECT_EQ(items[0]["workloads"][1]["role"], "small");
  EXPECT_EQ(items[0]["workloads"][1]["perSet"], 3);
  EXPECT_EQ(items[1]["name"], "app");
  EXPECT_EQ(items[2]["replicas"], 3);
  EXPECT_EQ(items[3]["replicas"], 12);
  EXPECT_FALSE(items[3].contains("unit"));
  EXPECT_THAT(Run({"fit", "-f-"}, files).output,
              HasSubstr("LeaderWorkerSet default/llm: 3 more groups fit\n"
                        "One group is 1 x leader + 2 x worker\n"));
  EXPECT_EQ(Ask({"fit", "-f-", "--together"}, {LeaderWorkerSet(2), ArgoRollout(4)})["sets"], 1);
  EXPECT_EQ(Ask({"fit", "-f-", "--together"}, {LeaderWorkerSet(2), ArgoRollout(5)})["sets"], 0);
}

TEST_F(CustomKinds, AreFoundByNameInADumpAndInItsSnapshot) {
  cluster_.insert(cluster_.end(),
                  {RayCluster(), ControllerManifest("web", 1, "2"), ScaledObject(1, 9)});
  for (const bool is_saved : {false, true}) {
    if (is_saved) Save();
    EXPECT_EQ(Ask({"fit", "rayclusters.ray.io/ray"})["sets"], 2);
    json scaled = Ask({"fit", "so", "web"});
    EXPECT_EQ(scaled["replicas"], 6);
    EXPECT_EQ(scaled["maxReplicas"], 9);
    ExpectError({"fit", "lws/llm"}, {},
                "there is no LeaderWorkerSet.leaderworkerset.x-k8s.io \"llm\"");
  }
  ExpectError({"fit", "Site.example.com/web"}, {}, "--workload-kinds can describe it");
}

TEST_F(CustomKinds, OpenFromTheFirstSnapshotThatHadThem) {
  const auto ask = [](const Arguments& arguments) {
    const Arguments saved = {"-ojson", "--snapshot",
                             SourcePath("test/formats/snapshot-1-kinds.yaml")};
    return json::parse(RunToEnd(Arguments{ProgramPath("plimsoll")} + arguments + saved).output);
  };
  EXPECT_EQ(ask({"fit", "lws/llm"})["sets"], 2);
  EXPECT_EQ(ask({"fit", "ro/web"})["replicas"], 12);
  EXPECT_EQ(ask({"hpa", "queue"})["items"][0]["maxReplicas"], 20);
}

TEST_F(CustomKinds, CountAScaledObjectsTargetOnce) {
  const std::vector<json> files = {ScaledObject(3, 9), ControllerManifest("web", 1, "1")};
  EXPECT_EQ(Ask({"fit", "-f-"}, files)["kind"], "Deployment");
  EXPECT_EQ(Ask({"fit", "-f-", "--together"}, files)["sets"], 4) << "of KEDA's minimum";
}

TEST_F(CustomKinds, FailACheckIfTheirPodsCannotBeFound) {
  const json job = CustomManifest("trainer.kubeflow.org/v1alpha1", "TrainJob", "train",
                                  R"({"runtimeRef": {"name": "torch"}})");
  const Finished run = Run({"fit", "-f-", "--require=1"}, {job, ArgoRollout(1)});
  EXPECT_EQ(run.exit_code, 2);
  EXPECT_THAT(run.errors, HasSubstr("there is no ClusterTrainingRuntime"));
}

TEST_F(CustomKinds, AreEstimatedUntilAPodRuns) {
  cluster_.push_back(
      CustomManifest("serving.knative.dev/v1", "Service", "fn", R"({"template": $1})"));
  json answer = Ask({"fit", "ksvc/fn"});
  EXPECT_EQ(answer["replicas"], 9);
  EXPECT_EQ(answer["exact"], false);
  EXPECT_THAT(answer["notModelled"].dump(), HasSubstr("an estimate"));
  cluster_.push_back(With(PodManifest("fn-1", "fn", "2", "a1"),
                          R"({"metadata": {"labels": {"serving.knative.dev/service": "fn"}}})"));
  Save();
  answer = Ask({"fit", "ksvc/fn"});
  EXPECT_EQ(answer["replicas"], 5);
  EXPECT_EQ(answer["exact"], true);
}

TEST_F(CustomKinds, ComeFromTheUsersOwnTable) {
  const Arguments kinds = {"--workload-kinds", SourcePath("test/formats/workload-kinds-1.yaml")};
  const json site = CustomManifest("example.com/v1", "Site", "shop", R"({"pod": $2})");
  ExpectError({"fit", "-f-"}, {site}, "--workload-kinds can describe it");
  EXPECT_EQ(Ask(Arguments{"fit", "-f-", "--together"} + kinds, {site})["sets"], 3);
  EXPECT_EQ(Ask(Arguments{"rollout", "-f-"} + kinds, {site})["workloads"][0]["serving"], 2);
  cluster_.insert(cluster_.end(), {site, AutoscalerOf(site, 9)});
  EXPECT_EQ(Ask(Arguments{"fit", "st/shop"} + kinds)["replicas"], 6);
  EXPECT_EQ(Ask(Arguments{"hpa"} + kinds)["items"][0]["reachableReplicas"], 6);
}

TEST_F(CustomKinds, GetNodesForAllTheirUnits) {
  const json groups = {{"nodeGroups", {GroupManifest("c", 4)}}};
  const Arguments plan = {"scale-up", "-f-", "--node-groups",
                          dir_.Write("groups.json", groups.dump())};
  EXPECT_EQ(Ask(plan, {LeaderWorkerSet(5)})["increases"][0]["nodes"], 2);
  EXPECT_EQ(Ask(plan + Arguments{"--replicas=7"}, {LeaderWorkerSet(5)})["increases"][0]["nodes"],
            4);
  cluster_.push_back(ScaledJob(10));
  EXPECT_EQ(Ask({"scale-up", "--hpa-max", plan[2], plan[3]})["increases"][0]["nodes"], 2);
}

TEST_F(CustomKinds, HaveHeadroomInTheirOwnUnits) {
  cluster_.insert(cluster_.end(), {LeaderWorkerSet(1), AutoscalerOf(LeaderWorkerSet(1), 5)});
  for (const std::string index : {"0", "1", "2"}) {
    json& pod =
        cluster_.emplace_back(PodManifest("llm-" + index, "llm", index == "0" ? "2" : "1", "a1"));
    pod["metadata"]["labels"].update({{"leaderworkerset.sigs.k8s.io/name", "llm"},
                                      {"leaderworkerset.sigs.k8s.io/worker-index", index}});
  }
  for (const bool is_saved : {false, true}) {
    if (is_saved) Save({"--hpa"});
    json answer = Ask({"hpa"});
    EXPECT_EQ(answer["items"][0]["placedReplicas"], 1);
    EXPECT_EQ(answer["items"][0]["reachableReplicas"], 3);
    EXPECT_EQ(answer["together"]["podsNeeded"], 12);
  }
}

TEST_F(CustomKinds, HaveHeadroomToKedasMaximums) {
  const json web = ControllerManifest("web", 2, "1");
  AddRunning(web, {"a1", "a1"});
  cluster_.insert(cluster_.end(), {ScaledObject(0, 8), ScaledJob(20)});
  for (const char* name : {"queue-1", "queue-2"}) {
    cluster_.push_back(With(PodManifest(name, "queue", "1", "a2"),
                            R"({"metadata": {"labels": {"scaledjob.keda.sh/name": "queue"}}})"));
  }
  json items = Ask({"hpa"})["items"];
  ASSERT_EQ(items.size(), 2);
  EXPECT_EQ(items[0]["name"], "keda-hpa-web");
  EXPECT_EQ(items[0]["maxReachable"], true);
  EXPECT_EQ(items[1]["target"], "ScaledJob/queue");
  EXPECT_EQ(items[1]["currentReplicas"], 1);
  EXPECT_EQ(items[1]["reachableReplicas"], 5);
  EXPECT_EQ(Run({"hpa", "--require-max"}).exit_code, 1);
  cluster_.push_back(AutoscalerOf(web, 8));
  EXPECT_EQ(Ask({"hpa"})["items"].size(), 2) << "the autoscaler stands for the ScaledObject";
}

TEST_F(CustomKinds, RollAsArgoDoes) {
  const std::vector<std::string> nodes = {"a1", "a1", "a1", "a1", "a2", "a2", "a2", "a2"};
  AddRunning(ArgoRollout(8), nodes);
  for (const bool is_saved : {false, true}) {
    if (is_saved) Save();
    EXPECT_EQ(Roll(ArgoRollout(8))["workloads"][0]["change"], "unchanged");
    json row = Roll(Changed(ArgoRollout(8)))["workloads"][0];
    EXPECT_EQ(row["kind"], "Rollout");
    EXPECT_EQ(row["peak"], 10);
    EXPECT_EQ(row["completes"], true);
    for (const char* strategy :
         {R"({"blueGreen": {}})", R"({"canary": {"trafficRouting": {"istio": {}}}})"}) {
      row = Roll(Changed(ArgoRollout(8, strategy)))["workloads"][0];
      EXPECT_EQ(row["peak"], 16);
      EXPECT_EQ(row["stuckAtStep"], 5) << "no old pod makes way";
    }
  }
  AddNodes({"b2"}, 4);
  EXPECT_EQ(Roll(Changed(ArgoRollout(8, R"({"blueGreen": {}})")))["completes"], true);
  ExpectError({"rollout", "-f-"}, {ArgoRollout(8, R"({"canary": {"maxSurge": "some"}})")},
              "spec.strategy.canary: rollingUpdate.maxSurge: must be a whole number");
}

TEST_F(CustomKinds, RollAsKruiseAndOpenShiftDo) {
  const auto of_kind = [](const char* api_version, const char* kind, const char* name) {
    return CustomManifest(api_version, kind, name, R"({"replicas": 3, "template": $1})");
  };
  const json clones = of_kind("apps.kruise.io/v1alpha1", "CloneSet", "clones");
  const json stateful = of_kind("apps.kruise.io/v1beta1", "StatefulSet", "db");
  const json config = of_kind("apps.openshift.io/v1", "DeploymentConfig", "shift");
  AddRunning(clones, {"a1", "a1", "a1"});
  AddRunning(stateful, {"a2", "a2", "a2"});
  AddRunning(config, {"b1", "b1", "b1"}, R"({"metadata": {"ownerReferences": [{"apiVersion": "v1",
      "kind": "ReplicationController", "name": "shift-1", "controller": true}]}})");
  for (const auto& [workload, peak] : {std::pair(clones, 3), {stateful, 3}, {config, 4}}) {
    json row = Roll(Changed(workload))["workloads"][0];
    EXPECT_EQ(row["change"], "updated") << row;
    EXPECT_EQ(row["peak"], peak) << row;
    EXPECT_EQ(row["serving"], 3) << row;
  }
  json in_place =
      Roll(With(Changed(clones), R"({"spec": {"updateStrategy": {"type": "InPlaceOnly"}}})"));
  EXPECT_EQ(in_place["exact"], false);
  EXPECT_THAT(in_place["notModelled"].dump(), HasSubstr("updates in place"));
}

TEST_F(CustomKinds, RollOutWhenNewAndAreNamedWhenNot) {
  json answer = Roll(RayCluster());
  EXPECT_EQ(answer["workloads"][1]["name"], "ray/small");
  EXPECT_EQ(answer["workloads"][1]["serving"], 3);
  EXPECT_EQ(Roll(LeaderWorkerSet(4))["completes"], false);
  cluster_.push_back(RayCluster());
  Save();
  const Finished run = Run({"rollout", "-f-", "-ojson"}, {RayCluster()});
  answer = json::parse(run.output);
  EXPECT_EQ(run.exit_code, 2);
  EXPECT_EQ(answer["exact"], false);
  EXPECT_EQ(answer["workloads"][0]["change"], "unknown");
  EXPECT_THAT(answer["notModelled"].dump(),
              HasSubstr("RayCluster default/ray, which runs already"));
}

}  // namespace
}  // namespace plimsoll::test

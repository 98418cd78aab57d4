#include "test/e2e/what_if/fixture.h"

namespace plimsoll::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Rollout : public WhatIfTest {
 protected:
  // With a new image, and `patch`.
  static json Next(json workload, const std::string& patch = "{}", const std::string& cpu = "") {
    json& container = workload["spec"]["template"]["spec"]["containers"][0];
    container["image"] = "app:2";
    if (!cpu.empty()) container["resources"]["requests"]["cpu"] = cpu;
    return With(workload, patch);
  }
  static std::string Rolling(const std::string& key, const std::string& settings) {
    return absl::StrCat(R"({"spec": {")", key, R"(": {"rollingUpdate": {)", settings, "}}}}");
  }
  static json Autoscaler(int min, int max) {
    return Object(
        "autoscaling/v2", "HorizontalPodAutoscaler", "web",
        absl::StrCat(
            R"({"spec": {"scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}, "minReplicas": )",
            min, R"(, "maxReplicas": )", max, "}}"));
  }

  json Roll(const std::vector<json>& release) const { return Ask({"rollout", "-f-"}, release); }
  // Of the first workload, such as "updated, peak 4, 3 serve, sticks at 1 on resource".
  std::string Course(const std::vector<json>& release) const {
    const json first = Roll(release)["workloads"][0];
    return absl::StrCat(first.value("change", ""), ", peak ", first.value("peak", 0), ", ",
                        first.value("serving", 0), " serve",
                        first["completes"] == true
                            ? ""
                            : absl::StrCat(", sticks at ", first.value("stuckAtStep", 0), " on ",
                                           first.value("reason", "")));
  }

  const json web_ = ControllerManifest("web", 2, "2");
};

TEST_F(Rollout, AnyChangeToTheTemplateRollsAndNothingElseDoes) {
  AddNodes({"a1", "b1"}, 2);
  AddRunning(web_, {"a1", "b1"});
  EXPECT_EQ(
      Course({With(web_,
                   R"({"metadata": {"labels": {"chart": "2"}}, "spec": {"minReadySeconds": 5}})")}),
      "unchanged, peak 2, 2 serve");
  EXPECT_EQ(Course({With(web_, R"({"spec": {"replicas": null}})")}), "unchanged, peak 2, 2 serve");
  EXPECT_EQ(Course({WithPods(web_, R"({"metadata": {"annotations": {"checksum/config": "1"}}})")}),
            "updated, peak 3, 2 serve, sticks at 1 on resource");
  EXPECT_EQ(Course({With(web_, R"({"spec": {"replicas": 1}})")}), "scaled, peak 2, 1 serve");
  EXPECT_EQ(Course({With(web_, R"({"spec": {"replicas": 3}})")}),
            "scaled, peak 3, 2 serve, sticks at 1 on resource");
  EXPECT_EQ(Course({Next(web_, R"({"spec": {"paused": true}})")}), "updated, peak 2, 2 serve");
}

TEST_F(Rollout, PodsWithoutTheirDeploymentAreStillReplacedButNotExactly) {
  AddNodes({"a1", "b1"}, 2);
  AddRunning(web_, {"a1", "b1"});
  cluster_.erase(cluster_.begin() + 2);
  EXPECT_EQ(Course({Next(web_, Rolling("strategy", R"("maxUnavailable": 1)"))}),
            "updated, peak 3, 2 serve");
  EXPECT_THAT(Roll({web_})["notModelled"].dump(), HasSubstr("whether templates have changed"));
}

TEST_F(Rollout, ARecreateThatOutgrowsItsNodesEndsInAnOutage) {
  AddNodes({"a1", "b1"}, 2);
  AddRunning(web_, {"a1", "b1"});
  EXPECT_EQ(Course({Next(web_, R"({"spec": {"strategy": {"type": "Recreate"}}})", "3")}),
            "updated, peak 2, 0 serve, sticks at 1 on resource");
}

TEST_F(Rollout, AStatefulSetGoesDownToItsPartitionAndKeepsItsZones) {
  AddNodes({"a1"}, 1);
  AddNodes({"b1", "c1"}, 8);
  const json db = Stateful("db", 3, "1");
  AddRunning(db, {"a1", "b1", "b1"});
  EXPECT_EQ(Course({Next(db, "{}", "2")}), "updated, peak 3, 2 serve, sticks at 3 on resource");
  EXPECT_EQ(Course({Next(db, Rolling("updateStrategy", R"("partition": 1)"), "2")}),
            "updated, peak 3, 3 serve");
  EXPECT_EQ(Course({Next(db, R"({"spec": {"updateStrategy": {"type": "OnDelete"}}})", "9")}),
            "updated, peak 3, 3 serve");
  EXPECT_EQ(Roll({Next(db, "{}", "2")})["exact"], true);
}

TEST_F(Rollout, AStatefulSetsPodTakesOverItsOwnAttachSlot) {
  AddNodes({"a1"}, 4);
  cluster_.push_back(
      Object("storage.k8s.io/v1", "CSINode", "a1",
             R"({"spec": {"drivers": [{"name": "disks", "allocatable": {"count": 1}}]}})"));
  AddRunning(Stateful("db", 1, "1"), {"a1"});
  EXPECT_EQ(Course({Next(Stateful("db", 1, "1"))}), "updated, peak 1, 1 serve");
}

TEST_F(Rollout, ADaemonSetMustFitEachNodeAndWithASurgeBesideItsOldPod) {
  AddNodes({"a1", "b1", "c1"}, 3);
  json agent = ControllerManifest("agent", 0, "1", "DaemonSet");
  agent["spec"]["template"]["spec"]["containers"][0]["ports"].push_back(
      {{"containerPort", 80}, {"hostPort", 80}});
  AddRunning(agent, {"a1", "b1", "c1"});
  AddRunning(ControllerManifest("filler", 1, "2"), {"b1"});
  EXPECT_EQ(Course({Next(agent)}), "updated, peak 3, 3 serve");
  EXPECT_EQ(Course({Next(agent, "{}", "2")}), "updated, peak 3, 2 serve, sticks at 2 on resource");
  EXPECT_THAT(Roll({Next(agent, "{}", "2")})["workloads"][0].value("message", ""),
              HasSubstr("on node b1"));
  EXPECT_EQ(
      Course({Next(agent, Rolling("updateStrategy", R"("maxSurge": 1, "maxUnavailable": 0)"))}),
      "updated, peak 4, 3 serve, sticks at 1 on hostPort");
  EXPECT_EQ(
      Course({WithPods(Next(agent, "{}", "2"), R"({"spec": {"nodeSelector": {"pool": "a"}}})")}),
      "updated, peak 3, 1 serve");
}

TEST_F(Rollout, AnAutoscalerOwnsTheReplicas) {
  AddNodes({"a1", "b1"}, 8);
  AddRunning(ControllerManifest("web", 4, "2"), {"a1", "a1", "b1", "b1"});
  const json next = Next(ControllerManifest("web", 1, "2"));
  const auto replicas = [&](const std::vector<json>& release) {
    return Roll(release)["workloads"][0]["replicas"];
  };
  EXPECT_EQ(replicas({next}), 1);
  EXPECT_EQ(replicas({next, Autoscaler(1, 9)}), 4);
  EXPECT_EQ(replicas({next, Autoscaler(6, 9)}), 6);
  cluster_.push_back(Autoscaler(1, 9));
  EXPECT_EQ(replicas({next}), 4);
  EXPECT_EQ(replicas({next, Autoscaler(1, 3)}), 3);
}

TEST_F(Rollout, AllWorkloadsRollAtOnce) {
  AddNodes({"a1"}, 4);
  const json other = ControllerManifest("other", 1, "2");
  EXPECT_EQ(Roll({web_})["completes"], true);
  EXPECT_EQ(Roll({other})["completes"], true);
  const json both = Roll({web_, other});
  EXPECT_EQ(both["completes"], false);
  EXPECT_EQ(both["exact"], false) << "either may be the one that sticks";
  EXPECT_EQ(Run({"rollout", "-f-", "--strict"}, {web_, other}).exit_code, 2);
}

TEST_F(Rollout, TheReleasesQuotasAndLimitRangesCountAsApplied) {
  AddNodes({"a1"}, 16);
  AddRunning(web_, {"a1", "a1"});
  const auto quota = [](const std::string& hard) {
    return With(Quota("requests.cpu", hard, ""), R"({"status": null})");
  };
  EXPECT_EQ(Course({Next(web_), quota("5")}), "updated, peak 2, 2 serve, sticks at 1 on quota");
  EXPECT_EQ(Course({Next(web_), quota("6")}), "updated, peak 3, 2 serve");
  cluster_.push_back(Quota("requests.cpu", "4", "4"));
  EXPECT_THAT(SuggestionsIn(Roll({Next(web_)})["workloads"][0]),
              ElementsAre("maxUnavailable  1", "quota quota/requests.cpu 6"));
  EXPECT_EQ(Course({Next(web_), quota("6")}), "updated, peak 3, 2 serve");
  const json range =
      Object("v1", "LimitRange", "range",
             R"({"spec": {"limits": [{"type": "Container", "min": {"cpu": "3"}}]}})");
  EXPECT_EQ(Course({Next(web_), quota("6"), range}),
            "updated, peak 2, 2 serve, sticks at 1 on limitRange");
}

TEST_F(Rollout, TheReleasesClassesAndClaimsCountAsApplied) {
  AddNodes({"a1"}, 2);
  AddNodes({"b1"}, 8);
  const json web =
      WithPods(ControllerManifest("web", 1, "4"), R"({"spec": {"priorityClassName": "gold",
      "volumes": [{"name": "files", "persistentVolumeClaim": {"claimName": "files"}}]}})");
  const json claim = Object(
      "v1", "PersistentVolumeClaim", "files",
      R"({"spec": {"storageClassName": "disks", "accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}})");
  const auto storage = [](const std::string& zone) {
    return Object(
        "storage.k8s.io/v1", "StorageClass", "disks",
        absl::StrCat(R"({"provisioner": "disks", "volumeBindingMode": "WaitForFirstConsumer",
                      "allowedTopologies": [{"matchLabelExpressions": [{"key": "pool", "values": [")",
                     zone, R"("]}]}]})"));
  };
  EXPECT_EQ(Course({web, claim, storage("b")}),
            "new, peak 0, 0 serve, sticks at 1 on priorityClass");
  EXPECT_EQ(Course({web, Priority("gold", 5), storage("b")}),
            "new, peak 1, 0 serve, sticks at 1 on volume");
  EXPECT_EQ(Course({web, Priority("gold", 5), claim, storage("a")}),
            "new, peak 1, 0 serve, sticks at 1 on resource");
  EXPECT_EQ(Course({web, Priority("gold", 5), claim, storage("b")}), "new, peak 1, 1 serve");
}

TEST_F(Rollout, ANewPodMustShareTheNodeOfTheOldOnesVolumeUnlessThatGoesFirst) {
  AddNodes({"a1", "b1"}, 3);
  json web = ControllerManifest("web", 1, "2");
  AddVolume("files", "", web["spec"]["template"]);
  AddRunning(web, {"a1"});
  EXPECT_EQ(Course({Next(web)}), "updated, peak 2, 1 serve, sticks at 1 on volume");
  EXPECT_EQ(Course({Next(web, R"({"spec": {"strategy": {"type": "Recreate"}}})")}),
            "updated, peak 1, 1 serve");
}

TEST_F(Rollout, AVictimThatFindsNoNodeFailsTheRelease) {
  AddNodes({"a1"}, 4);
  AddRunning(ControllerManifest("batch", 1, "4"), {"a1"});
  const json answer =
      Roll({WithPods(web_, R"({"spec": {"priorityClassName": "gold"}})"), Priority("gold", 5)});
  EXPECT_EQ(answer["workloads"][0]["completes"], true);
  EXPECT_EQ(answer["victims"][0]["name"], "batch");
  EXPECT_EQ(answer["completes"], false);
}

TEST_F(Rollout, APendingPodTakesTheRoomThatAnOldOneLeaves) {
  AddNodes({"a1", "b1"}, 2);
  AddRunning(web_, {"a1", "b1"});
  const json next = Next(web_, Rolling("strategy", R"("maxSurge": 0, "maxUnavailable": 1)"));
  EXPECT_EQ(Course({next}), "updated, peak 2, 2 serve");
  AddRunning(ControllerManifest("other", 1, "2"), {""});
  EXPECT_EQ(Course({next}), "updated, peak 2, 1 serve, sticks at 1 on resource");
}

TEST_F(Rollout, NewPodsGetWhatAWebhookGaveTheOldOnes) {
  AddNodes({"a1"}, 5);
  const json web = ControllerManifest("web", 1, "2");
  AddRunning(
      web, {"a1"},
      R"({"spec": {"initContainers": [{"name": "proxy", "restartPolicy": "Always", "resources": {"requests": {"cpu": "1"}}}]}})");
  EXPECT_EQ(Course({Next(web)}), "updated, peak 2, 1 serve, sticks at 1 on resource");
  EXPECT_THAT(Roll({Next(web)})["warnings"].dump(), HasSubstr("request 1 more cpu"));
}

TEST_F(Rollout, AHookEndsAndAJobKeepsItsRoom) {
  AddNodes({"a1"}, 4);
  const json job = With(ControllerManifest("migrate", 1, "4", "Job"),
                        R"({"apiVersion": "batch/v1", "spec": {"replicas": null}})");
  const auto hook = [&](const std::string& when) {
    return With(job,
                absl::StrCat(R"({"metadata": {"annotations": {"helm.sh/hook": ")", when, "\"}}}"));
  };
  EXPECT_EQ(Roll({web_, job})["completes"], false);
  EXPECT_EQ(Roll({web_, hook("pre-install,pre-upgrade")})["completes"], true);
  EXPECT_EQ(Roll({web_, hook("test")})["workloads"].size(), 1);
}

TEST_F(Rollout, HooksRunBeforeOrAfterTheRest) {
  AddNodes({"a1"}, 4);
  const json large = ControllerManifest("web", 1, "3");
  const json small = Next(large, R"({"spec": {"strategy": {"type": "Recreate"}}})", "1");
  const auto hook = [](const std::string& key, const std::string& when) {
    json job = With(ControllerManifest("migrate", 1, "2", "Job"),
                    R"({"apiVersion": "batch/v1", "spec": {"replicas": null}})");
    job["metadata"]["annotations"][key] = when;
    return job;
  };
  constexpr const char* kHelm = "helm.sh/hook";
  constexpr const char* kArgo = "argocd.argoproj.io/hook";
  EXPECT_EQ(Roll({large, hook(kHelm, "pre-install")})["completes"], true);
  for (const json& after : {hook(kHelm, "post-install"), hook(kArgo, "PostSync"),
                            hook(kHelm, "pre-install, post-install")})
    EXPECT_EQ(Roll({large, after})["completes"], false) << after;

  AddRunning(large, {"a1"});
  for (const json& before : {hook(kHelm, "pre-upgrade"), hook(kArgo, "PreSync")}) {
    EXPECT_EQ(Course({small, before}), "updated, peak 1, 1 serve, sticks at 1 on hookOrder");
    EXPECT_EQ(Roll({small, before})["exact"], true);
  }
  EXPECT_EQ(Roll({small, hook(kHelm, "post-upgrade")})["completes"], true);
  for (const char* never : {"SyncFail", "PostDelete", "Skip"})
    EXPECT_EQ(Roll({small, hook(kArgo, never)})["workloads"].size(), 1) << never;
}

TEST_F(Rollout, ARestartTimeRollsOnlyIfTheManifestHasAnotherOne) {
  AddNodes({"a1", "b1"}, 2);
  const auto restarted = [&](const std::string& time) {
    json web = web_;
    web["spec"]["template"]["metadata"]["annotations"]["kubectl.kubernetes.io/restartedAt"] = time;
    return web;
  };
  AddRunning(restarted("Monday"), {"a1", "b1"});
  for (const bool is_saved : {false, true}) {
    if (is_saved) cluster_ = Ask({"snapshot"})["items"].get<std::vector<json>>();
    EXPECT_EQ(Course({web_}), "unchanged, peak 2, 2 serve");
    EXPECT_EQ(Course({restarted("Monday")}), "unchanged, peak 2, 2 serve");
    EXPECT_EQ(Course({restarted("Tuesday")}), "updated, peak 3, 2 serve, sticks at 1 on resource");
  }
}

TEST_F(Rollout, QuotasCountItsObjectsToo) {
  AddNodes({"a1"}, 16);
  AddRunning(web_, {"a1", "a1"});
  const json other = ControllerManifest("other", 1, "1");
  EXPECT_EQ(Course({other, Quota("count/deployments.apps", "1", "0")}),
            "new, peak 0, 0 serve, sticks at 1 on quota");
  EXPECT_EQ(Course({other, Quota("count/deployments.apps", "2", "0")}), "new, peak 1, 1 serve");
  cluster_.push_back(Quota("count/replicasets.apps", "2", "1"));
  EXPECT_EQ(Course({Next(web_)}), "updated, peak 3, 2 serve");
  EXPECT_EQ(Course({With(web_, R"({"spec": {"replicas": 3}})"), other}), "scaled, peak 3, 3 serve");
  EXPECT_EQ(Roll({Next(web_), other})["workloads"][1]["reason"], "quota");
}

TEST_F(Rollout, AChangeToAnImmutableFieldSticks) {
  AddNodes({"a1"}, 16);
  const json db = Stateful("db", 1, "1");
  json job = With(ControllerManifest("job", 1, "1", "Job"), R"({"apiVersion": "batch/v1"})");
  AddRunning(db, {"a1"});
  AddRunning(job, {"a1"});
  job["spec"].erase("replicas");
  json larger = db;
  larger["spec"]["volumeClaimTemplates"][0]["spec"]["resources"]["requests"]["storage"] = "2Gi";
  const auto refused = [&](const json& workload) {
    return Roll({workload})["workloads"][0].value("subject", "");
  };
  for (const bool is_saved : {false, true}) {
    if (is_saved) cluster_ = Ask({"snapshot"})["items"].get<std::vector<json>>();
    EXPECT_EQ(refused(With(db, R"({"spec": {"podManagementPolicy": "OrderedReady"}})")), "");
    EXPECT_EQ(refused(With(db, R"({"spec": {"podManagementPolicy": "Parallel"}})")),
              "spec.podManagementPolicy");
    EXPECT_EQ(refused(larger), "spec.volumeClaimTemplates");
    EXPECT_EQ(refused(WithPods(With(db, R"({"spec": {"selector": {"matchLabels": {"v": "x"}}}})"),
                               R"({"metadata": {"labels": {"v": "x"}}})")),
              "spec.selector");
    EXPECT_EQ(refused(Next(job, "{}", "2")), "spec.template");
    EXPECT_THAT(Roll({job})["warnings"].dump(), HasSubstr("does not run again"));
  }
}

TEST_F(Rollout, WhatItCannotPlayIsAnError) {
  AddNodes({"a1"}, 4);
  const Arguments roll = {"rollout", "-f-"};
  ExpectError(roll, {Object("v1", "ConfigMap", "settings", "{}")}, "holds no Deployment");
  ExpectError(roll, {With(web_, Rolling("strategy", R"("maxUnavailible": 1)"))},
              "did you mean maxUnavailable");
  ExpectError(roll, {With(web_, Rolling("strategy", R"("maxSurge": "lots")"))},
              "spec.strategy.rollingUpdate.maxSurge");
  ExpectError(roll, {With(web_, Rolling("strategy", R"("maxSurge": 0, "maxUnavailable": "0%")"))},
              "must not be 0");
  ExpectError(roll, {With(web_, R"({"spec": {"strategy": {"type": "OnDelete"}}})")},
              "RollingUpdate, Recreate");
  ExpectError(roll, {With(web_, R"({"spec": {"replicas": 2000000}})")}, "the limit is 1000000");
  ExpectError(roll, {With(web_, R"({"spec": {"selector": {"matchLabels": {"app": "x"}}}})")},
              "does not match the template's labels");
  ExpectError(roll,
              {With(With(web_, Rolling("strategy", R"("maxSurge": 1)")),
                    R"({"spec": {"strategy": {"type": "Recreate"}}})")},
              "must not be set with the type Recreate");
  ExpectError({"rollout"}, {}, "-f");
  // A kind with pods that it cannot count must not pass a gate.
  const Finished run =
      Run(roll, {web_, With(web_, R"({"apiVersion": "example.com/v1", "kind": "Fleet"})")});
  EXPECT_EQ(run.exit_code, 2) << run.errors;
}

}  // namespace
}  // namespace plimsoll::test

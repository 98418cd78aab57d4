#include "test/e2e/what_if/fixture.h"

namespace plimsoll::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Survive : public WhatIfTest {
 protected:
  json Lose(const std::string& nodes, const std::string& how = "unreachable") const {
    return Ask({"survive", "--lose", nodes, "--as", how});
  }
  // Such as "web 2 resource".
  std::vector<std::string> Stranded(const std::string& nodes,
                                    const std::string& how = "unreachable") const {
    const json answer = Lose(nodes, how);
    std::vector<std::string> lines;
    for (const json& each : answer["workloads"])
      lines.push_back(absl::StrCat(each.value("name", ""), " ", each.value("stranded", 0), " ",
                                   each.value("reason", "")));
    return lines;
  }
};

TEST_F(Survive, AStatefulSetsPodIsReplacedOnlyOnceItIsGone) {
  AddNodes({"a1", "b1"}, 4);
  AddRunning(ControllerManifest("db", 2, "1", "StatefulSet"), {"a1", "b1"});
  EXPECT_THAT(Stranded("a1"), ElementsAre("db 1 stuckTerminating"));
  EXPECT_THAT(Stranded("a1", "removed"), IsEmpty());
  EXPECT_THAT(Stranded("a1", "drained"), IsEmpty());
}

TEST_F(Survive, AVolumeHoldsItsPodInItsZoneAndTheReasonNamesItsOwnClaim) {
  AddNodes({"a1", "a2", "b1"}, 4);
  AddRunning(Stateful("db", 1, "1"), {"a1"});
  AddRunning(Stateful("queue", 1, "1"), {"a2"});
  EXPECT_THAT(Stranded("a1", "removed"), IsEmpty());
  const json answer = Lose("pool=a", "removed");
  EXPECT_EQ(answer["workloads"][0]["subject"], "data-db-0");
  EXPECT_EQ(answer["workloads"][1]["subject"], "data-queue-0");
  EXPECT_EQ(answer["exact"], true);
}

TEST_F(Survive, ALowerOrdinalHoldsUpTheHigherOnesUnlessTheyAreParallel) {
  AddNodes({"a1", "b1", "b2"}, 4);
  AddRunning(Stateful("db", 2, "1"), {"a1", "b1"});
  EXPECT_THAT(Stranded("a1,b1", "removed"), ElementsAre("db 2 volume"));
  cluster_[3]["spec"]["podManagementPolicy"] = "Parallel";
  EXPECT_THAT(Stranded("a1,b1", "removed"), ElementsAre("db 1 volume"));
}

TEST_F(Survive, ADeadNodeKeepsAReadWriteOnceVolume) {
  AddNodes({"a1", "b1"}, 4);
  json web = ControllerManifest("web", 1, "1");
  AddVolume("files", "", web["spec"]["template"]);
  AddRunning(web, {"a1"});
  EXPECT_THAT(Stranded("a1"), ElementsAre("web 1 volume"));
  EXPECT_EQ(Lose("a1")["exact"], false);
  EXPECT_THAT(Stranded("a1", "removed"), IsEmpty());
}

TEST_F(Survive, OnlyPodsThatServedCountAndDaemonsNever) {
  AddNodes({"a1", "b1"}, 1);
  AddRunning(ControllerManifest("filler", 1, "1"), {"b1"});
  AddRunning(ControllerManifest("agent", 0, "0", "DaemonSet"), {"a1"});
  AddRunning(ControllerManifest("sick", 1, "500m"), {"a1"},
             R"({"status": {"conditions": [{"type": "Ready", "status": "False"}]}})");
  AddRunning(ControllerManifest("waiting", 1, "1"), {""});
  cluster_.push_back(
      With(PodManifest("proxy", "proxy", "0", "a1"),
           R"({"metadata": {"annotations": {"kubernetes.io/config.mirror": "x"}}})"));
  EXPECT_THAT(Stranded("a1"), IsEmpty());
  EXPECT_THAT(Lose("a1")["warnings"].dump(), HasSubstr("static pods"));
  cluster_.push_back(
      With(PodManifest("bare", "bare", "0", "a1"), R"({"metadata": {"ownerReferences": null}})"));
  EXPECT_THAT(Stranded("a1"), ElementsAre("bare 1 notReplicated"));
}

TEST_F(Survive, ATolerationWithNoEndKeepsThePodOnTheDeadNode) {
  AddNodes({"a1", "b1"}, 4);
  constexpr const char* kStart =
      R"({"spec": {"tolerations": [{"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute")";
  AddRunning(WithPods(ControllerManifest("patient", 1, "1"), absl::StrCat(kStart, "}]}}")), {"a1"});
  AddRunning(WithPods(ControllerManifest("usual", 1, "1"),
                      absl::StrCat(kStart, R"(, "tolerationSeconds": 300}]}})")),
             {"a1"});
  EXPECT_THAT(Stranded("a1"), ElementsAre("patient 1 toleratesUnreachable"));
  EXPECT_THAT(Stranded("a1", "removed"), IsEmpty());

  // A snapshot that was saved without tolerationSeconds cannot tell the two apart.
  json early = json::parse(Run({"snapshot", "-ojson"}).output);
  early["metadata"]["annotations"].erase("plimsoll/policies");
  const json answer = json::parse(
      RunToEnd({ProgramPath("plimsoll"), "survive", "--lose=a1", "-ojson", "--snapshot=-"},
               early.dump())
          .output);
  EXPECT_EQ(answer["strandedPods"], 0);
  EXPECT_THAT(answer["notModelled"].dump(), HasSubstr("tolerationSeconds"));
}

TEST_F(Survive, AJobFollowsItsPolicies) {
  AddNodes({"a1", "b1"}, 8);
  const auto job = [](const std::string& name, const std::string& patch) {
    return With(With(ControllerManifest(name, 1, "1", "Job"), R"({"apiVersion": "batch/v1"})"),
                patch);
  };
  AddRunning(job("usual", "{}"), {"a1"});
  AddRunning(job("waits", R"({"spec": {"podReplacementPolicy": "Failed"}})"), {"a1"});
  AddRunning(job("brittle", R"({"spec": {"backoffLimit": 2}, "status": {"failed": 2}})"), {"a1"});
  EXPECT_THAT(Stranded("a1"), ElementsAre("brittle 1 backoffLimit", "waits 1 stuckTerminating"));
  EXPECT_THAT(Stranded("a1", "removed"), ElementsAre("brittle 1 backoffLimit"));
}

TEST_F(Survive, ATerminatingPodKeepsItsZoneFromItsReplacement) {
  AddNodes({"a1", "a2", "b1"}, 4);
  AddRunning(WithPods(ControllerManifest("web", 2, "1"), ApartOver(kZone, "web")), {"a1", "b1"});
  EXPECT_THAT(Stranded("a1"), ElementsAre("web 1 podAntiAffinity"));
  EXPECT_THAT(Stranded("a1", "removed"), IsEmpty());
  EXPECT_THAT(Stranded("a1", "drained"), IsEmpty());
}

TEST_F(Survive, EvictionsStopWhenMostButNotAllOfASmallZoneIsDown) {
  AddNodes({"a1", "a2", "a3", "a4", "b1"}, 4);
  AddRunning(ControllerManifest("web", 1, "1"), {"a1"});
  EXPECT_THAT(Stranded("a1,a2"), IsEmpty());
  EXPECT_THAT(Stranded("a1,a2,a3"), ElementsAre("web 1 evictionsStop"));
  EXPECT_THAT(Stranded("pool=a"), IsEmpty());
}

TEST_F(Survive, AQuotaOnTheNumberOfPodsStillCountsTheTerminatingOnes) {
  AddNodes({"a1", "b1"}, 4);
  AddRunning(ControllerManifest("web", 1, "1"), {"a1"});
  cluster_.push_back(Quota("pods", "1", "1"));
  EXPECT_THAT(Stranded("a1"), IsEmpty());
  cluster_.back() = Quota("count/pods", "1", "1");
  EXPECT_THAT(Stranded("a1"), ElementsAre("web 1 quota"));
  EXPECT_THAT(SuggestionsIn(Lose("a1")["workloads"][0]), ElementsAre("quota quota/count/pods 2"));
}

TEST_F(Survive, VictimsPreemptInTurnAndTheLastIsStranded) {
  AddNodes({"a1", "b1", "c1"}, 1);
  const auto with_priority = [](int priority, const std::string& more = "") {
    return absl::StrCat(R"({"spec": {"priority": )", priority, more, "}}");
  };
  AddRunning(
      ControllerManifest("high", 1, "1"), {"a1"},
      with_priority(
          9, R"(, "affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution":
      {"nodeSelectorTerms": [{"matchExpressions": [{"key": "pool", "operator": "NotIn", "values": ["c"]}]}]}}})"));
  AddRunning(ControllerManifest("middle", 1, "1"), {"b1"}, with_priority(5));
  AddRunning(ControllerManifest("low", 1, "1"), {"c1"}, with_priority(1));
  EXPECT_THAT(Stranded("a1"), ElementsAre("low 1 resource"));
  const json answer = Lose("a1");
  EXPECT_EQ(answer["victimPods"], 2);
  EXPECT_EQ(answer["victimsReplaced"], 1);
  EXPECT_EQ(answer["exact"], true);
}

TEST_F(Survive, WorkloadsThatLoseAllComeFirstAndARaceIsNotExact) {
  AddNodes({"a1"}, 8);
  AddNodes({"b1"}, 2);
  AddRunning(ControllerManifest("many", 4, "2"), {"a1", "a1", "a1", "b1"});
  AddRunning(ControllerManifest("one", 1, "1"), {"a1"});
  EXPECT_THAT(Stranded("a1"), ElementsAre("one 1 resource", "many 3 resource"));
  EXPECT_EQ(Run({"survive", "--lose=a1", "--strict"}).exit_code, 1);
  // Room for a pod of either, but not of both.
  AddNodes({"c1"}, 2);
  EXPECT_EQ(Lose("a1")["exact"], false);
  EXPECT_EQ(Run({"survive", "--lose=a1"}).exit_code, 1);
  EXPECT_EQ(Run({"survive", "--lose=a1", "--strict"}).exit_code, 2);
}

TEST_F(Survive, ADrainGoesOnAsItsBudgetRefills) {
  AddNodes({"a1", "b1"}, 3);
  AddRunning(ControllerManifest("web", 3, "1"), {"a1", "a1", "a1"});
  cluster_.push_back(Budget("web", "web", 1));
  EXPECT_EQ(Run({"survive", "--lose=a1", "--as=drained", "--strict"}).exit_code, 0);

  AddRunning(ControllerManifest("filler", 1, "2"), {"b1"});
  const json answer = Lose("a1", "drained");
  EXPECT_EQ(answer["strandedPods"], 1);
  EXPECT_EQ(answer["blockedPods"], 1);
  EXPECT_EQ(answer["blocked"][0]["subject"], "default/web");
  EXPECT_EQ(answer["exact"], true);
}

TEST_F(Survive, ADrainStallsOnABudgetThatAllowsNothingOrOnTwo) {
  AddNodes({"a1", "b1"}, 4);
  AddRunning(ControllerManifest("web", 1, "1"), {"a1"});
  cluster_.push_back(Budget("web", "web", 0));
  const Finished run = Run({"survive", "--lose=a1", "--as=drained"});
  EXPECT_EQ(run.exit_code, 1);
  EXPECT_THAT(run.output, HasSubstr("PodDisruptionBudget default/web allows no disruption"));
  EXPECT_EQ(Lose("a1", "drained")["strandedPods"], 0);
  EXPECT_EQ(Run({"survive", "--lose=a1"}).exit_code, 0);

  cluster_.back() = Budget("web", "web", 1);
  cluster_.push_back(Budget("other", "web", 1));
  EXPECT_THAT(Lose("a1", "drained")["blocked"][0].value("message", ""), HasSubstr("overlaps with"));
}

TEST_F(Survive, EachPutsTheWorstFirstAndAgreesWithOneLossAtATime) {
  AddNodes({"a1", "b1", "c1"}, 4);
  AddRunning(ControllerManifest("big", 2, "3"), {"b1", "c1"});
  AddRunning(ControllerManifest("small", 2, "1"), {"a1", "a1"});
  AddRunning(Stateful("db", 1, "1"), {"c1"});
  const json answer = Ask({"survive", "--each", kHostname, "--as=removed"});
  std::vector<std::string> order;
  for (const json& loss : answer["losses"]) {
    order.push_back(loss["value"]);
    const json alone = Lose(loss["value"], "removed");
    EXPECT_EQ(loss["strandedPods"], alone["strandedPods"]);
    EXPECT_EQ(loss["exact"], alone["exact"]);
  }
  EXPECT_THAT(order, ElementsAre("c1", "a1", "b1"));
  EXPECT_EQ(answer["strandedPods"], 2);
  EXPECT_THAT(Run({"survive", "--each", kZone}).output, HasSubstr("The worst is c"));
}

TEST_F(Survive, NewNodesComeFromGroupsThatAreNotLostToo) {
  AddNodes({"a1", "b1"}, 4);
  AddRunning(ControllerManifest("web", 4, "2"), {"a1", "a1", "b1", "b1"});
  cluster_.push_back(DaemonSetManifest("agent", "1"));
  const auto with_groups = [&](int most) {
    const json groups = {
        GroupManifest("a", 4, "a"),
        With(GroupManifest("b", 4, "b"), absl::StrCat(R"({"maxSize": )", most, "}"))};
    return Ask({"survive", "--lose", absl::StrCat(kZone, "=a"), "--node-groups",
                dir_.Write("groups", json{{"nodeGroups", groups}}.dump())});
  };
  // The daemon leaves each new node room for one pod.
  EXPECT_EQ(with_groups(9)["newNodes"], json::parse(R"([{"nodeGroup": "b", "nodes": 2}])"));
  EXPECT_EQ(with_groups(9)["strandedWithNewNodes"], 0);
  EXPECT_EQ(with_groups(2)["strandedWithNewNodes"], 1);
}

TEST_F(Survive, AGroupMayOfferAResourceThatNoNodeHas) {
  AddNodes({"a1"}, 2);
  AddRunning(ControllerManifest("web", 1, "2"), {"a1"});
  json group = GroupManifest("b", 2, "b");
  group["template"]["status"]["allocatable"]["nvidia.com/gpu"] = "1";
  EXPECT_EQ(Ask({"survive", "--lose=a1", "--node-groups",
                 dir_.Write("groups", json{{"nodeGroups", {group}}}.dump())})["newNodes"],
            json::parse(R"([{"nodeGroup": "b", "nodes": 1}])"));
}

TEST_F(Survive, ABudgetWhoseStatusIsOutOfDateAllowsNoEviction) {
  AddNodes({"a1", "b1"}, 4);
  AddRunning(ControllerManifest("web", 1, "1"), {"a1"});
  cluster_.push_back(
      With(Budget("web", "web", 1),
           R"({"metadata": {"generation": 2}, "status": {"observedGeneration": 2}})"));
  EXPECT_EQ(Lose("a1", "drained")["stalls"], false);
  cluster_.back()["metadata"]["generation"] = 3;
  EXPECT_EQ(Lose("a1", "drained")["stalls"], true);
  EXPECT_EQ(Lose("a1", "drained")["exact"], false);
}

TEST_F(Survive, ItSuggestsWhatWouldKeepAPodFromBeingStranded) {
  AddNodes({"a1", "b1", "c1"}, 2);
  cluster_.back()["spec"]["taints"].push_back(
      {{"key", "spot"}, {"value", "yes"}, {"effect", "NoSchedule"}});
  AddRunning(ControllerManifest("web", 1, "2"), {"a1"});
  AddRunning(ControllerManifest("filler", 1, "750m"), {"b1"});
  EXPECT_THAT(SuggestionsIn(Lose("a1")["workloads"][0]),
              ElementsAre("toleration spot yes", "request cpu 1250m", "nodes b1 1"));
  EXPECT_THAT(SuggestionsIn(Ask({"survive", "--lose=a1", "--suggest-time=0"})["workloads"][0]),
              IsEmpty());
}

TEST_F(Survive, NodesAreNamedAsPeopleTypeThemAndASlipIsAnError) {
  AddNodes({"a1", "a2", "b1"}, 4);
  AddRunning(ControllerManifest("web", 1, "1"), {"b1"});
  for (const Arguments& names : {Arguments{"a1,a2"},
                                 {"a1, a2"},
                                 {"node/a1", "node/a2"},
                                 {"a1", "--lose=a2"},
                                 {"pool in (a)"}})
    EXPECT_EQ(Ask(Arguments{"survive", "--lose"} + names)["nodes"], 2) << names[0];
  ExpectError({"survive", "--lose=pool=z"}, {}, "matches no node");
  ExpectError({"survive", "--lose=a9"}, {}, "matches no node");
  ExpectError({"survive", "--lose=a1,a9"}, {}, "there is no node \"a9\"");
  ExpectError({"survive", "--lose="}, {}, "lose");
  ExpectError({"survive", "--each=rack"}, {}, "no node has the label");
  ExpectError({"survive", "--lose=a1", "--as=gone"}, {}, "--as");
  ExpectError({"survive"}, {}, "--lose");
}

}  // namespace
}  // namespace plimsoll::test

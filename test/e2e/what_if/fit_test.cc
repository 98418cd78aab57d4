// Preemption, and what `fit`, `unschedulable` and `scale-up` say would help.

#include "test/e2e/what_if/fixture.h"

namespace plimsoll::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class WhatIfFit : public WhatIfTest {
 protected:
  WhatIfFit() { cluster_.push_back(Priority("gold", 100)); }

  static json Gold(const std::string& cpu, const std::string& name = "new") {
    return WithPods(ControllerManifest(name, 1, cpu), R"({"spec": {"priorityClassName": "gold"}})");
  }
  json Preempt(const json& workload) const { return Ask({"fit", "-f-", "--preempt"}, {workload}); }
  // Such as "batch 2, 1 replaced".
  static std::vector<std::string> VictimsOf(const json& answer) {
    std::vector<std::string> lines;
    for (const json& each : answer["victims"])
      lines.push_back(absl::StrCat(each.value("name", ""), " ", each.value("pods", 0), ", ",
                                   each.value("replaced", 0), " replaced"));
    return lines;
  }
};

TEST_F(WhatIfFit, VictimsGoWhereTheNewPodsCannot) {
  AddNodes({"a1"}, 4);
  AddNodes({"b1"}, 1);
  AddRunning(ControllerManifest("batch", 3, "1"), {"a1", "a1", "a1"});
  cluster_.push_back(Budget("batch", "batch", 2));
  const json answer = Preempt(Gold("2"));
  EXPECT_EQ(answer["replicas"], 2);
  EXPECT_EQ(answer["withoutPreemption"], 0);
  EXPECT_THAT(VictimsOf(answer), ElementsAre("batch 3, 1 replaced"));
  EXPECT_EQ(
      answer["brokenBudgets"],
      json::parse(
          R"([{"namespace": "default", "name": "batch", "disruptionsAllowed": 2, "victims": 3}])"));
  EXPECT_EQ(Ask({"fit", "-f-"}, {Gold("2")})["replicas"], 0) << "the default assumes no preemption";
  EXPECT_EQ(Run({"fit", "-f-", "--preempt", "--require=2", "--strict"}, {Gold("2")}).exit_code, 0);
}

TEST_F(WhatIfFit, APendingPodThatCannotBePreemptedMayTakeTheRoomOfTheVictims) {
  AddNodes({"a1"}, 4);
  AddRunning(ControllerManifest("batch", 1, "4"), {"a1"});
  AddRunning(ControllerManifest("waiting", 1, "2"), {""});
  EXPECT_EQ(Preempt(Gold("2"))["exact"], true);
  cluster_.back()["spec"].update({{"priority", 1000}, {"preemptionPolicy", "Never"}});
  EXPECT_EQ(Preempt(Gold("2"))["exact"], false);
}

TEST_F(WhatIfFit, APodIsSparedForItsBudgetThenItsPriorityThenItsAge) {
  AddNodes({"a1"}, 3);
  const auto add = [&](const std::string& name, int priority, const std::string& year) {
    AddRunning(ControllerManifest(name, 1, "1"), {"a1"},
               absl::StrCat(R"({"spec": {"priority": )", priority,
                            R"(}, "status": {"startTime": ")", year, R"(-01-01T00:00:00Z"}})"));
  };
  add("young", 2, "2026");
  add("old", 2, "2020");
  add("lowest", 1, "2010");
  EXPECT_THAT(VictimsOf(Preempt(Gold("2"))),
              ElementsAre("lowest 1, 0 replaced", "young 1, 0 replaced"));
  cluster_.push_back(Budget("lowest", "lowest", 0));
  // Those two then preempt in turn, and a budget is only a preference.
  const json answer = Preempt(Gold("2"));
  EXPECT_THAT(VictimsOf(answer),
              ElementsAre("lowest 1, 0 replaced", testing::EndsWith("1, 0 replaced"),
                          testing::EndsWith("1, 1 replaced")));
  EXPECT_EQ(answer["brokenBudgets"].size(), 1);
}

TEST_F(WhatIfFit, AnOvercommittedNodeGivesBackLessThanItsVictimsHeld) {
  AddNodes({"a1"}, 4);
  AddRunning(ControllerManifest("kept", 1, "3"), {"a1"}, R"({"spec": {"priority": 100}})");
  AddRunning(ControllerManifest("batch", 1, "3"), {"a1"});
  EXPECT_EQ(Preempt(Gold("1"))["replicas"], 1);
}

TEST_F(WhatIfFit, ASpreadAndAQuotaStillHold) {
  AddNodes({"a1"}, 8);
  AddNodes({"b1"}, 2);
  AddRunning(ControllerManifest("batch", 5, "2"), {"a1", "a1", "a1", "a1", "b1"},
             R"({"metadata": {"namespace": "jobs"}})");
  const json spread = Preempt(WithPods(Gold("2"), SpreadOver(kZone, "new")));
  EXPECT_EQ(spread["replicas"], 3);
  EXPECT_EQ(spread["limit"]["rule"], "topologySpread");
  EXPECT_EQ(spread["exact"], true);
  cluster_.push_back(Quota("requests.cpu", "4", "0"));
  EXPECT_EQ(Preempt(Gold("2"))["replicas"], 2);
  EXPECT_EQ(Preempt(Gold("2"))["victimPods"], 2);
  EXPECT_EQ(Preempt(Gold("2"))["limit"]["rule"], "quota");
}

TEST_F(WhatIfFit, AnIncompleteSetHasNoVictims) {
  AddNodes({"a1", "b1", "c1"}, 2);
  AddRunning(ControllerManifest("batch", 3, "2"), {"a1", "b1", "c1"});
  const json answer =
      Ask({"fit", "-f-", "--preempt", "--together"}, {Gold("2"), Gold("2", "other")});
  EXPECT_EQ(answer["sets"], 1);
  EXPECT_EQ(answer["victimPods"], 2);
}

TEST_F(WhatIfFit, EachSuggestionWorksAndNoSmallerOneDoes) {
  AddNodes({"a1", "b1"}, 4);
  cluster_.back()["spec"]["taints"].push_back({{"key", "spot"}, {"effect", "NoSchedule"}});
  const auto fit = [&](const std::string& cpu) {
    return Ask({"fit", "--require=3", "--cpu", cpu});
  };
  EXPECT_THAT(SuggestionsIn(fit("2")),
              ElementsAre("toleration spot ", "request cpu 1333m", "nodes a1 1"));
  EXPECT_EQ(fit("1333m")["replicas"], 3);
  EXPECT_EQ(fit("1334m")["replicas"], 2);
  EXPECT_THAT(SuggestionsIn(fit("1")), IsEmpty());
  // With both too little room and too little quota, only a smaller request mends both.
  cluster_.push_back(Quota("requests.cpu", "3", "0"));
  EXPECT_THAT(SuggestionsIn(fit("2")), ElementsAre("request cpu 1"));
  EXPECT_THAT(SuggestionsIn(fit("1100m")),
              ElementsAre("quota quota/requests.cpu 3300m", "request cpu 1"));
}

TEST_F(WhatIfFit, NodesForASpreadAreAddedWhereTheyAreNeeded) {
  AddNodes({"a1", "b1"}, 2);
  const json spread = WithPods(ControllerManifest("web", 1, "2"), SpreadOver(kZone, "web"));
  EXPECT_THAT(SuggestionsIn(Ask({"fit", "-f-", "--require=6"}, {spread})),
              testing::Contains("nodes a1, b1 4"));
}

TEST_F(WhatIfFit, GpusAndOtherResourcesHaveFlags) {
  AddNodes({"a1"}, 8);
  cluster_.back()["status"]["allocatable"].update(
      {{"nvidia.com/gpu", "8"}, {"example.com/fpga", "3"}, {"hugepages-2Mi", "1Gi"}});
  EXPECT_EQ(Ask({"fit", "--gpu=2"})["replicas"], 4);
  EXPECT_EQ(Ask({"fit", "--gpu=2", "--resource=example.com/fpga=1"})["limit"]["subject"],
            "example.com/fpga");
  EXPECT_EQ(Ask({"fit", "--cpu=1", "--resource", "hugepages-2Mi=512Mi"})["replicas"], 2);
  ExpectError({"fit", "--gpu=0.5"}, {}, "--gpu: must be a whole number");
  ExpectError({"fit", "--resource=gpu=1"}, {}, "DOMAIN/NAME");
  ExpectError({"fit", "--resource=example.com/fpga"}, {}, "NAME=AMOUNT");
  ExpectError({"fit", "--cpu=1", "--resource=cpu=2"}, {}, "twice");
}

TEST_F(WhatIfFit, UnschedulableListsEveryWorkloadWithWhatWouldHelp) {
  AddNodes({"a1"}, 4);
  AddRunning(ControllerManifest("web", 3, "3"), {"a1", "", ""});
  AddRunning(
      WithPods(ControllerManifest("picky", 1, "1"), R"({"spec": {"nodeSelector": {"pool": "z"}}})"),
      {""});
  AddRunning(ControllerManifest("stale", 1, "1"), {""});
  const json answer = Ask({"unschedulable", "-A"});
  EXPECT_EQ(answer["unschedulableReplicas"], 4);
  EXPECT_EQ(answer["workloads"][0]["kind"], "Deployment");
  EXPECT_THAT(SuggestionsIn(answer["workloads"][0]), ElementsAre("request cpu 500m", "nodes a1 2"));
  EXPECT_EQ(answer["workloads"][1]["reason"], "nodeAffinity");
  EXPECT_THAT(SuggestionsIn(answer["workloads"][1]), IsEmpty());
  EXPECT_EQ(answer["workloads"][2]["reason"], "fits");
  EXPECT_THAT(Run({"unschedulable", "-A"}).output, HasSubstr("add 2 nodes like a1"));
  ExpectError({"unschedulable", "-A", "deployment/web"}, {}, "-A");

  // More CPU would not help a pod that no node has a GPU for.
  cluster_.push_back(PodManifest("train", "a-training", "8"));
  cluster_.back()["spec"]["containers"][0]["resources"]["limits"]["nvidia.com/gpu"] = "1";
  EXPECT_EQ(Ask({"unschedulable", "-A"})["workloads"][1]["subject"], "nvidia.com/gpu");
}

TEST_F(WhatIfFit, ScaleUpPlansForTheAutoscalersMaximums) {
  AddNodes({"a1"}, 4);
  AddRunning(ControllerManifest("web", 1, "2"), {"a1"});
  AddRunning(ControllerManifest("unrelated", 1, "4"), {""});
  const Arguments plan = {
      "scale-up", "--hpa-max", "--node-groups",
      dir_.Write("groups", json{{"nodeGroups", {GroupManifest("a", 4)}}}.dump())};
  ExpectError(plan, {}, "there is no HorizontalPodAutoscaler");
  cluster_.push_back(Object(
      "autoscaling/v2", "HorizontalPodAutoscaler", "web",
      R"({"spec": {"maxReplicas": 7, "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}}})"));
  EXPECT_EQ(Ask(plan)["hpaReplicas"], 6);
  EXPECT_EQ(Ask(plan)["increases"][0]["nodes"], 3);
  cluster_.back()["spec"]["maxReplicas"] = 1;
  EXPECT_THAT(Ask(plan)["increases"], IsEmpty());
}

}  // namespace
}  // namespace plimsoll::test

// A replacement is made from its controller's template, and has to pass admission.

#include "test/e2e/what_if/fixture.h"

namespace plimsoll::test {
namespace {

using testing::HasSubstr;

class Replacement : public WhatIfTest {
 protected:
  // One pod of 1 CPU runs on a1, and b1 has 2 CPUs free. Its template gets `template_patch`.
  void Start(const std::string& template_patch = "{}", const std::string& pod_patch = "{}") {
    cluster_.clear();
    AddNodes({"a1"}, 4);
    AddNodes({"b1"}, 2);
    AddRunning(ControllerManifest("web", 1, "1", "ReplicaSet"), {"a1"}, pod_patch);
    cluster_[2] = WithPods(cluster_[2], template_patch);
  }
  static std::string Requesting(const std::string& cpu) {
    return json{{"spec", {{"containers", PodManifest("", "", cpu)["spec"]["containers"]}}}}.dump();
  }
  static json AtLeast(const std::string& cpu) {
    json range = Object("v1", "LimitRange", "floor", "{}");
    range["spec"]["limits"].push_back({{"type", "Container"}, {"min", {{"cpu", cpu}}}});
    return range;
  }

  // Why the loss of a1 strands the pod, or "none", and then whether that is exact.
  std::string Fate() const {
    const json answer = Ask({"survive", "--lose=a1", "--as=drained"});
    return absl::StrCat(
        answer["workloads"].empty() ? "none" : answer["workloads"][0].value("reason", ""),
        answer["exact"] == true ? "" : ", not exact");
  }
  // Why a scale-down keeps a1, or "goes". A consolidation must agree.
  std::string Verdict() const {
    const json groups = {{"nodeGroups", {With(GroupManifest("a", 4), R"({"maxSize": 1})")}}};
    const Arguments flags = {"--node-groups", dir_.Write("groups", groups.dump())};
    std::string verdict = "goes";
    const json plan = Ask(Arguments{"scale-down"} + flags);
    for (const json& each : plan["kept"]) {
      if (each["node"] == "a1") verdict = each.value("reason", "");
    }
    EXPECT_EQ(Ask(Arguments{"consolidate"} + flags)["steps"].empty(), verdict != "goes");
    return verdict;
  }
};

TEST_F(Replacement, IsLikeThePodIfItsTemplateAsksForNoMore) {
  for (const char* cpu : {"1", "500m"}) {
    Start(Requesting(cpu));
    EXPECT_EQ(Fate(), "none");
    EXPECT_EQ(Verdict(), "goes");
  }
}

TEST_F(Replacement, GetsWhatMoreItsTemplateAsksFor) {
  Start(Requesting("2"));
  EXPECT_EQ(Fate(), "none, not exact");
  EXPECT_EQ(Verdict(), "goes");
  Start(Requesting("3"));
  EXPECT_EQ(Fate(), "resource, not exact");
  EXPECT_EQ(Verdict(), "noPlace");
  // 3 CPUs are free on a1, and 2 on b1.
  EXPECT_EQ(Ask({"report"})["clusters"][0]["workloads"][0]["moreReplicas"], 1);
  Start(R"({"spec": {"nodeSelector": {"pool": "c"}}})");
  EXPECT_EQ(Fate(), "nodeAffinity, not exact");
}

TEST_F(Replacement, KeepsTheSizeThatAVerticalPodAutoscalerGave) {
  Start(Requesting("3"), R"({"metadata": {"annotations": {"vpaUpdates": "cpu request"}}})");
  EXPECT_EQ(Fate(), "none");
  EXPECT_EQ(Verdict(), "goes");
}

TEST_F(Replacement, CannotLeaveTheNodeThatItsTemplateNames) {
  Start(R"({"spec": {"nodeName": "a1"}})");
  EXPECT_EQ(Fate(), "nodeName");
  EXPECT_EQ(Verdict(), "noReplacement");
}

TEST_F(Replacement, HasToPassTheAdmissionOfToday) {
  for (const auto& [object, rule] : {std::pair(AtLeast("1500m"), "limitRange"),
                                     {Quota("requests.memory", "1Gi", "0"), "quota"},
                                     {Quota("requests.cpu", "500m", "1"), "quota"}}) {
    Start();
    cluster_.push_back(object);
    EXPECT_EQ(Fate(), rule) << object;
    EXPECT_EQ(Verdict(), "noReplacement") << object;
  }
  Start(R"({"spec": {"priorityClassName": "deleted"}})");
  EXPECT_EQ(Fate(), "none") << "a dump with no classes says nothing of them";
  cluster_.push_back(Priority("other", 1));
  EXPECT_EQ(Fate(), "priorityClass");
}

TEST_F(Replacement, MayPassAdmissionWithWhatAWebhookAdds) {
  Start(Requesting("100m"));
  cluster_.push_back(AtLeast("500m"));
  EXPECT_EQ(Fate(), "none, not exact");
  EXPECT_THAT(Ask({"survive", "--lose=a1"})["notModelled"].dump(), HasSubstr("admission"));
}

}  // namespace
}  // namespace plimsoll::test

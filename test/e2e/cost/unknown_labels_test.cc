// Plans do not rely on labels that new nodes may or may not get.

#include "test/e2e/what_if/fixture.h"

namespace plimsoll::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

// Nodes a1 and b1 are in their zones and groups. Group "cheap" has no node, and names no zone.
class UnknownLabels : public WhatIfTest {
 protected:
  UnknownLabels() {
    AddNodes({"a1", "b1"}, 4);
    for (const char* name : {"a", "b", "cheap"})
      groups_.push_back(With(GroupManifest(name, 4, name), R"({"hourlyPrice": 1})"));
    groups_[2]["hourlyPrice"] = 0.1;
    groups_[2]["template"]["metadata"]["labels"].erase(kZone);
  }
  json Plan(const Arguments& command, const std::vector<json>& files = {}) const {
    return Ask(command + Arguments{"--node-groups",
                                   dir_.Write("groups", json{{"nodeGroups", groups_}}.dump())},
               files);
  }

  const json apart_ = WithPods(ControllerManifest("web", 2, "1"), ApartOver(kZone, "web"));
  std::vector<json> groups_;
};

TEST_F(UnknownLabels, AScaleUpSaysThatAZoneIsNotKnown) {
  AddRunning(apart_, {"a1", "b1"});
  EXPECT_THAT(Plan({"scale-up", "-f-"}, {apart_})["notModelled"].dump(), HasSubstr(kZone));
  EXPECT_THAT(Plan({"scale-up", "-f-"}, {ControllerManifest("other", 9, "1")})["notModelled"],
              IsEmpty());
}

TEST_F(UnknownLabels, AConsolidationKeepsPodsThatAvoidEachOthersZoneOffSuchNodes) {
  AddRunning(apart_, {"a1", "b1"});
  EXPECT_THAT(Plan({"consolidate"})["steps"], IsEmpty());
}

TEST_F(UnknownLabels, ANodeWithNoZoneDoesNotHelpToSurviveOne) {
  AddRunning(ControllerManifest("web", 2, "1"), {"a1", "b1"});
  EXPECT_EQ(Plan({"consolidate"})["hourlyCost"], 0.1);
  EXPECT_EQ(Plan({"consolidate", "--survive", kZone})["hourlyCost"], 2);
}

TEST_F(UnknownLabels, AGangGetsNoPromiseFromAGroupInSeveralDomains) {
  const json gang = WithPods(
      With(ControllerManifest("train", 3, "4", "Job"),
           R"({"apiVersion": "batch/v1", "spec": {"replicas": null, "parallelism": 3}})"),
      R"({"metadata": {"annotations": {"kueue.x-k8s.io/podset-required-topology": "topology.kubernetes.io/zone"}}})");
  groups_.resize(1);
  EXPECT_THAT(Plan({"scale-up", "-f-"}, {gang})["notModelled"].dump(),
              testing::Not(HasSubstr("new nodes of group")));
  cluster_[1]["metadata"]["labels"]["pool"] = "a";
  EXPECT_THAT(Plan({"scale-up", "-f-"}, {gang})["notModelled"].dump(),
              HasSubstr("new nodes of group"));
}

TEST_F(UnknownLabels, ALabelThatMakesAMemberStaysThoughItIsTheNodesName) {
  cluster_ = {NodeManifest("gpu", "gpu", 4)};
  groups_ = {With(GroupManifest("gpu", 4), R"({"template": null})")};
  const json web =
      WithPods(ControllerManifest("web", 2, "4"), R"({"spec": {"nodeSelector": {"pool": "gpu"}}})");
  EXPECT_EQ(Plan({"scale-up", "-f-"}, {web})["unplacedPods"], 0);
}

TEST_F(UnknownLabels, KeptRoomIsNoReasonToReplaceANodeByItsLike) {
  cluster_.clear();
  AddNodes({"a1", "a2", "a3"}, 4);
  groups_.resize(1);
  const json plan =
      Plan({"consolidate", "--keep-room", "-f-"}, {ControllerManifest("web", 2, "4")});
  ASSERT_EQ(plan["steps"].size(), 1);
  EXPECT_EQ(plan["steps"][0]["removals"].size(), 1);
}

}  // namespace
}  // namespace plimsoll::test

// Groups of pods that must share a domain, and DaemonSets, as the CLI asks about them.

#include "test/e2e/kinds/objects.h"
#include "test/e2e/what_if/fixture.h"

namespace plimsoll::test {
namespace {

using testing::HasSubstr;

// Zone a has 8 CPUs, zone b has 4, and zone c has 3.
class GangsInFiles : public WhatIfTest {
 protected:
  GangsInFiles() {
    AddNodes({"a1", "a2", "b1"}, 4);
    AddNodes({"c1"}, 3);
  }

  static json Annotated(json object, const std::string& key) {
    object["metadata"]["annotations"][key] = kZone;
    return object;
  }
  static json InOneZone(json workload) {
    json& pods = workload["spec"]["template"];
    pods = Annotated(pods, "kueue.x-k8s.io/podset-required-topology");
    return workload;
  }
  json Fit(const json& workload) const { return Ask({"fit", "-f-"}, {workload}); }
};

TEST_F(GangsInFiles, StayWithinADomainAndNameTheClosest) {
  const std::vector<json> files = {ControllerManifest("web", 5, "1")};
  const Arguments ask = {"fit", "-f-", "--together", "--within", kZone};
  EXPECT_EQ(Ask({"fit", "-f-", "--together"}, files)["sets"], 3);
  json answer = Ask(ask, files);
  EXPECT_EQ(answer["sets"], 1);
  EXPECT_EQ(answer["closestDomain"]["domain"], absl::StrCat(kZone, "=b"));
  EXPECT_EQ(answer["closestDomain"]["roomFor"], 4);
  EXPECT_EQ(answer["closestDomain"]["lacks"]["subject"], "cpu");
  EXPECT_THAT(Run(ask, files).output,
              HasSubstr("zone=b comes closest, with room for 4, limited by"));
  EXPECT_EQ(Ask({"fit", "-f-", "--together", absl::StrCat("--within=", kZone, ",", kHostname)},
                files)["sets"],
            0);
  ExpectError({"fit", "-f-", "--within", kZone}, files, "--within: needs --together");
  ExpectError({"fit", "-f-", "--together", "--within=zone=a"}, files,
              "is not the key of a node label");
}

TEST_F(GangsInFiles, HaveExclusiveDomainsToThemselves) {
  const json groups =
      Annotated(LeaderWorkerSet(1), "leaderworkerset.sigs.k8s.io/exclusive-topology");
  EXPECT_EQ(Fit(LeaderWorkerSet(1))["sets"], 3);
  EXPECT_EQ(Fit(groups)["sets"], 2);
  cluster_.push_back(
      With(PodManifest("other-0", "other", "0", "a1"),
           R"({"metadata": {"labels": {"leaderworkerset.sigs.k8s.io/group-key": "f00"}}})"));
  EXPECT_EQ(Fit(groups)["sets"], 1) << "a group that runs has zone a";

  const json jobs = Annotated(
      CustomManifest("jobset.x-k8s.io/v1alpha2", "JobSet", "train", R"({"replicatedJobs": [
          {"name": "a", "replicas": 3, "template": {"spec": {"parallelism": 2, "template": $1}}}]})"),
      "alpha.jobset.sigs.k8s.io/exclusive-topology");
  EXPECT_EQ(Fit(jobs)["sets"], 1);
  cluster_.push_back(
      With(PodManifest("far", "far", "0", "c1"), R"({"metadata": {"namespace": "other",
      "labels": {"jobset.sigs.k8s.io/job-key": "f00"}}})"));
  EXPECT_EQ(Fit(jobs)["sets"], 0) << "a Job of any namespace keeps others out";
}

TEST_F(GangsInFiles, FollowKueuesAnnotationsOnWholePodSets) {
  const json job = InOneZone(
      CustomManifest("batch/v1", "Job", "train", R"({"parallelism": 5, "template": $1})"));
  EXPECT_EQ(Fit(job)["sets"], 1);
  EXPECT_EQ(Fit(job)["unit"], "Job");
  EXPECT_EQ(
      Ask({"fit", "-f-", "--together"}, {InOneZone(ControllerManifest("web", 5, "1"))})["sets"], 3)
      << "Kueue takes a Deployment's pods one by one";
  cluster_.insert(cluster_.end(),
                  {job, Object("kueue.x-k8s.io/v1beta2", "Topology", "racks", "{}")});
  cluster_.back()["spec"]["levels"] = {{{"nodeLabel", kHostname}}, {{"nodeLabel", kZone}}};
  cluster_ = Ask({"snapshot"})["items"].get<std::vector<json>>();
  EXPECT_EQ(Ask({"fit", "job/train"})["sets"], 0) << "a domain is the whole path of levels";
}

TEST_F(GangsInFiles, KeepALeaderWithItsWorkersUnderKueue) {
  json groups = With(LeaderWorkerSet(1), R"({"spec": {"leaderWorkerTemplate": {"size": 4}}})");
  for (const char* role : {"leaderTemplate", "workerTemplate"}) {
    json& pods = groups["spec"]["leaderWorkerTemplate"][role];
    pods = Annotated(pods, "kueue.x-k8s.io/podset-required-topology");
    pods["metadata"]["annotations"]["kueue.x-k8s.io/podset-group-name"] = "both";
  }
  EXPECT_EQ(Fit(groups)["sets"], 1) << "only zone a has 5 CPUs";
}

TEST_F(GangsInFiles, GetNewNodesThatHoldTheirDaemonSets) {
  cluster_.clear();
  const json groups = {{"nodeGroups", {GroupManifest("d", 4)}}};
  const Arguments plan = {"scale-up", "-f-", "--node-groups",
                          dir_.Write("groups.json", groups.dump())};
  const json agent = DaemonSetManifest("agent", "2");
  EXPECT_EQ(Ask(plan, {ControllerManifest("web", 8, "1"), agent})["increases"][0]["nodes"], 4);
  ExpectError(plan, {agent}, "a DaemonSet only takes room");
}

TEST_F(GangsInFiles, ListTheNodesWithoutRoomForADaemonSet) {
  const json agent = DaemonSetManifest("agent", "3500m");
  json report = Fit(agent)["daemonSets"][0];
  EXPECT_EQ(report["nodes"], 4);
  EXPECT_EQ(report["nodesWithoutRoom"], 1);
  EXPECT_EQ(report["withoutRoom"][0]["name"], "c1");
  const Finished run = Run({"fit", "-f-", "--require=1"}, {agent});
  EXPECT_EQ(run.exit_code, 1);
  EXPECT_THAT(run.output, HasSubstr("DaemonSet default/agent: room on 3 of 4 nodes"));
  EXPECT_EQ(Run({"fit", "-f-", "--require=9"}, {DaemonSetManifest("agent", "1")}).exit_code, 0);
  EXPECT_EQ(Ask({"fit", "-f-", "--together"},
                {DaemonSetManifest("agent", "1"), ControllerManifest("web", 1, "1")})["sets"],
            11);
}

}  // namespace
}  // namespace plimsoll::test

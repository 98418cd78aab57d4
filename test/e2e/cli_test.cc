#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "test/harness/karmada.h"
#include "test/harness/matchers.h"
#include "test/harness/recorded_cases.h"
#include "test/harness/running_estimator.h"

namespace plimsoll::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

Finished Fit(const Arguments& arguments, const std::string& input = "") {
  return RunToEnd(Arguments{ProgramPath("plimsoll"), "fit"} + arguments, input);
}

json FitAsJson(const Arguments& arguments, const std::string& input = "") {
  const Finished run = Fit(arguments + Arguments{"-o", "json"}, input);
  EXPECT_EQ(run.exit_code, 0) << run.errors;
  return json::parse(run.output);
}

Arguments ExampleCluster() { return {"--snapshot", SourcePath("examples/cluster.yaml")}; }
Arguments ExampleWorkload() { return {"-f", SourcePath("examples/deployment.yaml")}; }

class RecordedFit : public testing::TestWithParam<std::string> {};

TEST_P(RecordedFit, GivesTheSchedulersCountAlsoFromASavedSnapshot) {
  const RecordedCase recorded(GetParam());
  json answer = FitAsJson({"--snapshot", recorded.cluster_file, "-f", recorded.workload_file});
  EXPECT_THAT(recorded.scheduled, testing::Contains(answer["replicas"].get<int>()));
  EXPECT_EQ(answer["notModelled"], json::array());

  for (const char* format : {"yaml", "json"}) {
    const Finished saved = RunToEnd(
        {ProgramPath("plimsoll"), "snapshot", "--snapshot", recorded.cluster_file, "-o", format});
    EXPECT_EQ(FitAsJson({"--snapshot", "-", "-f", recorded.workload_file}, saved.output), answer)
        << format;
  }
}

INSTANTIATE_TEST_SUITE_P(Cases, RecordedFit, testing::ValuesIn(RecordedCaseNames("")),
                         [](const auto& each) { return each.param; });

TEST(Cli, AnEstimatorAndADumpGiveTheSameAnswer) {
  const Certificates certificates;
  const RunningEstimator estimator(ExampleCluster() + certificates.ServerFlags());
  const Arguments remote =
      ExampleWorkload() + certificates.ClientFlags() +
      Arguments{"--estimator-address", estimator.address(), "--scheduler-estimator-timeout=1m"};
  EXPECT_EQ(FitAsJson(remote)["replicas"], 16);
  EXPECT_EQ(FitAsJson(remote), FitAsJson(ExampleCluster() + ExampleWorkload()));
  EXPECT_THAT(Fit(remote).output, HasSubstr("Deployment shop/checkout: 16 more replicas fit\n"));
  EXPECT_THAT(Fit(remote + Arguments{"--cluster-name=member2"}).errors, HasSubstr("member2"));
}

TEST(Cli, TakesSeveralWorkloadsAndANamespace) {
  const std::string pod =
      "{apiVersion: v1, kind: Pod, spec: {containers: [{name: a, resources: {requests: {cpu: 10m, "
      "memory: 1Mi}}}]}}";
  json answer =
      FitAsJson(ExampleCluster() + ExampleWorkload() + Arguments{"-f", "-", "-n", "shop"}, pod);
  EXPECT_EQ(answer["items"][0]["replicas"], 16);
  EXPECT_EQ(answer["items"][1]["replicas"], 47) << "the quota's 50 pods, less 3";
}

TEST(Cli, SaysWhatTheCountLeavesOut) {
  const std::string pod = R"({apiVersion: v1, kind: Pod, metadata: {name: "\e[2J"},
      spec: {schedulerName: volcano, containers: [{name: a}]}})";
  const Arguments arguments = ExampleCluster() + Arguments{"-f", "-"};
  EXPECT_EQ(FitAsJson(arguments, pod)["notModelled"],
            json::array({"another scheduler (schedulerName \"volcano\")"}));
  EXPECT_THAT(Fit(arguments, pod).output, HasSubstr("another scheduler"));
  EXPECT_THAT(Fit(arguments, pod).output, testing::Not(HasSubstr("\x1b")));
}

TEST(Cli, GatesOnACountForAPodFromFlagsOrASet) {
  const Arguments pod = ExampleCluster() + Arguments{"--cpu", "2", "--memory=4Gi"};
  EXPECT_EQ(Fit(pod + Arguments{"--require=7"}).exit_code, 0);
  EXPECT_EQ(Fit(pod + Arguments{"--require=8"}).exit_code, 1);
  EXPECT_EQ(
      Fit(pod + Arguments{"--require=7", "--without-nodes", "topology.kubernetes.io/zone=zone-a"})
          .exit_code,
      1);
  EXPECT_THAT(Fit(pod + Arguments{"--without-nodes=pool=none"}).errors,
              HasSubstr("matches no node"));
  EXPECT_EQ(FitAsJson(ExampleCluster() + ExampleWorkload() + Arguments{"--together"})["sets"], 5)
      << "16 pods, 3 to a set";
}

TEST(Cli, CountsAChartAsItWouldBeInstalled) {
  const std::string chart = R"(
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}
---
{apiVersion: v1, kind: LimitRange}
---
{apiVersion: v1, kind: Pod, metadata: {annotations: {helm.sh/hook: test}},
 spec: {containers: [{resources: {requests: {cpu: 99}}}]}}
---
{apiVersion: batch/v1, kind: Job, spec: {parallelism: 9, completions: 2, template: {spec: {
  volumes: [{persistentVolumeClaim: {claimName: data}}], containers: [{resources: {requests: {cpu: 1}}}]}}}}
)";
  const Arguments ask = ExampleCluster() + Arguments{"-f", "-", "--together"};
  json answer = FitAsJson(ask, chart);
  EXPECT_EQ(answer["sets"], 3) << "six pods on the one node that has the volume";
  EXPECT_THAT(answer["notModelled"].dump(), HasSubstr("does not exist yet"));
  EXPECT_THAT(Fit(ask, chart).errors, HasSubstr("LimitRange"));
}

TEST(Cli, ExplainsInTextAndYaml) {
  const Arguments ask = ExampleCluster() + ExampleWorkload();
  const std::string text = Fit(ask + Arguments{"--explain", "--per-node"}).output;
  for (const char* words :
       {"Limited by free cpu\n", "runs out", "1      are excluded by cordons",
        "1100m = 100m for sidecar \"proxy\" + 1 for container \"checkout\"", "general-a1  5\n"}) {
    EXPECT_THAT(text, HasSubstr(words));
  }
  EXPECT_THAT(Fit(ask + Arguments{"-o", "yaml"}).output,
              HasSubstr("replicas: 16\nexact: true\nlimitedBy: free cpu\n"));
}

TEST(Cli, AFlagsValueBeforeTheCommandIsNotTakenForIt) {
  const Finished run = RunToEnd(Arguments{ProgramPath("plimsoll"), "-n", "hpa", "fit", "--cpu=2"} +
                                ExampleCluster());
  EXPECT_THAT(run.output, HasSubstr("8 more")) << run.errors;
}

TEST(Cli, OnlyOneFileCanBeStandardInput) {
  EXPECT_THAT(
      Fit({"-f", "-", "--snapshot", "-"}, Contents(SourcePath("examples/deployment.yaml"))).errors,
      HasSubstr("only one file can be standard input"));
}

TEST(Cli, OpensASnapshotOfFormatOneWhole) {
  json answer =
      FitAsJson({"sts/db", "-n", "shop", "--snapshot", SourcePath("test/formats/snapshot-1.yaml")});
  EXPECT_EQ(answer["replicas"], 3);
  EXPECT_EQ(answer["exact"], true);
  EXPECT_EQ(answer["limit"]["rule"], "attachLimit");
  EXPECT_EQ(answer["resources"][0]["perPod"], "1250m");
  EXPECT_EQ(answer["quotas"][0]["roomFor"], 9);
}

TEST(Cli, ErrorsExitTwoAndPrintNoCount) {
  const std::pair<Arguments, std::string> cases[] = {
      {ExampleCluster(), "-f"},
      {ExampleCluster() + Arguments{"--cpu=1", "--without-nodes=zone=a", "--require=1"},
       "matches no node"},
      {{"--snapshot=-", "deployment/web"}, "cannot be a pipe"},
      {ExampleCluster() + Arguments{"--memory=2GB"}, "did you mean 2G or 2Gi?"},
      {ExampleCluster() + Arguments{"deployment/web"}, "there is no Deployment \"web\""},
      {ExampleCluster() + Arguments{"deployment/../secrets"}, "is not a workload"},
      {ExampleCluster() + Arguments{"web.yaml"}, "goes after -f"},
      {ExampleCluster() + Arguments{"-f", "-"}, "holds no Pod"},
      {ExampleCluster() + Arguments{"-f", "/no/such/file"}, "/no/such/file"},
      {ExampleCluster() + ExampleWorkload() + Arguments{"-o", "xml"}, "xml"},
      {ExampleCluster() + ExampleWorkload() + Arguments{"-n", "other"}, "is in namespace \"shop\""},
      {ExampleCluster() + ExampleWorkload() + Arguments{"--estimator-address=localhost"},
       "choose one"},
      {ExampleWorkload() + Arguments{absl::StrCat("--estimator-address=127.0.0.1:", FreePort())},
       "failed to connect"},
  };
  for (const auto& [arguments, words] : cases) {
    const Finished run = Fit(arguments);
    EXPECT_EQ(run.exit_code, 2);
    EXPECT_EQ(run.output, "");
    EXPECT_THAT(run.errors, HasSubstr(words));
  }
}

TEST(Unschedulable, MakesUpNoTimeForAConditionWithoutOne) {
  const std::string dump =
      absl::StrReplaceAll(StuckWorkload("web", 1), {{"lastTransitionTime", "lastProbeTime"}});
  const Arguments ask = {ProgramPath("plimsoll"), "unschedulable", "--snapshot=-", "deploy/web"};
  EXPECT_THAT(RunToEnd(ask, dump).output, HasSubstr("web-0  unknown"));
  const json web = json::parse(RunToEnd(ask + Arguments{"-o", "json"}, dump).output);
  EXPECT_EQ(web["unschedulableReplicas"], 1);
  EXPECT_TRUE(web["pods"][0].at("since").is_null());
}

TEST(Unschedulable, GivesTheCountAndTheMessagesAlsoFromASavedSnapshot) {
  const std::string dump =
      StuckWorkload("web", 2) + StuckWorkload("db", 501, "StatefulSet") + R"(---
apiVersion: v1
kind: Pod
metadata: {name: new, ownerReferences: [{apiVersion: argoproj.io/v1, kind: Rollout, name: web}]}
status:
  conditions:
  - {type: Ready, message: private}
  - {type: PodScheduled, status: "False", reason: Unschedulable, message: "no\e[2J room",
     lastTransitionTime: "2999-01-01T00:00:00Z"}
)";
  const std::string saved =
      RunToEnd({ProgramPath("plimsoll"), "snapshot", "--snapshot=-"}, dump).output;
  EXPECT_THAT(saved, testing::Not(HasSubstr("private")));
  const auto ask = [&](const Arguments& arguments) {
    return RunToEnd(Arguments{ProgramPath("plimsoll"), "unschedulable", "--snapshot=-"} + arguments,
                    saved);
  };

  const json web = json::parse(ask({"deploy/web", "-o", "json"}).output);
  EXPECT_EQ(web["unschedulableReplicas"], 2);
  EXPECT_EQ(web["pods"][0], json::parse(R"({"name": "web-0", "since": "2020-01-01T00:00:00Z",
      "counted": true, "message": "0/1 nodes are available"})"));
  EXPECT_THAT(ask({"sts/db"}).output,
              testing::AllOf(HasSubstr("501 replicas"), HasSubstr("Newer pods not shown: 1")));
  const Finished custom = ask({"Rollout.argoproj.io/web"});
  EXPECT_EQ(custom.output,
            "Rollout default/web: 0 replicas unschedulable for more than 5m, and 1 for less\n\n"
            "no\\x1b[2J room\n  new  0  not counted yet\n");
  EXPECT_EQ(custom.errors, "");
  EXPECT_THAT(ask({"rc/web"}).output, HasSubstr("ReplicationController default/web: 0 replicas"));

  for (const auto& [arguments, words] : std::vector<std::pair<Arguments, std::string>>{
           {{}, "give one workload"},
           {{"web"}, "is not a workload"},
           {{"widget/web"}, "is not a kind and its group"},
           {{"deploy/web", "-n", "other"}, "there is no Deployment"},
           {{"deploy/web", "--estimator-address=localhost"}, "choose one cluster"}}) {
    const Finished run = ask(arguments);
    EXPECT_EQ(run.exit_code, 2);
    EXPECT_THAT(run.errors, HasSubstr(words));
  }
}

}  // namespace
}  // namespace plimsoll::test

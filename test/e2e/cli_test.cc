#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"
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

TEST_P(RecordedFit, GivesTheSchedulersCount) {
  const RecordedCase recorded(GetParam());
  json answer = FitAsJson({"--snapshot", recorded.cluster_file, "-f", recorded.workload_file});
  EXPECT_THAT(recorded.scheduled, testing::Contains(answer["replicas"].get<int>()));
  EXPECT_EQ(answer["notModelled"], json::array());
}

INSTANTIATE_TEST_SUITE_P(Cases, RecordedFit, testing::ValuesIn(RecordedCaseNames("wire-")),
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
  EXPECT_EQ(FitAsJson(arguments, pod)["notModelled"], json::array({"another scheduler"}));
  EXPECT_THAT(Fit(arguments, pod).output, HasSubstr("another scheduler"));
  EXPECT_THAT(Fit(arguments, pod).output, testing::Not(HasSubstr("\x1b")));
}

TEST(Cli, ErrorsExitTwoAndPrintNoCount) {
  const std::pair<Arguments, std::string> cases[] = {
      {ExampleCluster(), "-f"},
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

}  // namespace
}  // namespace plimsoll::test

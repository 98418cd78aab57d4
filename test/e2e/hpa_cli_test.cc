#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "test/harness/matchers.h"
#include "test/harness/recorded_cases.h"
#include "test/harness/running_estimator.h"

namespace plimsoll::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;

std::string Example() { return Contents(SourcePath("examples/autoscalers.yaml")); }

Finished Hpa(const std::string& dump, const Arguments& arguments) {
  return RunToEnd(Arguments{ProgramPath("plimsoll"), "hpa", "--snapshot=-"} + arguments, dump);
}

json HpaAsJson(const std::string& dump, const Arguments& arguments = {}) {
  const Finished run = Hpa(dump, arguments + Arguments{"-A", "-ojson"});
  EXPECT_EQ(run.exit_code, 0) << run.errors;
  return json::parse(run.output);
}

std::string Saved(const std::string& dump, const char* format) {
  return RunToEnd({ProgramPath("plimsoll"), "snapshot", "--hpa", "--snapshot=-", "-o", format},
                  dump)
      .output;
}

// The example, with this autoscaler in place of web's.
std::string WithWeb(const std::string& version, const std::string& spec,
                    const std::string& others = "") {
  return absl::StrCat(
      Example(), "---\napiVersion: autoscaling/", version,
      "\nkind: HorizontalPodAutoscaler\nmetadata: {name: web, namespace: shop}\nspec:\n"
      "  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}\n  ",
      spec, "\n---\n", others);
}

class RecordedHpa : public testing::TestWithParam<std::string> {};

TEST_P(RecordedHpa, GivesTheControllersDecisionAlsoFromASavedSnapshot) {
  const std::string folder = RecordedFolder("hpa-cases", GetParam());
  const json expected = json::parse(Contents(folder + "/expected.json"));
  const std::string dump = Contents(folder + "/cluster.yaml");
  const json answer = HpaAsJson(dump);
  EXPECT_EQ(answer["items"].at(0)["desiredReplicas"], expected["desiredReplicas"]);
  EXPECT_EQ(answer["items"].at(0)["reason"], expected["reason"]);
  for (const char* format : {"yaml", "json"})
    EXPECT_EQ(HpaAsJson(Saved(dump, format)), answer) << format;
}

INSTANTIATE_TEST_SUITE_P(Cases, RecordedHpa, testing::ValuesIn(RecordedCaseNames("", "hpa-cases")),
                         [](const auto& each) { return each.param; });

TEST(HpaCli, GivesEachHeadroomAndThatOfAllTogether) {
  const json answer = HpaAsJson(Example());
  const auto figures = [&](int item) {
    std::vector<int> values;
    for (const char* key :
         {"currentReplicas", "desiredReplicas", "maxReplicas", "moreReplicas", "reachableReplicas"})
      values.push_back(answer["items"][item][key]);
    return values;
  };
  EXPECT_THAT(figures(0), testing::ElementsAre(3, 5, 20, 11, 14));
  EXPECT_THAT(figures(1), testing::ElementsAre(2, 1, 6, 11, 6));
  EXPECT_EQ(answer["items"][0]["limit"]["subject"], "cpu");
  EXPECT_EQ(
      answer["items"][0]["metrics"][0]["containers"][1],
      json::parse(R"({"name": "proxy", "sidecar": true, "usage": "60m", "request": "1500m"})"));
  EXPECT_EQ(answer["items"][1]["stabilizationSeconds"], 300);
  EXPECT_EQ(HpaAsJson(Saved(Example(), "yaml")), answer);

  for (const auto& [maximum, all_fit] : {std::pair(10, true), std::pair(11, false)}) {
    const std::string dump = WithWeb("v2", absl::StrCat("maxReplicas: ", maximum));
    EXPECT_EQ(HpaAsJson(dump)["together"]["reachable"], all_fit);
    EXPECT_EQ(Hpa(dump, {"-A", "--require-max"}).exit_code, 0);
  }
  EXPECT_EQ(Hpa(Example(), {"-nshop", "--require-max"}).exit_code, 1);
  EXPECT_EQ(Hpa(Example(), {"worker", "-nshop", "--require-max"}).exit_code, 0);
}

TEST(HpaCli, ExplainsOneAutoscalerInWords) {
  EXPECT_THAT(Hpa(Example(), {"web", "-n", "shop"}).output,
              AllOf(HasSubstr("Deployment/web goes from 3 to 5"), HasSubstr("no, 14"),
                    HasSubstr("Sum of usage 2.16 / sum of requests 3 = 72%"),
                    HasSubstr(R"(Warning: Sidecar "proxy" uses 4% of its cpu request)")));
  EXPECT_THAT(Hpa(Example(), {"-A"}).output,
              AllOf(testing::Not(HasSubstr("Sum of usage")), HasSubstr("may hold this back for 5m"),
                    HasSubstr("need 21 more pods, which do not fit")));
}

TEST(HpaCli, TakesALoadAndTheControllersSettings) {
  const json doubled = HpaAsJson(Example(), {"--load", "2x"});
  EXPECT_EQ(doubled["items"][0]["desiredReplicas"], 6);
  EXPECT_EQ(doubled["items"][0]["recommendedReplicas"], 9);
  EXPECT_EQ(doubled["items"][1]["desiredReplicas"], 2);
  EXPECT_THAT(Hpa(Example(), {"-A", "--load=4"}).output,
              HasSubstr("It wants 18 replicas, but only 14 can run"));
  EXPECT_EQ(HpaAsJson(Example(),
                      {"--horizontal-pod-autoscaler-tolerance=0.5"})["items"][0]["desiredReplicas"],
            3);
  EXPECT_EQ(
      HpaAsJson(Example(), {"--downscale-stabilization=0s"})["items"][1]["stabilizationSeconds"],
      0);
}

TEST(HpaCli, ReadsEveryVersionAndTheMetricsApisOwnLists) {
  const std::string values = R"(
{"kind": "MetricValueList", "apiVersion": "custom.metrics.k8s.io/v1beta2", "items": [
  {"describedObject": {"kind": "Pod", "namespace": "shop", "name": "web-0"}, "metric": {"name": "rps"}, "value": "20"},
  {"describedObject": {"kind": "Pod", "namespace": "shop", "name": "web-1"}, "metric": {"name": "rps"}, "value": "20"},
  {"describedObject": {"kind": "Pod", "namespace": "else", "name": "web-2"}, "metric": {"name": "rps"}, "value": "99"}]}
---
{"kind": "MetricValueList", "apiVersion": "custom.metrics.k8s.io/v1beta1", "items": [
  {"describedObject": {"kind": "Service", "namespace": "shop", "name": "front"}, "metricName": "rps", "value": "5"}]})";
  const std::tuple<const char*, const char*, int> cases[] = {
      {"v1", "targetCPUUtilizationPercentage: 40", 6},
      {"v1", "minReplicas: 1", 3},
      {"v2", "minReplicas: 4", 4},
      {"v2beta2",
       "metrics: [{type: Pods, pods: {metric: {name: rps}, target: {type: AverageValue, "
       "averageValue: 10}}}]",
       4},
      {"v2",
       "metrics: [{type: Object, object: {describedObject: {kind: Service, name: front}, "
       "metric: {name: rps}, target: {type: Value, value: 3}}}]",
       5},
      {"v2",
       "metrics: [{type: External, external: {metric: {name: queue_length, selector: "
       "{matchLabels: {queue: other}}}, target: {type: Value, value: 1}}}]",
       3}};
  for (const auto& [version, spec, want] : cases) {
    const std::string dump = WithWeb(version, absl::StrCat("maxReplicas: 9\n  ", spec), values);
    EXPECT_EQ(HpaAsJson(dump)["items"][0]["desiredReplicas"], want) << spec;
    EXPECT_EQ(HpaAsJson(Saved(dump, "json"))["items"][0]["desiredReplicas"], want) << spec;
  }
}

TEST(HpaCli, SaysWhatIsMissingAndGivesTheRest) {
  const std::string dump = absl::StrReplaceAll(
      Example(), {{"kind: PodMetrics", "kind: Other"},
                  {"kind: Deployment, name: worker", "kind: Deployment, name: \"\\e[2J\""}});
  const json items = HpaAsJson(dump)["items"];
  EXPECT_THAT(items[0]["warnings"].dump(), HasSubstr("holds nothing from metrics.k8s.io"));
  EXPECT_EQ(items[0]["desiredReplicas"], 3);
  EXPECT_EQ(items[0]["reachableReplicas"], 14);
  EXPECT_EQ(items[1]["reason"], "FailedGetScale");
  EXPECT_EQ(items[1]["reachableReplicas"], nullptr);
  const Finished gate = Hpa(dump, {"worker", "-A", "--require-max"});
  EXPECT_EQ(gate.exit_code, 2);
  EXPECT_THAT(gate.output, AllOf(HasSubstr("unknown"), testing::Not(HasSubstr("\x1b"))));
}

TEST(HpaCli, BadInputExitsTwoAndNamesTheCause) {
  const std::tuple<std::string, Arguments, const char*> cases[] = {
      {Example(), {"web"}, R"(no HorizontalPodAutoscaler "web" in namespace "default")"},
      {Example(), {"--require-max"}, "-A looks in all"},
      {Example(), {"-A", "-nshop"}, "choose one of -n and -A"},
      {Example(), {"../web"}, "is not a Kubernetes name"},
      {Example(), {"--load=double"}, "is not a factor"},
      {Example(), {"--load=nan"}, "is not a factor"},
      {Example(), {"--tolerance=-1"}, "--tolerance"},
      {WithWeb("v2", "minReplicas: 3"), {"-A"}, "spec.maxReplicas: must be at least"},
      {WithWeb("v2", "maxReplicas: 3\n  metrics: [{type: CPU}]"), {"-A"}, "spec.metrics[0].type"},
      {WithWeb("v2", "maxReplicas: 3\n  behavior: {scaleUp: {selectPolicy: max}}"),
       {"-A"},
       "is not one of Max"}};
  for (const auto& [dump, arguments, words] : cases) {
    const Finished run = Hpa(dump, arguments);
    EXPECT_EQ(run.exit_code, 2) << words;
    EXPECT_THAT(run.errors, HasSubstr(words));
    EXPECT_EQ(run.output, "");
  }
}

TEST(HpaCli, OpensASnapshotOfFormatOneWhole) {
  const json items = HpaAsJson(Contents(SourcePath("test/formats/snapshot-1-hpa.yaml")))["items"];
  std::vector<json> proposals;
  for (const json& metric : items.at(0)["metrics"]) proposals.push_back(metric["proposedReplicas"]);
  EXPECT_EQ(json(proposals), json::parse("[3, 2, 4, 6, 5, null]"));
  EXPECT_THAT(items[0]["warnings"].dump(), HasSubstr("404"));
  EXPECT_EQ(items[0]["desiredReplicas"], 5);
  EXPECT_EQ(items[0]["reachableReplicas"], 8);
}

TEST(HpaCli, AsksAnEstimatorThatServesAFile) {
  const RunningEstimator estimator({"--snapshot=" + SourcePath("examples/autoscalers.yaml")});
  const Finished run = RunToEnd({ProgramPath("plimsoll"), "hpa", "-A", "-ojson", "--load=2x",
                                 "--estimator-address=" + estimator.address()});
  EXPECT_EQ(json::parse(run.output), HpaAsJson(Example(), {"--load=2x"}));

  v1::ExplainHpasRequest request;
  request.set_namespace_("../secrets");
  const auto client = client::Connect(estimator.address(), {.timeout = absl::Minutes(1)}).value();
  EXPECT_THAT(client->ExplainHpas(request), IsInvalid("namespace"));
  request.set_load(-1);
  EXPECT_THAT(client->ExplainHpas(request), IsInvalid("load"));
}

}  // namespace
}  // namespace plimsoll::test

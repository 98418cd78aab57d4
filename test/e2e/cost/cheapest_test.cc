#include "test/e2e/scaling/plans.h"
#include "test/harness/recorded_cases.h"

namespace plimsoll::test {
namespace {

using nlohmann::json;

class CostCases : public testing::TestWithParam<std::string> {};

TEST_P(CostCases, ComeWithinOnePercentOfTheKnownPlan) {
  const std::string folder = RecordedFolder("cost-cases", GetParam()) + "/";
  const json expected = json::parse(Contents(folder + "expected.json"));
  const auto plan_with = [&](const Arguments& flags) {
    const Finished run =
        RunToEnd(Arguments{ProgramPath("plimsoll"), "scale-up", "-ojson", "-f",
                           folder + "workloads.yaml", "--snapshot", folder + "cluster.yaml",
                           "--node-groups", folder + "node-groups.yaml"} +
                 flags);
    EXPECT_EQ(run.exit_code, 0) << run.errors;
    return json::parse(run.output);
  };
  // So that a busy machine gets the same plan. The benchmark has the time.
  const Arguments cheapest = {"--cheapest", "--time-limit=100s"};
  const json plan = plan_with(cheapest);
  int pods = 0;
  for (const json& each : plan.at("increases")) pods += each.value("pods", 0);
  EXPECT_EQ(pods, expected["pods"]);
  const double known = expected["knownPlan"];
  const double bound = expected["lowerBound"];
  EXPECT_THAT(plan.value("hourlyCost", 0.0),
              testing::AllOf(testing::Ge(bound), testing::Le(known * 1.01)));
  EXPECT_THAT(plan.value("lowerBound", 0.0),
              testing::AllOf(testing::Ge(bound * 0.97), testing::Le(known)));
  EXPECT_LT(plan["hourlyCost"], plan_with({"--expander=price"}).at("hourlyCost"));
  EXPECT_EQ(plan, plan_with(cheapest));
}

INSTANTIATE_TEST_SUITE_P(All, CostCases, testing::ValuesIn(RecordedCaseNames("", "cost-cases")),
                         [](const auto& each) { return each.param; });

json PricedGroup(const std::string& name, int cpus, double price) {
  json group = GroupManifest(name, cpus);
  group["hourlyPrice"] = price;
  return group;
}

const std::vector<json> kOneNode = {NodeManifest("n", "other", 0)};

TEST(CheapestPlans, MixGroupsWithinTheirMaximums) {
  const Arguments pods = {"--cheapest", "--cpu=1", "--replicas=21"};
  const json small = PricedGroup("small", 2, 0.3);
  const json big = PricedGroup("big", 8, 0.8);
  const json plan = PlanFor("scale-up", kOneNode, {small, With(big, R"({"maxSize": 2})")}, pods);
  EXPECT_EQ(IncreasesIn(plan), (Increases{{"big", 2}, {"small", 3}}));
  EXPECT_EQ(plan["hourlyCost"], 2.5);
  EXPECT_NEAR(plan["lowerBound"], 2.35, 1e-3);
  EXPECT_EQ(plan["costUnit"], "price");
  EXPECT_EQ(IncreasesIn(PlanFor("scale-up", kOneNode, {small, big}, pods)),
            (Increases{{"big", 3}}));
}

TEST(CheapestPlans, AreInCoresWithNoPricesAndRefuseSomePrices) {
  const Arguments pods = {"--cheapest", "--cpu=1", "--replicas=2", "--snapshot=-"};
  const std::string dump = DumpOf(kOneNode);
  EXPECT_THAT(
      RunPlan("scale-up", {GroupManifest("a", 2), GroupManifest("b", 8)}, pods, dump).output,
      testing::HasSubstr("Cost: 4 cores"));
  for (const auto& [group, message] :
       {std::pair(GroupManifest("b", 8), "node group \"b\" has no price"),
        std::pair(PricedGroup("b", 8, -1), "negative")}) {
    const Finished run = RunPlan("scale-up", {PricedGroup("a", 2, 1), group}, pods, dump);
    EXPECT_EQ(run.exit_code, 2);
    EXPECT_THAT(run.errors, testing::HasSubstr(message));
  }
}

json LabelledNode(const std::string& name, const std::string& type, json labels) {
  labels["node.kubernetes.io/instance-type"] = type;
  return With(NodeManifest(name, "any", 4), json{{"metadata", {{"labels", labels}}}}.dump());
}

TEST(InferredGroups, FollowEachProvidersLabelsAndGiveAFileThatPlansTheSame) {
  const std::string dump =
      DumpOf({LabelledNode("a", "m5", {{"eks.amazonaws.com/nodegroup", "eks"}}),
              LabelledNode("b", "m5", {{"cloud.google.com/gke-nodepool", "gke"}}),
              LabelledNode("c", "m5", {{"kubernetes.azure.com/agentpool", "aks"}}),
              LabelledNode("d", "m5", {{"karpenter.sh/nodepool", "any"}}),
              LabelledNode("e", "c5", {{"karpenter.sh/nodepool", "any"}}),
              LabelledNode("f", "m5", {{"cluster.x-k8s.io/deployment-name", "md-0"}}),
              LabelledNode("g", "m5", {}),
              LabelledNode("h", "m5", {{"node-role.kubernetes.io/control-plane", ""}}),
              NodeManifest("i", "any", 4)});
  const TempDir dir;
  const std::string prices = "--prices=" + dir.Write("prices.csv", "m5,0.2\nc5,0.1\n");
  const auto run = [&](const Arguments& arguments) {
    return RunToEnd(Arguments{ProgramPath("plimsoll")} + arguments + Arguments{"--snapshot=-"},
                    dump);
  };
  const json file = json::parse(run({"node-groups", "-ojson"}).output);
  std::vector<std::string> names;
  for (const json& group : file.at("nodeGroups")) names.push_back(group["name"]);
  EXPECT_THAT(names, testing::ElementsAre("aks", "any-c5", "any-m5", "eks", "gke", "m5", "md-0"));

  const std::string groups =
      "--node-groups=" + dir.Write("groups.yaml", run({"node-groups", prices}).output);
  for (const Arguments& question : {Arguments{"scale-up", "--cheapest", "--cpu=4", "--replicas=11"},
                                    Arguments{"scale-down"}, Arguments{"consolidate"}}) {
    const Finished inferred = run(question + Arguments{prices});
    EXPECT_THAT(inferred.errors, testing::AllOf(testing::HasSubstr("inferred 7 node groups"),
                                                testing::HasSubstr("left out 2 nodes")));
    EXPECT_THAT(inferred.output, testing::HasSubstr(" an hour"));
    EXPECT_EQ(inferred.output, run(question + Arguments{groups}).output);
  }
}

}  // namespace
}  // namespace plimsoll::test

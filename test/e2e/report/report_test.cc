// plimsoll report, and what only shows on a large or lived-in cluster.

#include <gmock/gmock.h>

#include <filesystem>

#include "test/harness/control_plane_fixture.h"
#include "test/harness/manifests.h"

namespace plimsoll::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

Finished Cli(const Arguments& arguments) {
  return RunToEnd(Arguments{ProgramPath("plimsoll")} + arguments);
}

json CliJson(const Arguments& arguments) {
  const Finished run = Cli(arguments + Arguments{"-o", "json"});
  EXPECT_LT(run.exit_code, 2) << run.errors;
  return json::parse(run.output);
}

// The first row that has all these fields.
json RowWith(const json& rows, const json& fields) {
  for (const json& row : rows) {
    if (With(row, fields.dump()) == row) return row;
  }
  return json::object();
}

class Report : public testing::Test {
 protected:
  Report() {
    const std::string owned = R"({"spec": {"containers": [{"name": "main", "image": "app",
        "resources": {"requests": {"cpu": "3", "memory": "1Gi"}}}]}})";
    for (const char* node : {"a", "b"})
      objects_.push_back(With(PodManifest(absl::StrCat("web-", node), "web", "3", node), owned));
    objects_.push_back(ControllerManifest("web", 2, "3", "ReplicaSet"));
    objects_.push_back(PodManifest("huge-0", "huge", "20"));
    objects_.push_back(ControllerManifest("huge", 1, "20", "ReplicaSet"));
    objects_.push_back(
        json::parse(R"({"apiVersion": "autoscaling/v2", "kind": "HorizontalPodAutoscaler",
        "metadata": {"name": "web", "namespace": "default"}, "spec": {"maxReplicas": 9,
        "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "web"}}})"));
  }

  std::string Snapshot() { return "--snapshot=" + dir_.Write("my dump", DumpOf(objects_)); }

  TempDir dir_;
  std::vector<json> objects_ = {
      NodeManifest("a", "small", 4, "east"), NodeManifest("b", "large", 8, "west"),
      With(NodeManifest("c", "large", 8, "west"), R"({"spec": {"unschedulable": true}})")};
};

TEST_F(Report, GivesTheFiguresOfEachAreaAndWorkload) {
  const json cluster = CliJson({"report", Snapshot()})["clusters"][0];
  EXPECT_EQ(cluster["usualPod"], (json{{"cpu", 3}, {"memory", 1 << 30}}));
  // One more usual pod fits, on b.
  EXPECT_EQ(
      RowWith(cluster["capacity"], {{"scope", "cluster"}, {"resource", "cpu"}}),
      json::parse(
          R"({"scope": "cluster", "name": "", "nodes": 3, "resource": "cpu", "allocatable": 20,
                            "used": 6, "free": 14, "stranded": 11})"));
  EXPECT_EQ(RowWith(cluster["capacity"], {{"name", "east"}, {"resource", "cpu"}})["free"], 1);
  EXPECT_EQ(RowWith(cluster["capacity"], {{"name", "large"}, {"resource", "cpu"}})["stranded"], 10);
  EXPECT_EQ(cluster["largestPods"][0]["mostCpu"], 5);
  EXPECT_EQ(cluster["largestPods"][0]["withMemory"], int64_t{31} << 30);
  EXPECT_EQ(RowWith(cluster["podSizes"], {{"cpu", 1}, {"memory", 1 << 30}})["fit"], 6);
  EXPECT_EQ(RowWith(cluster["workloads"],
                    {{"name", "web"}, {"pods", 2}, {"limitedBy", "free cpu"}})["moreReplicas"],
            1);
  EXPECT_EQ(RowWith(cluster["hpas"], {{"name", "web"}})["reachable"], 3);
  EXPECT_THAT(RowWith(cluster["pending"], {{"name", "huge"}}).value("because", ""),
              HasSubstr("cpu"));
  EXPECT_EQ(RowWith(cluster["zones"], {{"name", "east"}})["canBeLost"], true);
  EXPECT_EQ(RowWith(cluster["zones"], {{"name", "west"}})["strandedPods"], 1);
  EXPECT_TRUE(cluster["consolidation"].is_null());
  EXPECT_THAT(cluster["unknown"].value("consolidation", ""), HasSubstr("--node-groups"));
}

TEST_F(Report, OpensWithTheWorstFindingAndEachCommandRuns) {
  const std::string groups =
      dir_.Write("groups.json", json{{"nodeGroups", {GroupManifest("large", 8, "west")}}}.dump());
  const json report = CliJson({"report", Snapshot(), "--node-groups", groups});
  std::vector<std::string> messages;
  for (const json& finding : report["findings"]) {
    messages.push_back(finding["message"]);
    const Finished run =
        RunToEnd({"sh", "-c", ProgramPath("") + "/" + finding.value("command", "")});
    EXPECT_LT(run.exit_code, 2) << finding << run.errors;
  }
  EXPECT_THAT(
      messages,
      ElementsAre(HasSubstr("1 pod is unschedulable"), HasSubstr("zone west would strand 1 pod"),
                  HasSubstr("can reach 3 of its 9"), HasSubstr("default/huge has no room"),
                  HasSubstr("Consolidation would save")));
}

TEST_F(Report, OffersNoCommandThatNeedsAControllerWhichTheDumpLacks) {
  const auto commands = [&] { return CliJson({"report", Snapshot()})["findings"].dump(); };
  EXPECT_THAT(commands(), HasSubstr("plimsoll fit replicaset/huge"));
  std::erase_if(objects_, [](const json& object) { return object["kind"] == "ReplicaSet"; });
  EXPECT_THAT(commands(),
              testing::AllOf(HasSubstr("has no room"), testing::Not(HasSubstr("plimsoll fit"))));
}

TEST_F(Report, IsTheSameFromAnEstimatorWhichReadsTheAutoscalersOnce) {
  const std::string snapshot = Snapshot();
  const json local = With(CliJson({"report", snapshot})["clusters"][0], R"({"name": null})");
  const RunningEstimator estimator({snapshot});
  ASSERT_TRUE(estimator.BecomesReady());
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(With(CliJson({"report", "--estimator-address", estimator.address()})["clusters"][0],
                   R"({"name": null})"),
              local);
    std::filesystem::remove(dir_.Path("my dump"));
  }
  const std::string port = estimator.address().substr(estimator.address().rfind(':') + 1);
  const json by_port =
      CliJson({"report", "--estimator-address=127.0.0.1", "--scheduler-estimator-port", port});
  EXPECT_THAT(by_port["findings"][0].value("command", ""), HasSubstr("-port=" + port));
}

TEST_F(Report, KeepsTheClustersWordsAsTextInEachForm) {
  objects_.push_back(NodeManifest("d", "=cmd|'/c calc'!A1,\"x\"", 1, "<b>[x](y)|\x1b[2J;$(id)"));
  objects_.push_back(PodManifest("lone", "lone", "1", "d"));
  objects_.back()["spec"]["nodeSelector"] = {{"kubernetes.io/hostname", "d"}};
  const auto as = [&](const std::string& form) {
    const Finished run = Cli({"report", Snapshot(), "-o", form});
    EXPECT_EQ(run.exit_code, 0) << run.errors;
    EXPECT_THAT(run.output, Not(HasSubstr("\x1b")));
    return run.output;
  };
  EXPECT_THAT(as("text"),
              HasSubstr(R"(--lose 'topology.kubernetes.io/zone=<b>[x](y)|\x1b[2J;$(id)')"));
  EXPECT_THAT(as("csv"),
              AllOf(HasSubstr(R"(,"'=cmd|)"), HasSubstr(R"(A1,)"), Not(HasSubstr("\"=cmd"))));
  EXPECT_THAT(as("markdown"), AllOf(HasSubstr(R"(| \<b\>\[x\](y)\|)"), Not(HasSubstr("| <b>"))));
  EXPECT_THAT(as("html"), AllOf(HasSubstr("&lt;b&gt;[x]"), Not(HasSubstr("<b>[x]"))));
}

TEST_F(Report, RefusesWhatItCannotRead) {
  EXPECT_THAT(Cli({"report", Snapshot(), "-o", "pdf"}).errors, HasSubstr("is not text, html"));
  EXPECT_THAT(Cli({"report", Snapshot(), "--pool-label=pol"}).errors,
              HasSubstr("no node has the label"));
  const Finished missing = Cli({"report", "--snapshot=/nowhere", "-o", "html"});
  EXPECT_EQ(missing.exit_code, 2);
  EXPECT_EQ(missing.output, "");
}

class LiveReport : public ControlPlaneTest {};

TEST_F(LiveReport, ShowsWhatItCannotReachOrReadAsUnknown) {
  CreateNode("a", "8");
  Allow("reader", "nodes,pods,poddisruptionbudgets");
  const TempDir fleet;
  fleet.Write("down",
              Contents(Kubeconfig("token: x",
                                  absl::StrCat("server: 'https://127.0.0.1:", FreePort(), "'"))));
  fleet.Write("up", Contents(Kubeconfig("token: reader-token")));
  const auto as = [&](const std::string& form) {
    const Finished run =
        Cli({"report", "--all-clusters", "--clusters-dir", fleet.Path(""), "-o", form});
    EXPECT_EQ(run.exit_code, 2);
    return run.output;
  };
  json report = json::parse(as("json"));
  EXPECT_EQ(report["findings"][0]["cluster"], "down");
  EXPECT_EQ(report["findings"][0]["severity"], "critical");
  EXPECT_FALSE(report["clusters"][0].contains("nodes"));
  EXPECT_EQ(report["clusters"][1]["nodes"].size(), 1) << report;
  EXPECT_THAT(report["clusters"][1]["unknown"].value("hpas", ""),
              HasSubstr("horizontalpodautoscalers"));
  for (const char* form : {"text", "html", "markdown"}) EXPECT_THAT(as(form), HasSubstr("Unknown"));
  EXPECT_THAT(as("csv"), HasSubstr("\"down\",unknown,"));
}

// With enough nodes and pods for the ways that only large questions take.
TEST(LivedInCluster, TheQuickWaysAgreeWithThePlainOnes) {
  const TempDir dir;
  ASSERT_EQ(RunToEnd({SourcePath("test/bench/lived-in-cluster"), "400", dir.Path("")}).exit_code,
            0);
  const std::string snapshot = "--snapshot=" + dir.Path("cluster.json");
  const RunningEstimator estimator({snapshot, "--scheduler-estimator-timeout=2m"});
  ASSERT_TRUE(estimator.BecomesReady());
  const Arguments served = {"--estimator-address", estimator.address(),
                            "--scheduler-estimator-timeout=2m"};

  const json workloads =
      CliJson(Arguments{"report", "--time-limit=1ms"} + served)["clusters"][0]["workloads"];
  int compared = 0;
  for (size_t i = 0; i < workloads.size(); i += workloads.size() / 8) {
    const json& row = workloads[i];
    if (row["exact"] == false) continue;
    ++compared;
    const json fit = CliJson(
        Arguments{"fit", "deployment/" + row.value("name", ""), "-n", row["namespace"], snapshot} +
        served);
    EXPECT_EQ(row["moreReplicas"], fit["replicas"]) << row;
    EXPECT_EQ(row["limitedBy"], fit["limitedBy"]) << row;
  }
  EXPECT_GE(compared, 4);

  const Arguments each = {
      "survive", "--each=kubernetes.io/hostname", "--suggest-time=0", snapshot, "-o", "json"};
  const std::string on_all_cores = Cli(each).output;
  EXPECT_THAT(on_all_cores, HasSubstr("strandedPods"));
  EXPECT_TRUE(on_all_cores == RunToEnd(Arguments{"taskset", "-c", absl::StrCat(sched_getcpu()),
                                                 ProgramPath("plimsoll")} +
                                       each)
                                  .output);

  // A set's count is backed by a placement, so no one of its workloads may have room for less.
  const json set = json::parse(Contents(dir.Path("set.json")))["items"];
  const int sets =
      CliJson(Arguments{"fit", "--together", "-f", dir.Path("set.json")} + served)["replicas"];
  const json alone = CliJson(Arguments{"fit", "-f", dir.Path("set.json")} + served)["items"];
  int most = INT32_MAX;
  for (size_t i = 0; i < set.size(); ++i)
    most = std::min(most, alone[i].value("replicas", 0) / set[i]["spec"].value("replicas", 1));
  EXPECT_THAT(sets, AllOf(testing::Le(most), testing::Ge(most * 8 / 10)));
}

}  // namespace
}  // namespace plimsoll::test

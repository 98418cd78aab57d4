// plimsoll-estimator --headroom.

#include <gmock/gmock.h>

#include <cmath>

#include "absl/strings/str_split.h"
#include "test/harness/control_plane_fixture.h"
#include "test/harness/manifests.h"

namespace plimsoll::test {
namespace {

using testing::HasSubstr;

const std::string kHeadroomFlag = "--headroom=" + SourcePath("test/formats/headroom-1.yaml");

double Gauge(const RunningEstimator& estimator, const std::string& name, const std::string& kind,
             const std::string& workload, const std::string& limit = "") {
  return MetricIn(estimator.Get("/metrics").body,
                  absl::StrCat("plimsoll_headroom_", name, R"({cluster="member1",kind=")", kind,
                               "\",", limit, "workload=\"default/", workload, "\"}"));
}

TEST(Headroom, HasFourSeriesForEachEntryOfTheFile) {
  const TempDir dir;
  const nlohmann::json gpu =
      With(NodeManifest("gpu", "gpu", 8), R"({"status": {"allocatable": {"nvidia.com/gpu": "2"}},
      "spec": {"taints": [{"key": "gpu", "effect": "NoSchedule"}]}})");
  const RunningEstimator estimator(
      {kHeadroomFlag, "--snapshot",
       dir.Write("dump", DumpOf({NodeManifest("a", "p", 8), NodeManifest("b", "p", 8), gpu,
                                 PodManifest("db", "db", "1", "a")}))});
  ASSERT_TRUE(Eventually([&] { return Gauge(estimator, "replicas", "PodShape", "large") == 3; }));
  EXPECT_EQ(Gauge(estimator, "wanted_replicas", "PodShape", "large"), 2);
  EXPECT_EQ(Gauge(estimator, "exact", "PodShape", "large"), 1);
  EXPECT_EQ(Gauge(estimator, "limit", "PodShape", "large", R"(rule="resource",subject="cpu",)"), 1);
  EXPECT_EQ(Gauge(estimator, "replicas", "PodShape", "gpu"), 2);
  EXPECT_EQ(Gauge(estimator, "replicas", "Deployment", "web"), 2);
  EXPECT_EQ(Gauge(estimator, "wanted_replicas", "Deployment", "web"), 3);
  const std::vector<std::string> parts =
      absl::StrSplit(estimator.Get("/metrics").body, "\nplimsoll_headroom_");
  EXPECT_EQ(parts.size() - 1, 3 * 4);
}

TEST(Headroom, AFileWithAFaultStopsTheStart) {
  const TempDir dir;
  const std::string shape = "apiVersion: plimsoll/v1\nkind: PodShape\nmetadata: {name: a}\nspec: ";
  const std::vector<std::pair<std::string, std::string>> faults = {
      {shape + "{request: {cpu: 1}}", "did you mean requests?"},
      {shape + "{requests: {cpu: lots}}", "line 4"},
      {shape + "{replicas: -1}", "replicas"},
      {shape + "{}\n---\n" + shape + "{}", "twice"},
      {DaemonSetManifest("agent", "1").dump(), "no replicas"},
      {With(ControllerManifest("odd", 1, "1"), R"({"apiVersion": "x.example/v1", "kind": "Odd"})")
           .dump(),
       "not counted"},
      {"", "holds no"}};
  for (const auto& [text, cause] : faults) {
    const Finished run =
        RunToEnd({ProgramPath("plimsoll-estimator"), "--cluster-name=a", "--snapshot=/nowhere",
                  "--headroom", dir.Write("file.yaml", text)});
    EXPECT_EQ(run.exit_code, 1);
    EXPECT_THAT(run.errors, testing::AllOf(HasSubstr("--headroom"), HasSubstr(cause)));
  }
}

class LiveHeadroom : public ControlPlaneTest {};

TEST_F(LiveHeadroom, FollowsTheClusterAndGoesWhileItIsStale) {
  CreateNode("a", "8");
  const RunningEstimator estimator(
      {kHeadroomFlag, "--kubeconfig=" + Kubeconfig(), "--max-staleness=3s"});
  const auto large = [&] { return Gauge(estimator, "replicas", "PodShape", "large"); };
  EXPECT_TRUE(Eventually([&] { return large() == 2; }));
  CreatePod("db", "a", "1");
  EXPECT_TRUE(Eventually([&] { return large() == 1; }));
  KillApiServer();
  EXPECT_TRUE(Eventually([&] { return std::isnan(large()); }));
  StartApiServer();
  EXPECT_TRUE(Eventually([&] { return large() == 1; }));
}

}  // namespace
}  // namespace plimsoll::test

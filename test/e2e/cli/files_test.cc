// Reading and writing files, beside the real kubectl and API server.

#include <gmock/gmock.h>
#include <sys/stat.h>

#include <csignal>
#include <filesystem>
#include <fstream>

#include "absl/strings/substitute.h"
#include "test/e2e/scaling/plans.h"
#include "test/harness/control_plane_fixture.h"
#include "test/harness/matchers.h"

namespace plimsoll::test {
namespace {

using nlohmann::json;

std::string DeploymentWith(const std::string& name, const std::string& resources) {
  return absl::Substitute(R"(apiVersion: apps/v1
kind: Deployment
metadata: {name: $0}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: app, image: app, resources: $1}]}
)",
                          name, resources);
}

// -1 if there is no count.
int CountFor(const Arguments& arguments) {
  const Finished run = RunToEnd(Arguments{ProgramPath("plimsoll"), "fit", "-ojson"} + arguments);
  EXPECT_EQ(run.exit_code, 0) << run.errors;
  return run.exit_code == 0 ? json::parse(run.output).value("replicas", -1) : -1;
}

class BesideKubectl : public ControlPlaneTest {
 protected:
  void SetUp() override {
    NeedProgram("kubectl");
    if (IsSkipped() || HasFatalFailure()) return;
    ControlPlaneTest::SetUp();
    if (IsSkipped() || HasFatalFailure()) return;
    CreateNode("a", "48");
    live_ = {"--kubeconfig=" + Kubeconfig()};
  }
  std::string Kubectl(const Arguments& arguments) {
    const Finished run = RunToEnd(
        Arguments{FindProgram("kubectl"), "--cache-dir", dir().Path("cache")} + live_ + arguments);
    EXPECT_EQ(run.exit_code, 0) << run.errors;
    return run.output;
  }

  Arguments live_;
};

TEST_F(BesideKubectl, AFileGivesTheCountOfWhatApplyStores) {
  const std::pair<const char*, int> cases[] = {
      {"{requests: {cpu: 010}}", 6},
      {"{requests: {cpu: '010'}}", 4},
      {"{requests: {cpu: 0x10}}", 3},
      {"{requests: {cpu: 0o14}}", 4},
      {"{requests: {cpu: 0b11}}", 16},
      {"{requests: {cpu: 1_2}}", 4},
      {"{requests: {cpu: 1.5e0}}", 32},
      {"{requests: {cpu: .5}}", 96},
      {"{requests: {cpu: +2}}", 24},
      {"{requests: {cpu: ' 2 '}}", 24},
      {"{requests: {cpu: ~}, limits: {cpu: 4}}", 12},
      {"{requests: {cpu: 1, cpu: 2}}", 24},
      {"{requests: {cpu: 1, <<: {cpu: 3}}}", 16},
      {"{requests: {<<: {cpu: 3}, cpu: 1}}", 48},
      {"{requests: {<<: [{cpu: 2}, {cpu: 3}]}}", 24},
  };
  int number = 0;
  for (const auto& [resources, want] : cases) {
    const std::string name = absl::StrCat("web", ++number);
    const std::string file = dir().Write("web.yaml", DeploymentWith(name, resources));
    Kubectl({"apply", "--validate=false", "-f", file});
    EXPECT_EQ(CountFor(live_ + Arguments{"deployment", name}), want) << resources;
    EXPECT_EQ(CountFor(live_ + Arguments{"-f", file}), want) << resources;
  }
  EXPECT_EQ(CountFor(live_ + Arguments{"deployment.v1.apps/web1"}), 6);
}

TEST_F(BesideKubectl, ReadsSubfoldersAndKustomizations) {
  dir().Write("app/web.yaml", DeploymentWith("web", "{requests: {cpu: 1}}"));
  dir().Write("app/backend/db.yaml", DeploymentWith("db", "{requests: {cpu: 5}}"));
  EXPECT_EQ(CountFor(live_ + Arguments{"-Rf", dir().Path("app"), "--together"}), 8);

  dir().Write("app/kustomization.yaml",
              "{resources: [web.yaml], replicas: [{name: web, count: 4}]}");
  EXPECT_EQ(CountFor(live_ + Arguments{"-k", dir().Path("app"), "--together"}), 12);
  dir().Write("app/kustomization.yaml", "resources: [missing.yaml]");
  EXPECT_EQ(RunToEnd(Arguments{ProgramPath("plimsoll"), "fit", "-k", dir().Path("app")} + live_)
                .exit_code,
            2);
}

TEST_F(BesideKubectl, ReadsEachFormOfAClusterInfoDump) {
  // Without a node, so that nobody asks a kubelet for its log.
  CreatePod("waiting", "", "1");
  for (const std::string format : {"json", "yaml"}) {
    const Arguments dump = {"cluster-info", "dump", "-A", "-o", format};
    EXPECT_EQ(CountFor({"--cpu=1", "--snapshot", dir().Write("dump.txt", Kubectl(dump))}), 48)
        << format;
    Kubectl(dump + Arguments{"--output-directory", dir().Path(format)});
    EXPECT_EQ(CountFor({"--cpu=1", "--snapshot", dir().Path(format)}), 48) << format;
  }
}

TEST(SavedSnapshot, AFailureLeavesTheEarlierFileWhole) {
  const TempDir dir;
  const auto save = [&](const std::string& name, const std::string& dump) {
    return RunToEnd({ProgramPath("plimsoll"), "snapshot", dir.Path(name), "--snapshot=-"}, dump)
        .exit_code;
  };
  const std::string dump = DumpOf({NodeManifest("a", "pool", 4), NodeManifest("b", "pool", 4)});
  for (const char* name : {"saved.yaml", "saved.yaml.gz"}) {
    ASSERT_EQ(save(name, dump), 0);
    EXPECT_EQ(save(name, dump.substr(0, dump.size() - 30)), 2);
    EXPECT_EQ(CountFor({"--cpu=1", "--snapshot", dir.Path(name)}), 8);
  }
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(dir.Path("")), {}), 2)
      << "no fragment";
}

TEST(SavedSnapshot, OneWithNoNodesIsFitToScaleUp) {
  const Finished run = RunPlan("scale-up", {GroupManifest("pool", 4)}, {"--snapshot=-"},
                               DumpOf({PodManifest("web", "web", "1")}));
  EXPECT_EQ(run.exit_code, 0);
  EXPECT_EQ(run.errors, "");
}

TEST(SavedSnapshot, TheEstimatorServesProbesAndStopsWhileItLoads) {
  const TempDir dir;
  const std::string pipe = dir.Path("dump");
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  RunningEstimator stopped({"--snapshot", pipe});
  EXPECT_EQ(stopped.Get("/healthz").status, 200);
  EXPECT_EQ(stopped.Get("/readyz").status, 503);
  stopped.process().Signal(SIGTERM);
  EXPECT_EQ(stopped.process().Wait(), 0);

  const RunningEstimator patient({"--snapshot", pipe});
  std::ofstream(pipe) << DumpOf({NodeManifest("a", "pool", 4)});
  ASSERT_TRUE(patient.BecomesReady());
  EXPECT_THAT(patient.Replicas("1"), Gives(4));
}

}  // namespace
}  // namespace plimsoll::test

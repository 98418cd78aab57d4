// The commands of the README and the guides. Those in a `console` block must print what it shows,
// in which a line of three dots stands for any lines. Those in a guide's `sh` block must succeed.

#include <gmock/gmock.h>
#include <re2/re2.h>

#include <filesystem>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "test/harness/control_plane_fixture.h"
#include "test/harness/manifests.h"

namespace plimsoll::test {
namespace {

// Runs all in one shell, in a folder that has the examples. Returns how many it has run.
int RunCommandsOf(const std::string& page, bool runs_sh_blocks, const TempDir& folder,
                  const Arguments& variables) {
  std::filesystem::create_symlink(SourcePath("examples"), folder.Path("examples"));
  const std::string text = Contents(SourcePath(page));
  // Each command's output follows a line of its own, which keeps the last exit code.
  std::string script = "exec 2>&1; next() { local code=$?; echo '<next>'; return $code; }\n";
  std::vector<std::string> shown;
  re2::StringPiece rest(text);
  for (std::string kind, block;
       RE2::FindAndConsume(&rest, "(?s)```(console|sh)\n(.*?)```", &kind, &block);) {
    if (kind == "sh") {
      if (!runs_sh_blocks) continue;
      absl::StrAppend(&script, "next; set -e -o pipefail\n", block,
                      "set +e +o pipefail; echo done\n");
      shown.emplace_back("...\ndone\n");
      continue;
    }
    for (const absl::string_view line : absl::StrSplit(block.substr(0, block.size() - 1), '\n')) {
      if (absl::StartsWith(line, "$ ")) {
        absl::StrAppend(&script, "next; ", line.substr(2), "\n");
        shown.emplace_back();
      } else {
        absl::StrAppend(&shown.back(), line, "\n");
      }
    }
  }
  const Finished run =
      RunToEnd(Arguments{"env", "--chdir", folder.Path(""), "HOME=" + folder.Path("")} + variables +
               Arguments{"bash", "-c", script});
  const std::vector<std::string> printed = absl::StrSplit(run.output, "<next>\n");
  EXPECT_EQ(printed.size(), shown.size() + 1) << run.output;
  for (size_t i = 0; i < std::min(shown.size(), printed.size() - 1); ++i) {
    const std::string pattern =
        absl::StrReplaceAll(RE2::QuoteMeta(shown[i]), {{RE2::QuoteMeta("...\n"), "(?s:.*)"}});
    EXPECT_TRUE(RE2::FullMatch(printed[i + 1], pattern)) << page << " shows\n"
                                                         << shown[i] << "and not\n"
                                                         << printed[i + 1];
  }
  return static_cast<int>(shown.size());
}

TEST(Readme, ShowsWhatItsCommandsPrint) {
  const std::string path = absl::StrCat("PATH=", ProgramPath(""), ":", std::getenv("PATH"));
  EXPECT_GE(RunCommandsOf("README.md", /*runs_sh_blocks=*/false, TempDir(), {path}), 6);
}

class Guides : public ControlPlaneTest {
 protected:
  void SetUp() override {
    NeedProgram("helm");
    NeedProgram("kubectl");
    ControlPlaneTest::SetUp();
    if (IsSkipped() || HasFatalFailure()) return;
    CreateNode("a", "8");
  }

  // `programs` comes first in PATH.
  int Follow(const std::string& guide, const std::string& programs = ProgramPath("")) {
    return RunCommandsOf(
        "docs/guides/" + guide, /*runs_sh_blocks=*/true, folder_,
        {"KUBECONFIG=" + Kubeconfig(), absl::StrCat("PATH=", programs, ":", std::getenv("PATH"))});
  }

  TempDir folder_;
};

TEST_F(Guides, AFirstTenMinutes) {
  const Finished made =
      RunToEnd({SourcePath("cmake/make-archive"), ProgramPath("plimsoll"), folder_.Path("")});
  ASSERT_EQ(made.exit_code, 0) << made.errors;
  EXPECT_GE(Follow("first-ten-minutes.md", /*programs=*/folder_.Path("none")), 5);
}

TEST_F(Guides, GatingARelease) { EXPECT_GE(Follow("gating-a-release.md"), 5); }

TEST_F(Guides, MyCountLooksWrong) { EXPECT_GE(Follow("my-count-looks-wrong.md"), 4); }

TEST_F(Guides, ReplacingKarmadasEstimator) {
  const std::string name = "karmada-scheduler-estimator-member1";
  const std::string deployments = "/apis/apps/v1/namespaces/karmada-system/deployments";
  Create("/api/v1/namespaces", "metadata: {name: karmada-system}");
  nlohmann::json deployment =
      With(ControllerManifest(name, 1, "1"), R"({"metadata": {"namespace": null}})");
  deployment["spec"]["template"]["spec"]["containers"][0]["name"] = "karmada-scheduler-estimator";
  Create(deployments, deployment.dump());
  StartControllers("deployment-controller");
  ASSERT_TRUE(Eventually([&] { return !Get("/apis/apps/v1/replicasets")["items"].empty(); }));
  folder_.Write("member1.kubeconfig", Contents(Kubeconfig()));

  // The guide's reader takes longer over each step than the controller does.
  folder_.WriteScript("slowly/kubectl",
                      absl::StrCat(FindProgram("kubectl"), R"( "$@" && sleep 3)"));
  EXPECT_GE(Follow("replacing-karmadas-estimator.md", folder_.Path("slowly:") + ProgramPath("")),
            3);
  EXPECT_THAT(Get("/apis/apps/v1/replicasets").dump(),
              testing::AllOf(testing::HasSubstr("plimsoll:0.1.0"), testing::HasSubstr("/readyz")));
  EXPECT_EQ(Get(deployments + "/" + name)["spec"]["template"]["spec"]["containers"][0]["image"],
            "app");
}

}  // namespace
}  // namespace plimsoll::test

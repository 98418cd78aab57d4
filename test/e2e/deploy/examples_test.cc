// The alert rules, and the docs' grpcurl examples.

#include <gmock/gmock.h>
#include <re2/re2.h>

#include "absl/strings/str_replace.h"
#include "test/harness/control_plane_fixture.h"

namespace plimsoll::test {
namespace {

class Alerts : public testing::Test {
  void SetUp() override { NeedProgram("promtool"); }
};

TEST_F(Alerts, FireWhenTheyShould) {
  const Finished checked =
      RunToEnd({"promtool", "check", "rules", SourcePath("deploy/chart/monitoring/alerts.yaml")});
  EXPECT_EQ(checked.exit_code, 0) << checked.errors;
  const Finished tested =
      RunToEnd({"promtool", "test", "rules", SourcePath("test/e2e/deploy/alerts_test.yaml")});
  EXPECT_EQ(tested.exit_code, 0) << tested.output << tested.errors;
}

class Grpcurl : public testing::Test {
  void SetUp() override { NeedProgram("grpcurl"); }
};

TEST_F(Grpcurl, PrintsWhatTheDocsShow) {
  const Certificates tls;
  const RunningEstimator estimator(
      tls.ServerFlags() +
      Arguments{"--cluster-name=example", "--snapshot=" + SourcePath("examples/cluster.yaml")});
  const std::string page =
      absl::StrReplaceAll(Contents(SourcePath("docs/api.md")),
                          {{"localhost:10352", estimator.address()}, {"certs/dev/", tls.Path("")}});
  std::string alias;
  ASSERT_TRUE(RE2::PartialMatch(page, R"(\n(ask\(\) \{[^}]*\}))", &alias));
  re2::StringPiece rest(page);
  int examples = 0;
  std::string shown;
  for (std::string command;
       RE2::FindAndConsume(&rest, R"((?s)\n\$ (ask .*?)\n([{a-z][^$`]*[^$`\n]))", &command, &shown);
       ++examples) {
    const Finished run = RunToEnd({"bash", "-c", absl::StrCat(alias, "\n", command)});
    EXPECT_EQ(run.output, shown + "\n") << command << run.errors;
  }
  EXPECT_EQ(examples, 3);
}

}  // namespace
}  // namespace plimsoll::test

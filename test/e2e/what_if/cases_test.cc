// The outcomes that were recorded on a real scheduler and real controllers.

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "test/harness/process.h"
#include "test/harness/recorded_cases.h"

namespace plimsoll::test {
namespace {

using nlohmann::json;

// Calls check(expected, ask) for each case, on its dump and on a snapshot saved from that. `ask`
// runs plimsoll with the arguments that it is given, expects that exit code, and returns the
// answer.
using AskOfCase = std::function<json(const Arguments&, int)>;
void ForEachCaseOf(const std::string& set,
                   const std::function<void(const json&, const AskOfCase&)>& check) {
  const std::vector<std::string> names = RecordedCaseNames("", set);
  EXPECT_THAT(names, testing::Not(testing::IsEmpty()));
  for (const std::string& name : names) {
    const std::string folder = RecordedFolder(set, name);
    const Arguments program = {"env", "--chdir", folder, ProgramPath("plimsoll")};
    const TempDir dir;
    const std::string saved = dir.Write(
        "saved.yaml", RunToEnd(program + Arguments{"snapshot", "--snapshot=cluster.yaml"}).output);
    for (const std::string& cluster : {std::string("cluster.yaml"), saved}) {
      SCOPED_TRACE(name + " from " + cluster);
      check(json::parse(Contents(folder + "/expected.json")), [&](const Arguments& arguments,
                                                                  int code) {
        const Finished run =
            RunToEnd(program + arguments + Arguments{"--strict", "-ojson", "--snapshot", cluster});
        EXPECT_EQ(run.exit_code, code) << run.errors;
        return json::parse(run.output);
      });
    }
  }
}

TEST(RecordedWhatIfs, PreemptionReachesTheSchedulersCount) {
  ForEachCaseOf("preemption-cases", [](const json& expected, const AskOfCase& ask) {
    const json answer = ask({"fit", "-f", "workload.yaml", "--preempt"}, 0);
    EXPECT_EQ(answer["replicas"], expected["scheduled"][0]);
    EXPECT_EQ(answer["withoutPreemption"], ask({"fit", "-f", "workload.yaml"}, 0)["replicas"]);
  });
}

TEST(RecordedWhatIfs, ALossStrandsTheSamePods) {
  ForEachCaseOf("loss-cases", [](const json& expected, const AskOfCase& ask) {
    const json answer = ask({"survive", "--lose", expected["lose"], "--as", expected["as"]},
                            expected["strandedPods"] > 0 ? 1 : 0);
    EXPECT_EQ(answer["strandedPods"], expected["strandedPods"]);
    json by_workload = json::object();
    for (const json& each : answer["workloads"])
      by_workload[each.value("name", "")] = each["stranded"];
    EXPECT_EQ(by_workload, expected["byWorkload"]);
  });
}

TEST(RecordedWhatIfs, AReleaseCompletesOrSticksAlike) {
  ForEachCaseOf("release-cases", [](const json& expected, const AskOfCase& ask) {
    EXPECT_EQ(
        ask({"rollout", "-f", "release.yaml"}, expected["completes"] == true ? 0 : 1)["completes"],
        expected["completes"]);
  });
}

// The hashes in it must stay those of the same templates.
TEST(SavedWhatIfs, ASnapshotOfFormatOneStillTellsWhatHasChanged) {
  const json answer = json::parse(RunToEnd({ProgramPath("plimsoll"), "rollout", "-ojson", "-f",
                                            SourcePath("examples/shop-release.yaml"), "--snapshot",
                                            SourcePath("test/formats/snapshot-1-what-if.yaml")})
                                      .output);
  EXPECT_EQ(answer["workloads"][0]["change"], "updated");
  EXPECT_EQ(answer["workloads"][1]["change"], "unchanged");
  EXPECT_EQ(answer["exact"], true);
}

}  // namespace
}  // namespace plimsoll::test

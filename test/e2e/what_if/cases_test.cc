// The outcomes that were recorded on a real scheduler and real controllers.

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "test/harness/each_case.h"

namespace plimsoll::test {
namespace {

using nlohmann::json;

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

// The counts with device claims that were recorded on a real scheduler.

#include "test/harness/each_case.h"

namespace plimsoll::test {
namespace {

TEST(RecordedDevices, FitReachesTheSchedulersCount) {
  ForEachCaseOf("device-cases",
                [](const nlohmann::json& expected, const AskOfCase& ask) {
                  EXPECT_EQ(ask({"fit", "-f", "workload.yaml"}, 0)["replicas"],
                            expected["scheduled"][0]);
                },
                /*flags=*/{});
}

}  // namespace
}  // namespace plimsoll::test

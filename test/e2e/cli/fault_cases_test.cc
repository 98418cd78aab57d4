// The cases of test/fault-cases.

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "test/harness/process.h"
#include "test/harness/recorded_cases.h"

namespace plimsoll::test {
namespace {

void ExpectToHold(const std::string& folder) {
  using nlohmann::json;
  const json expected = json::parse(Contents(folder + "/case.json"));
  const Finished run = RunToEnd(Arguments{"env", "--chdir", folder, ProgramPath("plimsoll")} +
                                expected.at("args").get<Arguments>());
  SCOPED_TRACE(expected.value("about", "") + "\n" + run.output + run.errors);
  EXPECT_EQ(run.exit_code, expected.at("code"));
  for (const auto& [pointer, value] : expected.value("output", json::object_t()))
    EXPECT_EQ(json::parse(run.output).at(json::json_pointer(pointer)), value) << pointer;
  for (const std::string& words : expected.value("says", Arguments()))
    EXPECT_THAT(run.errors, testing::HasSubstr(words));
}

TEST(FaultCases, Hold) {
  for (const std::string set : {"fault-cases/gates", "fault-cases/files", "fault-cases/plans",
                                "fault-cases/agreement", "fault-cases/counts"}) {
    const std::vector<std::string> names = RecordedCaseNames("", set);
    EXPECT_THAT(names, testing::Not(testing::IsEmpty()));
    for (const std::string& name : names) ExpectToHold(RecordedFolder(set, name));
  }
}

}  // namespace
}  // namespace plimsoll::test

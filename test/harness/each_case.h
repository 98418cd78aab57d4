#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"
#include "test/harness/process.h"
#include "test/harness/recorded_cases.h"

namespace plimsoll::test {

// Calls check(expected, ask) for each case, on its dump and on a snapshot saved from that. `ask`
// runs plimsoll with the arguments that it is given and `flags`, expects that exit code, and
// returns the answer.
using AskOfCase = std::function<nlohmann::json(const Arguments&, int)>;
inline void ForEachCaseOf(const std::string& set,
                          const std::function<void(const nlohmann::json&, const AskOfCase&)>& check,
                          const Arguments& flags = {"--strict"}) {
  const std::vector<std::string> names = RecordedCaseNames("", set);
  EXPECT_THAT(names, testing::Not(testing::IsEmpty()));
  for (const std::string& name : names) {
    const std::string folder = RecordedFolder(set, name);
    const Arguments program = {"env", "--chdir", folder, ProgramPath("plimsoll")};
    const TempDir dir;
    const std::string saved = dir.Write(
        "saved.yaml", RunToEnd(program + Arguments{"snapshot", "--snapshot=cluster.yaml"}).output);
    for (const std::string& cluster : {std::string("cluster.yaml"), saved}) {
      SCOPED_TRACE(absl::StrCat(name, " from ", cluster));
      check(nlohmann::json::parse(Contents(folder + "/expected.json")),
            [&](const Arguments& arguments, int code) {
              const Finished run = RunToEnd(program + arguments + flags +
                                            Arguments{"-ojson", "--snapshot", cluster});
              EXPECT_EQ(run.exit_code, code) << run.errors;
              return nlohmann::json::parse(run.output);
            });
    }
  }
}

}  // namespace plimsoll::test

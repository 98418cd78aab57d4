#include "support/log.h"

#include <gtest/gtest.h>

namespace plimsoll::test {
namespace {

std::string Line(LogFormat format) {
  return FormatLogLine(format, absl::FromUnixMillis(1500), Severity::kWarning, "call failed",
                       {{"object", "a\"b\n\x1b[2J\xff{}"}});
}

TEST(Log, OutsideTextCannotForgeALineOrDriveATerminal) {
  EXPECT_EQ(Line(LogFormat::kText),
            R"(1970-01-01T00:00:01.500Z warning call failed object="a\"b\x0a\x1b[2J\xff{}")");
  EXPECT_EQ(
      Line(LogFormat::kJson),
      R"({"ts":1500.0,"level":"warning","msg":"call failed","object":"a\"b\n\u001b[2J\ufffd{}"})");
}

}  // namespace
}  // namespace plimsoll::test

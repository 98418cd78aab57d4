#include "support/daemon/cpu_profile.h"

#include <gtest/gtest.h>

#include "absl/strings/str_cat.h"

namespace plimsoll::test {
namespace {

TEST(CpuProfile, NamesTheFunctionsAtTheAddressesThatItKnows) {
  const std::string address =
      absl::StrCat("0x", absl::Hex(reinterpret_cast<uintptr_t>(&ProfileCpu)));
  const std::string lines = NameFunctions("0x1+" + address + "+junk+");
  EXPECT_TRUE(lines.starts_with(address + " ")) << lines;
  // abseil leaves some names mangled, this one among them.
  EXPECT_NE(lines.find("ProfileCpu"), std::string::npos) << lines;
  EXPECT_EQ(lines.find('\n'), lines.size() - 1);
}

}  // namespace
}  // namespace plimsoll::test

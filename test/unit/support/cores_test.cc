#include "support/cores.h"

#include <gtest/gtest.h>

#include "test/harness/files.h"

namespace plimsoll::test {
namespace {

TEST(CpuLimit, IsReadFromEitherVersionOfControlGroups) {
  const TempDir dir;
  dir.Write("two/cpu.max", "150000 100000\n");
  dir.Write("two-free/cpu.max", "max 100000\n");
  dir.Write("one/cpu/cpu.cfs_quota_us", "25000\n");
  dir.Write("one-free/cpu/cpu.cfs_quota_us", "-1\n");
  for (const std::string folder : {"one", "one-free"})
    dir.Write(folder + "/cpu/cpu.cfs_period_us", "50000\n");
  EXPECT_EQ(internal::CpuLimitIn(dir.Path("two")), 1.5);
  EXPECT_EQ(internal::CpuLimitIn(dir.Path("one")), 0.5);
  for (const char* folder : {"two-free", "one-free", "none"})
    EXPECT_TRUE(std::isinf(internal::CpuLimitIn(dir.Path(folder))));
}

}  // namespace
}  // namespace plimsoll::test

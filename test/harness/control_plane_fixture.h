#pragma once

#include <gtest/gtest.h>

#include <cstdlib>

#include "absl/strings/numbers.h"
#include "test/harness/control_plane.h"

namespace plimsoll::test {

// A number from the environment.
inline unsigned SettingOr(const char* name, unsigned by_default) {
  unsigned value = 0;
  return absl::SimpleAtoi(absl::NullSafeStringView(std::getenv(name)), &value) ? value : by_default;
}

// For SetUp. Without the program the test is skipped, or fails if CI is set.
inline void NeedProgram(const std::string& name) {
  if (!FindProgram(name).empty()) return;
  ASSERT_EQ(std::getenv("CI"), nullptr) << name << " is not installed";
  GTEST_SKIP() << name << " is not in KUBEBUILDER_ASSETS or PATH";
}

// A test with its own control plane.
class ControlPlaneTest : public testing::Test, public ControlPlane {
 protected:
  void SetUp() override {
    if (const std::string missing = MissingProgram(); !missing.empty()) NeedProgram(missing);
    if (!IsSkipped() && !HasFatalFailure()) Start();
  }
};

}  // namespace plimsoll::test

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

// A test with its own control plane. Without the programs it is skipped, or fails if CI is set.
class ControlPlaneTest : public testing::Test, public ControlPlane {
 protected:
  void SetUp() override {
    if (const std::string missing = MissingProgram(); !missing.empty()) {
      ASSERT_EQ(std::getenv("CI"), nullptr) << missing << " is not installed";
      GTEST_SKIP() << missing << " is not in KUBEBUILDER_ASSETS or PATH";
    }
    Start();
  }
};

}  // namespace plimsoll::test

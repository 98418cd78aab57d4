#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <initializer_list>
#include <vector>

// A property test. ctest seeds it through RC_PARAMS; run by hand, it tries new cases each time.
#define PROPERTY(suite, name)                                          \
  void suite##name##Property();                                        \
  TEST(suite, name) { EXPECT_TRUE(rc::check(suite##name##Property)); } \
  void suite##name##Property()

namespace plimsoll::test {

// From `low` to `high` inclusive, over the whole range from the first case on.
inline int64_t Between(int64_t low, int64_t high) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<int64_t>(low, high + 1));
}

inline bool Maybe() { return Between(0, 1) == 1; }

template <typename T>
T OneOf(std::initializer_list<T> choices) {
  return choices.begin()[Between(0, static_cast<int64_t>(choices.size()) - 1)];
}

}  // namespace plimsoll::test

#include "server/rpc/pacer.h"

#include <gtest/gtest.h>

#include <queue>

namespace plimsoll::test {
namespace {

// How many cores the long calls keep busy, on a made-up clock.
double CoresUsed(double cores, int long_calls, bool beside_short_ones) {
  using Clock = internal::Pacer::Clock;
  constexpr std::chrono::milliseconds kSlice(5);
  constexpr int kSlices = 20'000;
  internal::Pacer pacer(cores);
  const Clock::time_point start(std::chrono::hours(1));
  std::priority_queue<Clock::time_point, std::vector<Clock::time_point>, std::greater<>> looks;
  for (int i = 0; i < long_calls; ++i) looks.push(start + kSlice);
  for (int i = 0; i < kSlices; ++i) {
    const Clock::time_point now = looks.top();
    looks.pop();
    if (beside_short_ones) pacer.NoteShortCall(now);
    looks.push(now + pacer.WaitAfter(kSlice, now) + kSlice);
  }
  return kSlices * std::chrono::duration<double>(kSlice) / (looks.top() - start);
}

TEST(Pacer, LetsLongCallsHaveEveryCoreWhileNoShortOneComes) {
  EXPECT_NEAR(CoresUsed(4, 1, false), 1, 0.01);
  EXPECT_NEAR(CoresUsed(4, 3, false), 3, 0.03);
  EXPECT_NEAR(CoresUsed(4, 8, false), 4, 0.04);
}

TEST(Pacer, KeepsACoreOrAPartOfOneForShortCalls) {
  EXPECT_NEAR(CoresUsed(4, 8, true), 3, 0.03);
  EXPECT_NEAR(CoresUsed(2, 8, true), 1, 0.01);
  EXPECT_NEAR(CoresUsed(2, 1, true), 1, 0.01);
  EXPECT_NEAR(CoresUsed(0.5, 8, true), 0.375, 0.01);
}

}  // namespace
}  // namespace plimsoll::test

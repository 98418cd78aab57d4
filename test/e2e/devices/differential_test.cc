// Holds the counts for random clusters with devices to the real kube-scheduler and controllers.
// PLIMSOLL_SCENARIOS says how many, and PLIMSOLL_FIRST_SEED where to start.

#include <iostream>
#include <map>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "test/e2e/devices/fixture.h"

namespace plimsoll::test {
namespace {

using DeviceDifferential = DeviceTest;

std::string CauseOfRefusal(const std::string& refusal) {
  if (absl::StrContains(refusal, "exceeded quota")) return "a quota";
  if (absl::StartsWith(refusal, "SchedulerError")) return "an error";
  return absl::StrContains(refusal, "cannot allocate all claims") ? "devices" : "something else";
}

const char* AgainstTheScheduler(const DeviceOutcome& outcome) {
  if (outcome.answer["replicas"] == outcome.scheduled) return "equal";
  return outcome.answer["replicas"] < outcome.scheduled ? "lower" : "higher";
}

TEST_F(DeviceDifferential, TheSchedulerReachesEveryExactCount) {
  constexpr unsigned kUsualCount = 48;
  const unsigned first = SettingOr("PLIMSOLL_FIRST_SEED", 1);
  const unsigned count = SettingOr("PLIMSOLL_SCENARIOS", kUsualCount);
  const auto is_right = [](const DeviceOutcome& each) {
    return each.answer["exact"] == false || each.answer["replicas"] == each.scheduled;
  };
  std::map<std::string, unsigned> tally;
  // In this order the scheduler starts only twice.
  std::multimap<bool, unsigned> seeds;
  for (unsigned seed = first; seed < first + count; ++seed)
    seeds.emplace(MakeDeviceScenario(seed).needs_consumable_capacity, seed);
  for (const auto& [needs_consumable_capacity, seed] : seeds) {
    const DeviceOutcome outcome = Play(MakeDeviceScenario(seed), is_right);
    EXPECT_TRUE(is_right(outcome)) << "To repeat: ./dev differential 1 " << seed << "\n" << outcome;
    const bool exact = outcome.answer["exact"];
    ++tally[absl::StrCat(exact ? "exact, " : "not exact, ", AgainstTheScheduler(outcome))];
    const std::string cause = CauseOfRefusal(outcome.refusal);
    ++tally[absl::StrCat(outcome.scheduled > 0 ? "some" : "none", " fit, stopped by ", cause)];
    if (exact && outcome.scheduled > 0 && cause == "devices")
      ++tally["exact, until devices run out"];
  }
  if (replays() > 0) tally["run again with more time to settle"] = replays();
  std::cout << absl::StrJoin(tally, "\n", absl::PairFormatter(": ")) << "\n";
  if (count < kUsualCount) return;
  EXPECT_GT(tally["some fit, stopped by devices"], count * 2 / 5)
      << "too few scenarios test devices";
  EXPECT_GT(tally["exact, until devices run out"], count / 6)
      << "too few exact answers to prove anything";
}

}  // namespace
}  // namespace plimsoll::test

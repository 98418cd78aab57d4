#include <gmock/gmock.h>

#include "client/autoscaler/provisioning/ledger.h"

namespace plimsoll::test {
namespace {

autoscaler::RequestPointer RequestAt(const std::string& version) {
  const kube::ApiJson object = {
      {"metadata",
       {{"uid", "u"}, {"resourceVersion", version}, {"creationTimestamp", "1970-01-01T00:00:00Z"}}},
      {"spec", {{"provisioningClassName", "check-capacity.autoscaling.x-k8s.io"}}}};
  return std::make_shared<autoscaler::Request>(autoscaler::Request::From(object, {}).value());
}

TEST(ProvisioningRequests, ExpireAfterSevenDaysOfWaiting) {
  const absl::Time week = absl::UnixEpoch() + absl::Hours(7 * 24);
  EXPECT_FALSE(RequestAt("1")->Expiry(week - absl::Seconds(1)));
  EXPECT_EQ(RequestAt("1")->Expiry(week).value().reason, "Expired");
}

TEST(ProvisioningRequests, AGrantInDoubtHoldsUntilItsWriteCanNoLongerSucceed) {
  autoscaler::Ledger ledger;
  ledger.Update({RequestAt("1")}).at(0)->promise.emplace();
  EXPECT_TRUE(ledger.Update({RequestAt("1")}).at(0)->IsGranted());
  EXPECT_FALSE(ledger.Update({RequestAt("2")}).at(0)->IsGranted());
}

TEST(ProvisioningRequests, AWatchThatLagsUndoesNoWrite) {
  autoscaler::Ledger ledger;
  autoscaler::Ledger::Entry& entry = *ledger.Update({RequestAt("1")}).at(0);
  for (const char* version : {"2", "3"}) entry.NoteWritten(RequestAt(version), absl::UnixEpoch());
  for (const char* version : {"1", "2", "3"})
    EXPECT_EQ(ledger.Update({RequestAt(version)}).at(0)->request->version, "3");
  EXPECT_EQ(ledger.Update({RequestAt("4")}).at(0)->request->version, "4");
}

}  // namespace
}  // namespace plimsoll::test

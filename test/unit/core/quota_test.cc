#include <gtest/gtest.h>

#include "estimator_core/rules/admission/defaults.h"
#include "test/harness/builders.h"

namespace plimsoll::test {
namespace {

using enum QuotaScope;
using enum SelectorOperator;

constexpr int kNodeHolds = 100;

ResourceQuota Quota(const std::string& hard, const std::string& used = "",
                    std::vector<QuotaScopeRequirement> scopes = {}) {
  ResourceQuota quota{"team", hard, std::move(scopes), Resources(hard), Resources(used)};
  for (const auto& [entry, amount] : quota.hard) quota.used[entry];
  return quota;
}

std::shared_ptr<const Snapshot> ClusterWith(std::vector<ClusterObject> quotas) {
  quotas.emplace_back(
      NodeWith("n", "pods=100 cpu=1k memory=1k ephemeral-storage=1k hugepages-2Mi=1k a.io/gpu=1k"));
  return SnapshotOf(quotas);
}

Component OfClass(const std::string& priority_class) {
  return {AdmitFromRequests(Resources("cpu=1"), {}, priority_class)};
}

TEST(Quota, LimitsAsAdmissionDoes) {
  const Component everything =
      Pods(1, "cpu=2 memory=2 ephemeral-storage=2 hugepages-2Mi=2 a.io/gpu=2");
  const Component with_deadline{ShapeOf({.traits = {.has_deadline = true}})};
  const struct {
    ResourceQuota quota;
    Component pod;
    int want;
  } cases[] = {
      {Quota("cpu=7"), everything, 3},
      {Quota("requests.cpu=7", "requests.cpu=1001m"), everything, 2},
      {Quota("cpu=9 requests.cpu=4"), everything, 2},
      {Quota("memory=7"), everything, 3},
      {Quota("requests.ephemeral-storage=7"), everything, 3},
      {Quota("hugepages-2Mi=7"), everything, 3},
      {Quota("requests.hugepages-2Mi=7"), everything, 3},
      {Quota("requests.a.io/gpu=7"), everything, 3},
      {Quota("pods=7", "pods=2"), everything, 5},
      {Quota("count/pods=7"), everything, 7},
      // A limit is at least the request, where the quota makes one mandatory.
      {Quota("limits.cpu=7"), everything, 3},
      {Quota("limits.ephemeral-storage=7"), everything, kNodeHolds},
      // Admission does not apply these to pods.
      {Quota("a.io/gpu=0 limits.a.io/gpu=0 requests.storage=0 services=0"), everything, kNodeHolds},
      {Quota("cpu=1", "cpu=5"), everything, 0},
      {Quota("requests.a.io/gpu=1", "requests.a.io/gpu=5"), Pods(1, "cpu=1"), kNodeHolds},
      {Quota("memory=1"), Pods(1, "memory=250m"), 4},

      {Quota("pods=1", "", {{kBestEffort}}), Pods(1, "a.io/gpu=1"), 1},
      {Quota("pods=1", "", {{kBestEffort}}), Pods(1, "memory=1"), kNodeHolds},
      {Quota("pods=1", "", {{kNotBestEffort}}), Pods(1, "memory=1"), 1},
      {Quota("pods=1", "", {{kNotBestEffort}}), Pods(1, "cpu=0"), kNodeHolds},
      {Quota("pods=1", "", {{kNotTerminating}}), everything, 1},
      {Quota("pods=1", "", {{kTerminating}}), everything, kNodeHolds},
      {Quota("pods=1", "", {{kTerminating}}), with_deadline, 1},
      {Quota("pods=1", "", {{kCrossNamespacePodAffinity}}), everything, kNodeHolds},
      {Quota("pods=1", "", {{kOther}}), everything, kNodeHolds},
      {Quota("pods=1", "", {{kPriorityClass, kIn, {"gold"}}}), OfClass("gold"), 1},
      {Quota("pods=1", "", {{kPriorityClass, kIn, {"gold"}}}), OfClass("tin"), kNodeHolds},
      {Quota("pods=1", "", {{kPriorityClass, kNotIn, {"gold"}}}), OfClass(""), 1},
      {Quota("pods=1", "", {{kPriorityClass, kExists}}), OfClass(""), kNodeHolds},
      {Quota("pods=1", "", {{kPriorityClass, kDoesNotExist}}), OfClass(""), 1},
      {Quota("pods=1", "", {{kPriorityClass, kExists}, {kBestEffort}}), OfClass("gold"),
       kNodeHolds},
  };
  for (const auto& c : cases) {
    EXPECT_EQ(Sets(*ClusterWith({c.quota}), {"team", {c.pod}}), c.want)
        << "row " << &c - cases << ": " << c.quota.name;
  }
}

TEST(Quota, TheTightestOfThePodsOwnNamespaceApplies) {
  const auto cluster = ClusterWith({Quota("pods=5"), Quota("cpu=3")});
  EXPECT_EQ(Sets(*cluster, {"team", {Pods(1, "cpu=1")}}), 3);
  EXPECT_EQ(Sets(*cluster, {"other", {Pods(1, "cpu=1")}}), kNodeHolds);
  EXPECT_EQ(Sets(*cluster, {"", {Pods(1, "cpu=1")}}), kNodeHolds);
}

TEST(Quota, AdmitsNothingUntilItsUseIsCounted) {
  ResourceQuota quota = Quota("pods=5");
  quota.used = {};
  EXPECT_EQ(Sets(*ClusterWith({quota}), {"team", {Pods(1, "")}}), 0);
}

TEST(Quota, ChargesASetForTheComponentsInScope) {
  const auto cluster = ClusterWith({Quota("cpu=10", "", {{kPriorityClass, kIn, {"gold"}}})});
  Component gold = OfClass("gold");
  gold.replicas = 3;
  EXPECT_EQ(Sets(*cluster, {"team", {OfClass("tin"), gold}}), 3);
}

TEST(Quota, ChargesAssumedPodsOfItsNamespaceEvenIfTheyFitNowhere) {
  const auto cluster = ClusterWith({Quota("pods=10")});
  const PodSet wanted{"team", {Pods(1, "")}};
  EXPECT_EQ(Sets(*cluster, wanted, {{"team", {Pods(4, "cpu=1M")}}, {"other", {Pods(3, "")}}}), 6);
  EXPECT_EQ(Sets(*cluster, wanted, {{"team", {Pods(11, "")}}}), 0);
}

}  // namespace
}  // namespace plimsoll::test

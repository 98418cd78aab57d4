#include <gmock/gmock.h>

#include <csignal>

#include "absl/strings/match.h"
#include "kube/api/api_options.h"
#include "kube/write/leader_elector.h"
#include "test/harness/control_plane_fixture.h"

namespace plimsoll::test {
namespace {

constexpr const char* kLease = "/apis/coordination.k8s.io/v1/namespaces/default/leases/lock";

class Election : public ControlPlaneTest {
 protected:
  std::unique_ptr<kube::LeaderElector> Stand(const std::string& user = "token: admin-token") {
    return std::make_unique<kube::LeaderElector>(
        kube::ConnectionIn({.path = Kubeconfig(user)}).value(),
        kube::ElectionOptions{"default", "lock", true, absl::Seconds(6), absl::Seconds(5),
                              absl::Milliseconds(100)});
  }
  nlohmann::json Spec() { return nlohmann::json::parse(Request("GET", kLease).body)["spec"]; }
  // Returns once the holder has renewed for longer than a lease lasts.
  bool KeepsTheLease(const nlohmann::json& holder) {
    const auto renewed = [&] {
      absl::Time time;
      absl::ParseTime(absl::RFC3339_full, Spec().value("renewTime", ""), &time, nullptr);
      return time;
    };
    const absl::Time start = renewed();
    return Eventually([&] { return renewed() > start + absl::Seconds(7); }) &&
           Spec()["holderIdentity"] == holder;
  }
};

// kube-controller-manager elects with client-go, as Karmada's programs do.
TEST_F(Election, TakesTurnsWithClientGo) {
  const Arguments on_the_lease = {"--leader-elect=true",
                                  "--leader-elect-resource-namespace=default",
                                  "--leader-elect-resource-name=lock",
                                  "--leader-elect-lease-duration=6s",
                                  "--leader-elect-renew-deadline=5s",
                                  "--leader-elect-retry-period=200ms"};
  auto ours = Stand();
  ASSERT_TRUE(Eventually([&] { return ours->IsLeader(); }));
  const nlohmann::json first = Spec()["holderIdentity"];
  Process& theirs = StartControllers("namespace-controller", on_the_lease);
  ASSERT_TRUE(
      Eventually([&] { return absl::StrContains(theirs.Errors(), "to acquire leader lease"); }));
  EXPECT_TRUE(KeepsTheLease(first));

  ours.reset();
  EXPECT_NE(Spec()["holderIdentity"], first) << "it was released";
  ASSERT_TRUE(Eventually([&] { return Spec()["leaseTransitions"] == 1; }));
  ours = Stand();
  EXPECT_TRUE(KeepsTheLease(Spec()["holderIdentity"]));
  EXPECT_FALSE(ours->IsLeader());

  theirs.Signal(SIGKILL);
  ASSERT_TRUE(Eventually([&] { return ours->IsLeader(); }));
  EXPECT_EQ(Spec()["leaseTransitions"], 2);
}

TEST_F(Election, ALeaderThatCannotRenewStopsBeforeAnotherStartsAndLaterStandsAgain) {
  const std::string grant = Allow("reader", "leases", "list,get,create,update");
  const auto first = Stand("token: reader-token");
  ASSERT_TRUE(Eventually([&] { return first->IsLeader(); }));
  auto second = Stand();

  Delete("/apis/rbac.authorization.k8s.io/v1/clusterrolebindings/" + grant);
  ASSERT_TRUE(Eventually([&] { return second->IsLeader(); }));
  EXPECT_FALSE(first->IsLeader());

  Allow("reader", "leases", "list,get,create,update");
  second.reset();
  EXPECT_TRUE(Eventually([&] { return first->IsLeader(); }));
}

}  // namespace
}  // namespace plimsoll::test

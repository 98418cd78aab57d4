// An API server that fails, and what callers see of that.

#include <csignal>
#include <iostream>
#include <set>

#include "test/e2e/faults/faulty_proxy.h"
#include "test/harness/control_plane_fixture.h"
#include "test/harness/matchers.h"
#include "test/harness/tunnel.h"

namespace plimsoll::test {
namespace {

using testing::HasSubstr;

class ApiFaults : public ControlPlaneTest {
 protected:
  // The room on every node, as the CLI prints it.
  static Finished RoomBy(const Arguments& source) {
    return RunToEnd(
        Arguments{ProgramPath("plimsoll"), "fit", "--cpu=100m", "--per-node", "-ojson"} + source);
  }
  static Finished RoomBy(const RunningEstimator& estimator) {
    return RoomBy(
        {"--estimator-address=" + estimator.address(), "--scheduler-estimator-timeout=1m"});
  }

  // Makes or deletes one of a few nodes or pods.
  void Churn(std::mt19937& random) {
    const std::string node = absl::StrCat("node-", random() % 8);
    const bool is_node = random() % 5 == 0;
    const std::string name = is_node ? node : absl::StrCat("pod-", random() % 40);
    if (existing_.erase(name) > 0) {
      Delete((is_node ? "/api/v1/nodes/" : "/api/v1/namespaces/default/pods/") + name);
      return;
    }
    existing_.insert(name);
    is_node ? CreateNode(name, absl::StrCat(4 + random() % 6))
            : CreatePod(name, node, absl::StrCat(1 + random() % 9, "00m"));
  }

  std::set<std::string> existing_;
};

TEST_F(ApiFaults, AfterRandomFaultsDuringChurnTheStateEqualsAFreshList) {
  std::signal(SIGPIPE, SIG_IGN);
  const unsigned seed = SettingOr("FAULT_SEED", 1);
  SCOPED_TRACE(absl::StrCat("FAULT_SEED=", seed));
  std::mt19937 random(seed);
  FaultyProxy proxy(*this, seed);
  // Watches then last a second, so that there are many requests to spoil.
  const RunningEstimator estimator(
      {"--max-staleness=3s", "--kube-api-qps=-1",
       "--kubeconfig=" + Kubeconfig("", "server: '" + proxy.Url() + "'")});
  CreateNode("fixed", "4");
  ASSERT_TRUE(estimator.BecomesReady());
  const auto catches_up = [&] {
    const std::string fresh = RoomBy({"--kubeconfig=" + Kubeconfig()}).output;
    EXPECT_THAT(fresh, HasSubstr("fixed"));
    return Eventually([&] { return RoomBy(estimator).output == fresh; });
  };

  proxy.is_faulty = true;
  for (int step = 0; step < 5000 && !proxy.HasInjectedEveryFault(); ++step) {
    Churn(random);
    absl::SleepFor(absl::Milliseconds(20));
  }
  ASSERT_TRUE(proxy.HasInjectedEveryFault());
  proxy.is_faulty = false;
  ASSERT_TRUE(catches_up());

  KillApiServer();
  StartApiServer();
  for (int step = 0; step < 50; ++step) Churn(random);
  EXPECT_TRUE(catches_up());
}

TEST_F(ApiFaults, AQuietClusterIsFreshAndOneOutOfContactIsStaleUntilItIsBack) {
  CreateNode("a", "4");
  Tunnel tunnel(port());
  const RunningEstimator estimator(
      {"--max-staleness=6s",
       "--kubeconfig=" +
           Kubeconfig("token: admin-token",
                      absl::StrCat("server: '", Url(), "', insecure-skip-tls-verify: true, ",
                                   "proxy-url: 'http://127.0.0.1:", tunnel.port(), "'"))});
  const auto client = client::Connect(estimator.address(), {.timeout = absl::Minutes(1)}).value();
  const auto metric = [&](const std::string& name) {
    return MetricIn(estimator.Get("/metrics").body,
                    "plimsoll_cluster_" + name + "{cluster=\"member1\"}");
  };
  ASSERT_TRUE(estimator.BecomesReady());
  absl::SleepFor(absl::Seconds(7));
  EXPECT_EQ(estimator.Get("/readyz").status, 200);
  EXPECT_THAT(client->PlanScaleDown({}), IsOk());

  tunnel.is_blocked = true;
  tunnel.SilenceOpenConnections();
  CreatePod("unseen", "a", "1");
  ASSERT_TRUE(Eventually([&] { return estimator.Get("/readyz").status == 503; }));
  EXPECT_EQ(estimator.Get("/healthz").status, 200);
  EXPECT_EQ(metric("stale"), 1);
  EXPECT_GE(metric("snapshot_age_seconds"), 6);
  EXPECT_THAT(estimator.Replicas("1"), Gives(4));
  const Finished fit = RoomBy(estimator);
  EXPECT_THAT(fit.output, HasSubstr("staleSeconds"));
  EXPECT_THAT(fit.errors, HasSubstr("out of contact"));
  const auto is_stale = Fails(absl::StatusCode::kUnavailable, "is stale");
  EXPECT_THAT(estimator.Unschedulable("apps/v1", "Deployment", "web"), is_stale);
  EXPECT_THAT(client->PlanScaleUp({}), is_stale);
  EXPECT_THAT(client->PlanScaleDown({}), is_stale);

  tunnel.is_blocked = false;
  ASSERT_TRUE(estimator.BecomesReady());
  EXPECT_THAT(estimator.Replicas("1"), Gives(3));
  EXPECT_EQ(metric("stale"), 0);
}

}  // namespace
}  // namespace plimsoll::test

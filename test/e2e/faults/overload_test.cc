// More calls and connections than the estimator should take.

#include <atomic>
#include <list>
#include <thread>

#include <mutex>
#include <set>
#include "kube/files/bind.h"
#include "support/daemon/sleep.h"
#include "test/harness/manifests.h"
#include "test/harness/matchers.h"
#include "test/harness/running_estimator.h"
#include "test/harness/tunnel.h"

namespace plimsoll::test {
namespace {

constexpr auto kExhausted = absl::StatusCode::kResourceExhausted;

// Room for so many tiny pods that placing them one by one takes seconds.
Arguments RoomyCluster(const TempDir& dir) {
  std::vector<nlohmann::json> nodes(2000);
  for (size_t i = 0; i < nodes.size(); ++i)
    nodes[i] = NodeManifest(absl::StrCat("n", i), "pool", 64, absl::StrCat(i % 7));
  return {"--snapshot=" + dir.Write("cluster.json", DumpOf(nodes))};
}

v1::FitRequest CostlyRequest() {
  v1::FitRequest request;
  for (int i = 0; i < 64; ++i) {
    const std::string app = absl::StrCat("app", i);
    nlohmann::json pod =
        With(PodManifest(app, app, absl::StrCat(1 + i, "m")), SpreadOver(kZone, app));
    pod["spec"]["topologySpreadConstraints"].push_back(nlohmann::json::parse(
        SpreadOver("kubernetes.io/hostname", app))["spec"]["topologySpreadConstraints"][0]);
    v1::Workload& workload = *request.add_workloads();
    workload.set_replicas(1);
    EXPECT_THAT(kube::BindJson(pod, *workload.mutable_pod_template()), IsOk());
  }
  return request;
}

// Sends costly calls from several threads, until it is destroyed.
class Flood {
 public:
  Flood(const RunningEstimator& estimator, int callers)
      : client_(client::Connect(estimator.address(), {.timeout = absl::Seconds(5)}).value()),
        threads_(callers) {
    for (std::jthread& thread : threads_) {
      thread = std::jthread([this, request = CostlyRequest()](const std::stop_token& stop) {
        while (!stop.stop_requested()) {
          const absl::Status status = client_->Fit(request).status();
          const std::lock_guard lock(mutex_);
          errors_.insert(status.ToString());
        }
      });
    }
  }
  ~Flood() {
    for (std::jthread& thread : threads_) thread.request_stop();
  }

  bool Gets(const std::string& words) {
    return Eventually([&] {
      const std::lock_guard lock(mutex_);
      return testing::Value(errors_, testing::Contains(testing::ContainsRegex(words)));
    });
  }

 private:
  const std::unique_ptr<client::Estimator> client_;
  std::mutex mutex_;
  std::set<std::string> errors_;
  std::vector<std::jthread> threads_;
};

TEST(Overload, AFloodOfCostlyCallsIsRefusedAndStarvesNoCheapOne) {
  const TempDir dir;
  const RunningEstimator estimator(
      RoomyCluster(dir) +
      Arguments{"--max-calls=4", "--max-long-calls=1", "--scheduler-estimator-timeout=1s"});
  const auto client = client::Connect(estimator.address(), {.timeout = absl::Minutes(1)}).value();
  {
    Flood flood(estimator, 12);
    EXPECT_TRUE(flood.Gets("RESOURCE_EXHAUSTED: too many calls of Fit"));
    EXPECT_TRUE(flood.Gets("RESOURCE_EXHAUSTED: too many long calls"));
    EXPECT_TRUE(flood.Gets("DEADLINE_EXCEEDED: the estimate ran out of time"));
    EXPECT_TRUE(
        Eventually([&] { return client->PlanScaleDown({}).status().code() == kExhausted; }));
    for (int i = 0; i < 50; ++i) ASSERT_THAT(estimator.Replicas("32"), Gives(4000));
    EXPECT_EQ(estimator.Get("/readyz").status, 200);
    EXPECT_GT(MetricIn(estimator.Get("/metrics").body, "plimsoll_calls_refused_total"), 0);
  }
  EXPECT_TRUE(Eventually([&] { return client->PlanScaleDown({}).ok(); }));
}

TEST(Overload, ProbesAndCallsAreAnsweredBesideIdleAndSlowConnections) {
  const RunningEstimator estimator({"--snapshot=" + SourcePath("examples/cluster.yaml")});
  const int64_t threads_before = estimator.process().Status("Threads");
  std::list<Socket> sockets;
  for (int i = 0; i < 300; ++i) {
    sockets.emplace_back(estimator.port());
    const Socket& http = sockets.emplace_back(estimator.http_port());
    if (i % 2 == 0) http.Send("GET /metrics HTTP/1.1\r\nSlow: ");
  }
  const std::jthread dribbler([&](const std::stop_token& stop) {
    while (SleepUnlessStopped(stop, absl::Milliseconds(200))) {
      for (const Socket& socket : sockets) socket.Send("x");
    }
  });
  for (int i = 0; i < 10; ++i) ASSERT_EQ(estimator.Get("/healthz").status, 200);
  EXPECT_THAT(estimator.Replicas("1"), IsOk());
  EXPECT_TRUE(
      Eventually([&] { return estimator.process().Status("Threads") < threads_before + 100; }));
}

TEST(Overload, AMessagePastTheLimitIsRefused) {
  const RunningEstimator estimator({"--snapshot=" + SourcePath("examples/cluster.yaml")});
  EXPECT_THAT(estimator.Replicas("1", std::string(5 << 20, 'n')),
              Fails(kExhausted, "larger than max"));
  EXPECT_THAT(estimator.Replicas("1"), IsOk());
}

}  // namespace
}  // namespace plimsoll::test

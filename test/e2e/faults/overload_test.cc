// More calls and connections than the estimator should take.

#include <grpcpp/channel.h>
#include <httplib.h>

#include <atomic>
#include <list>
#include <mutex>
#include <set>
#include <thread>

#include "absl/strings/match.h"
#include "kube/files/bind.h"
#include "proto/health/health.grpc.pb.h"
#include "proto/plimsoll/v1/estimator.grpc.pb.h"
#include "support/daemon/sleep.h"
#include "test/harness/manifests.h"
#include "test/harness/matchers.h"
#include "test/harness/running_estimator.h"
#include "test/harness/tunnel.h"

namespace plimsoll::test {
namespace {

constexpr auto kExhausted = absl::StatusCode::kResourceExhausted;

// Room for so many tiny pods that placing them one by one makes a long call.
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
  const RunningEstimator estimator(RoomyCluster(dir) +
                                   Arguments{"--max-calls=4", "--max-long-calls=1"});
  const auto client = client::Connect(estimator.address(), {.timeout = absl::Minutes(1)}).value();
  {
    Flood flood(estimator, 12);
    EXPECT_TRUE(flood.Gets("RESOURCE_EXHAUSTED: too many calls of Fit"));
    EXPECT_TRUE(flood.Gets("RESOURCE_EXHAUSTED: too many long calls"));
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

TEST(Overload, MoreConnectionsThanDescriptorsStopNeitherProbesNorLaterCalls) {
  const int port = FreePort();
  const int http_port = FreePort();
  Process estimator({"prlimit", "--nofile=256", ProgramPath("plimsoll-estimator"),
                     "--cluster-name=a", "--snapshot=" + SourcePath("examples/cluster.yaml"),
                     "--grpc-bind-address=127.0.0.1", absl::StrCat("--server-port=", port),
                     "--metrics-bind-address=0",
                     absl::StrCat("--health-probe-bind-address=127.0.0.1:", http_port)});
  ASSERT_TRUE(Eventually([&] { return HttpGet(http_port, "/readyz").status == 200; }));
  {
    std::list<Socket> sockets;
    for (int i = 0; i < 400; ++i) sockets.emplace_back(port);
    EXPECT_TRUE(
        Eventually([&] { return absl::StrContains(estimator.Errors(), "too many files"); }));
    EXPECT_EQ(HttpGet(http_port, "/healthz").status, 200);
  }
  const auto client = client::Connect(absl::StrCat("127.0.0.1:", port), {}).value();
  EXPECT_TRUE(Eventually([&] { return client->ListClusters().ok(); }));
}

TEST(Overload, HealthWatchesLeaveThreadsForCalls) {
  const RunningEstimator estimator(
      {"--snapshot=" + SourcePath("examples/cluster.yaml"), "--max-calls=1"});
  const auto health = grpc::health::v1::Health::NewStub(estimator.channel());
  std::list<grpc::ClientContext> contexts;
  std::list<std::unique_ptr<grpc::ClientReader<grpc::health::v1::HealthCheckResponse>>> watches;
  for (grpc::health::v1::HealthCheckResponse reply;
       watches.emplace_back(health->Watch(&contexts.emplace_back(), {}))->Read(&reply);)
    ASSERT_LT(watches.size(), 1000);
  EXPECT_EQ(watches.back()->Finish().error_message(), "too many watches are under way");
  EXPECT_THAT(estimator.Replicas("1"), IsOk());
}

TEST(Overload, RequestsThatSwellWhenDecodedAreTakenOneAtATime) {
  const RunningEstimator estimator({"--snapshot=" + SourcePath("examples/cluster.yaml")});
  v1::FitRequest one;
  one.add_workloads();
  std::string swelling;
  while (swelling.size() < 4'000'000) one.AppendToString(&swelling);
  const auto ask = [&] { return estimator.Exchange("/plimsoll.v1.Estimator/Fit", swelling); };
  const int64_t idle = estimator.process().Status("VmHWM");
  EXPECT_THAT(ask(), IsInvalid("the limit is 64"));
  const int64_t for_one = estimator.process().Status("VmHWM") - idle;
  std::vector<std::jthread> callers(12);
  for (std::jthread& caller : callers) caller = std::jthread([&] { EXPECT_FALSE(ask().ok()); });
  EXPECT_THAT(estimator.Replicas("1"), IsOk());
  callers.clear();
  EXPECT_LT(estimator.process().Status("VmHWM") - idle, 3 * for_one);
  EXPECT_THAT(estimator.Exchange("/plimsoll.v1.Estimator/Fit", "\xff"), IsInvalid("is not a"));
}

TEST(Overload, ACompressedRequestIsInflatedOnlyUpToTheLimit) {
  const RunningEstimator estimator({"--snapshot=" + SourcePath("examples/cluster.yaml")});
  const int64_t idle_kib = estimator.process().Status("VmHWM");
  grpc::ClientContext context;
  context.set_compression_algorithm(GRPC_COMPRESS_GZIP);
  grpc::health::v1::HealthCheckRequest request;
  request.mutable_service()->resize(size_t{64} << 20, 'a');
  grpc::health::v1::HealthCheckResponse reply;
  EXPECT_EQ(grpc::health::v1::Health::NewStub(estimator.channel())
                ->Check(&context, request, &reply)
                .error_code(),
            grpc::RESOURCE_EXHAUSTED);
  EXPECT_THAT(estimator.Replicas("1"), IsOk());
  EXPECT_LT(estimator.process().Status("VmHWM") - idle_kib, 32 << 10);
}

TEST(Overload, ACallInGzipIsAnswered) {
  const RunningEstimator estimator({"--snapshot=" + SourcePath("examples/cluster.yaml")});
  grpc::ClientContext context;
  context.set_compression_algorithm(GRPC_COMPRESS_GZIP);
  v1::FitRequest request;
  v1::Workload& workload = *request.add_workloads();
  // gRPC compresses only what gets smaller.
  workload.set_name(std::string(200, 'a'));
  ASSERT_THAT(kube::BindJson(PodManifest("web", "web", "1"), *workload.mutable_pod_template()),
              IsOk());
  v1::FitResponse reply;
  ASSERT_EQ(
      v1::Estimator::NewStub(estimator.channel())->Fit(&context, request, &reply).error_message(),
      "");
  EXPECT_THAT(estimator.Replicas("1", "default"), Gives(reply.replicas()));
}

TEST(Overload, EndlessHttpRequestsAreCutAndRangesAreIgnored) {
  const RunningEstimator estimator({"--snapshot=" + SourcePath("examples/cluster.yaml")});
  for (const char* start :
       {"GET /", "GET / HTTP/1.1\r\nA: ",
        "POST /healthz HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\nfffffff\r\n"}) {
    const Socket socket(estimator.http_port());
    socket.Send(start);
    int mebibytes = 0;
    while (mebibytes < 100 && socket.Send(std::string(1 << 20, 'a'))) ++mebibytes;
    EXPECT_LT(mebibytes, 100) << start;
  }
  EXPECT_EQ(httplib::Client("127.0.0.1", estimator.http_port())
                .Get("/healthz", {{"Range", "bytes=0-,0-"}})
                ->body,
            "ok");
}

TEST(Overload, AMessagePastTheLimitIsRefused) {
  const RunningEstimator estimator({"--snapshot=" + SourcePath("examples/cluster.yaml")});
  EXPECT_THAT(estimator.Replicas("1", std::string(5 << 20, 'n')),
              Fails(kExhausted, "larger than max"));
  EXPECT_THAT(estimator.Replicas("1"), IsOk());
}

}  // namespace
}  // namespace plimsoll::test

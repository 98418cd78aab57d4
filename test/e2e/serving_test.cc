// The real server, on dumps: its wire, TLS, probes, metrics, logs and exit.

#include <grpcpp/channel.h>

#include <csignal>
#include <future>
#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "proto/health/health.grpc.pb.h"
#include "server/handlers/karmada_request.h"
#include "test/harness/matchers.h"
#include "test/harness/recorded_cases.h"
#include "test/harness/running_estimator.h"

namespace plimsoll::test {
namespace {

using grpc::health::v1::Health;
using grpc::health::v1::HealthCheckRequest;
using grpc::health::v1::HealthCheckResponse;
using testing::HasSubstr;

constexpr auto kUnavailable = absl::StatusCode::kUnavailable;

// Six pods of one CPU fit.
Arguments SmallCluster() { return {"--snapshot=" + RecordedCase("wire-taints").cluster_file}; }

class RecordedWire : public testing::TestWithParam<std::string> {};

TEST_P(RecordedWire, GivesTheSchedulersCountFromBothGenerations) {
  const RecordedCase recorded(GetParam());
  const RunningEstimator estimator({"--snapshot", recorded.cluster_file});
  ASSERT_EQ(recorded.requests.size(), 2U);
  for (const auto& [version, request] : recorded.requests) {
    EXPECT_THAT(estimator.Call("MaxAvailableReplicas", request), Gives(recorded.scheduled.at(0)))
        << version;
  }
}

INSTANTIATE_TEST_SUITE_P(Cases, RecordedWire, testing::ValuesIn(RecordedCaseNames("wire-")),
                         [](const auto& each) { return each.param; });

TEST(Serving, QuotasCanBeTurnedOff) {
  const RunningEstimator estimator({"--snapshot",
                                    RecordedCase("wire-quota-count-pods").cluster_file,
                                    "--feature-gates=ResourceQuotaEstimate=false"});
  EXPECT_THAT(estimator.Replicas("1", "team-a"), Gives(12));
}

TEST(Serving, CountsCallsUnderKarmadasMetricNames) {
  const RunningEstimator estimator(SmallCluster());
  EXPECT_TRUE(estimator.Logs("plaintext"));
  EXPECT_THAT(estimator.Replicas("99"), Gives(0));
  EXPECT_THAT(estimator.Replicas("lots"), IsInvalid("resourceRequest"));
  karmada::MaxAvailableComponentSetsRequest sets;
  sets.set_cluster("member1");
  sets.add_components()->set_replicas(7);
  EXPECT_THAT(estimator.Call("MaxAvailableComponentSets", sets.SerializeAsString()), Gives(8));

  const std::string metrics = estimator.Get("/metrics").body;
  const std::string prefix = "karmada_scheduler_estimator_estimating_";
  for (const char* series : {R"({result="success",type="MaxAvailableReplicas"} 1)",
                             R"({result="error",type="MaxAvailableReplicas"} 1)",
                             R"({result="success",type="MaxAvailableComponentSets"} 1)",
                             R"({result="success",type="GetUnschedulableReplicas"} 0)"}) {
    EXPECT_THAT(metrics, HasSubstr(absl::StrCat(prefix, "request_total", series, "\n")));
  }
  for (const char* bound : {"0.00025", "0.001", "0.002", "0.004", "0.008", "0.016", "0.032",
                            "0.064", "0.128", "0.256", "0.512"}) {
    EXPECT_THAT(metrics,
                HasSubstr(absl::StrCat(
                    prefix, R"(algorithm_duration_seconds_bucket{result="success",step="Total",)",
                    R"(type="MaxAvailableReplicas",le=")", bound, "\"}")));
  }
  EXPECT_THAT(metrics, HasSubstr("plimsoll_cluster_nodes{cluster=\"member1\"} 4\n"));
}

TEST(Serving, ProbesCanHaveAListenerOfTheirOwn) {
  const int port = FreePort();
  const RunningEstimator estimator(
      SmallCluster() + Arguments{absl::StrCat("--health-probe-bind-address=127.0.0.1:", port)});
  ASSERT_TRUE(estimator.Logs("serving probes"));
  EXPECT_EQ(HttpGet(port, "/readyz").status, 200);
  EXPECT_EQ(HttpGet(port, "/metrics").status, 404);
  EXPECT_EQ(estimator.Get("/healthz").status, 404);
}

TEST(Serving, ACallEndsAtTheServersTimeout) {
  const RunningEstimator estimator(SmallCluster() + Arguments{"--scheduler-estimator-timeout=1ns"});
  EXPECT_THAT(estimator.Replicas("1"), Fails(absl::StatusCode::kDeadlineExceeded, "out of time"));
}

TEST(Serving, IsAliveButNotReadyWhileTheApiServerIsOutOfReach) {
  const ScopedVariable no_config("KUBECONFIG", "/dev/null");
  RunningEstimator estimator({absl::StrCat("--master=https://127.0.0.1:", FreePort())});
  EXPECT_TRUE(estimator.Logs("a request to the API server failed"));
  EXPECT_EQ(estimator.Get("/healthz").status, 200);
  EXPECT_EQ(estimator.Get("/readyz").status, 503);
  EXPECT_THAT(estimator.Replicas("1"), Fails(kUnavailable, "not synced"));

  grpc::ClientContext context;
  HealthCheckResponse health;
  EXPECT_TRUE(Health::Stub(estimator.channel()).Check(&context, {}, &health).ok());
  EXPECT_EQ(health.status(), HealthCheckResponse::NOT_SERVING);

  estimator.process().Signal(SIGTERM);
  EXPECT_EQ(estimator.process().Wait(), 0);
}

TEST(Serving, SigtermLetsAnOpenCallFinishAndExitsZero) {
  RunningEstimator estimator(SmallCluster());
  grpc::ClientContext context;
  HealthCheckRequest request;
  request.set_service("plimsoll.v1.Estimator");
  Health::Stub stub(estimator.channel());
  const auto watch = stub.Watch(&context, request);
  HealthCheckResponse health;
  ASSERT_TRUE(watch->Read(&health));
  EXPECT_EQ(health.status(), HealthCheckResponse::SERVING);

  estimator.process().Signal(SIGTERM);
  ASSERT_TRUE(watch->Read(&health));
  EXPECT_EQ(health.status(), HealthCheckResponse::NOT_SERVING);
  EXPECT_EQ(watch->Finish().error_message(), "the server is stopping");
  EXPECT_EQ(estimator.process().Wait(), 0);
}

TEST(Serving, ReflectionDescribesEveryService) {
  const RunningEstimator estimator(SmallCluster());
  for (const auto& [service, method] :
       {std::pair("github.com.karmada_io.karmada.pkg.estimator.service.Estimator",
                  "MaxAvailableReplicas"),
        std::pair("plimsoll.v1.Estimator", "FitRequest"),
        std::pair("grpc.health.v1.Health", "Watch")}) {
    // Field 4 asks for the file that declares a symbol.
    const std::string name = service;
    EXPECT_THAT(estimator.Exchange("/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo",
                                   std::string{'\x22', static_cast<char>(name.size())} + name),
                Gives(HasSubstr(method)));
  }
}

TEST(Serving, EveryLogLineIsJsonWhenAskedFor) {
  const Certificates certificates;
  RunningEstimator estimator(SmallCluster() + certificates.ServerFlags() +
                             Arguments{"--logging-format=json", "--v=4"});
  EXPECT_THAT(estimator.Replicas("1"), Fails(kUnavailable, "")) << "a plaintext client";
  estimator.CallAs(certificates.Client());
  EXPECT_THAT(estimator.Replicas("1"), Gives(6));
  EXPECT_THAT(estimator.Replicas("\n\xff"), IsInvalid(""));
  EXPECT_TRUE(estimator.Logs(R"("object":"kind=Deployment, name=default/web","count":"6")"));
  const std::string log = estimator.process().Errors();
  for (const absl::string_view line : absl::StrSplit(log, '\n', absl::SkipEmpty())) {
    EXPECT_TRUE(nlohmann::json::accept(std::string(line))) << line;
  }
}

TEST(Serving, EitherSideCanBeToldNotToVerify) {
  const Certificates ours;
  const Certificates foreign;
  RunningEstimator lax(
      SmallCluster() + ours.ServerFlags() + Arguments{"--insecure-skip-grpc-client-verify"},
      {.tls = {.ca = ours.Path("ca.crt")}});
  EXPECT_THAT(lax.Replicas("1"), Gives(6));
  lax.CallAs({.tls = {.ca = foreign.Path("ca.crt")}});
  EXPECT_THAT(lax.Replicas("1"), Fails(kUnavailable, ""));
  lax.CallAs({.skip_server_verification = true});
  EXPECT_THAT(lax.Replicas("1"), Gives(6));

  const RunningEstimator strict(SmallCluster() + ours.ServerFlags(),
                                {.tls = {ours.Path("client.crt"), ours.Path("client.key")},
                                 .skip_server_verification = true});
  EXPECT_THAT(strict.Replicas("1"), Gives(6));
}

TEST(Serving, DoesNotStartWithoutWhatItNeeds) {
  const RunningEstimator other(SmallCluster());
  const std::string taken_port = other.address().substr(other.address().find(':') + 1);
  const struct {
    Arguments flags;
    int exit_code;
    const char* words;
  } cases[] = {
      {SmallCluster() + Arguments{"--server-port=" + taken_port}, 1, "cannot serve gRPC"},
      {SmallCluster() + Arguments{"--metrics-bind-address=" + other.address()}, 1,
       "cannot serve metrics"},
      {SmallCluster() + Arguments{"--grpc-auth-key-file=/dev/null"}, 2, "both or neither"},
      {{"--snapshot=/no/such/dump"}, 1, "/no/such/dump"},
      {{"--kubeconfig=/no/such/config"}, 1, "/no/such/config"},
  };
  for (const auto& c : cases) {
    const Finished run =
        RunToEnd(Arguments{ProgramPath("plimsoll-estimator"), "--cluster-name=a",
                           "--grpc-bind-address=127.0.0.1", "--server-port=0",
                           "--metrics-bind-address=0", "--health-probe-bind-address=0"} +
                 c.flags);
    EXPECT_EQ(run.exit_code, c.exit_code);
    EXPECT_THAT(run.errors, HasSubstr(c.words));
  }
  EXPECT_THAT(RunToEnd({ProgramPath("plimsoll-estimator"), "version"}).output,
              testing::MatchesRegex("plimsoll-estimator [0-9.]+\n"));
}

TEST(Profiles, ShowPprofWhereTheTimeGoes) {
  const int port = FreePort();
  RunningEstimator estimator(
      SmallCluster() +
      Arguments{"--enable-pprof", absl::StrCat("--profiling-bind-address=127.0.0.1:", port)});
  ASSERT_TRUE(estimator.Logs("serving profiles"));
  const std::string path = "/debug/pprof/profile?seconds=";
  EXPECT_EQ(estimator.Get(path + "1").status, 404) << "not beside the metrics";
  for (const char* seconds : {"0", "301", "x"})
    EXPECT_EQ(HttpGet(port, path + seconds).status, 400);

  auto profile = std::async(std::launch::async, HttpGet, port, path + "2");
  while (profile.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
    ASSERT_THAT(estimator.Replicas("1"), Gives(6));
  const TempDir dir;
  const Finished read = RunToEnd({"google-pprof", "--text", ProgramPath("plimsoll-estimator"),
                                  dir.Write("profile", profile.get().body)});
  EXPECT_THAT(read.output, HasSubstr("grpc")) << read.errors;

  // Of two at once, one is refused, and the other ends early when the server stops.
  std::array<std::future<HttpReply>, 2> replies;
  for (auto& reply : replies) reply = std::async(std::launch::async, HttpGet, port, path + "300");
  Eventually([&] {
    return std::ranges::any_of(replies, [](const auto& reply) {
      return reply.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    });
  });
  estimator.process().Signal(SIGTERM);
  EXPECT_THAT((std::array{replies[0].get().status, replies[1].get().status}),
              testing::UnorderedElementsAre(200, 409));
  EXPECT_EQ(estimator.process().Wait(), 0);
}

}  // namespace
}  // namespace plimsoll::test

#include "server/options.h"

#include <gmock/gmock.h>

#include <algorithm>

#include "test/harness/running_estimator.h"

namespace plimsoll::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

struct Parsed {
  explicit Parsed(const Arguments& arguments) {
    FlagSet flags("test", "");
    options.AddFlags(flags);
    problems = flags.Parse(Arguments{"--cluster-name=member1"} + arguments);
    options.Complete();
    std::ranges::copy(options.Validate(), std::back_inserter(problems));
  }

  std::string Endpoints() const {
    const auto text = [](const std::optional<HostPort>& at) { return at ? at->ToString() : "off"; };
    return text(options.endpoints.metrics()) + " " + text(options.endpoints.probes());
  }

  server::Options options;
  Problems problems;
};

TEST(Options, DefaultsAreKarmadas) {
  const Parsed parsed({});
  EXPECT_THAT(parsed.problems, IsEmpty());
  EXPECT_EQ(parsed.options.server_port, 10352);
  EXPECT_EQ(parsed.options.api.qps, 20);
  EXPECT_EQ(parsed.options.api.burst, 30);
  EXPECT_EQ(parsed.options.call_timeout, absl::Seconds(3));
  EXPECT_EQ(parsed.Endpoints(), ":8080 :10351");
}

TEST(Options, AreSpeltAsForPflag) {
  const Parsed parsed({"--master=",
                       "--server_port",
                       "1",
                       "--scheduler-estimator-port=2",
                       "-v=4",
                       "--scheduler-estimator-timeout",
                       "1m30s",
                       "--enable-pprof",
                       "--enable-pprof=false",
                       "--insecure-skip-grpc-client-verify",
                       "--kube-api-qps",
                       "-1",
                       "--context=a=b,[c]",
                       "--log_dir=/logs",
                       "--alsologtostderr",
                       "--stderrthreshold",
                       "INFO",
                       "--vmodule=a=1,b=2",
                       "--profiling-bind-address=:6060",
                       "--skip_headers=true"});
  EXPECT_THAT(parsed.problems, IsEmpty());
  EXPECT_EQ(parsed.options.server_port, 2);
  EXPECT_EQ(parsed.options.logs.verbosity, 4);
  EXPECT_EQ(parsed.options.call_timeout, absl::Seconds(90));
  EXPECT_FALSE(parsed.options.endpoints.profiles());
  EXPECT_TRUE(parsed.options.skip_client_verification);
  EXPECT_EQ(parsed.options.api.qps, -1);
  EXPECT_EQ(parsed.options.api.kubeconfig.context, "a=b,[c]");
  EXPECT_EQ(Parsed({"--context=[a,b]"}).options.api.kubeconfig.context, "[a,b]");
  for (const Arguments& verbosity : {Arguments{"-v3"}, {"-v", "3"}, {"--v=3"}, {"--v", "3"}}) {
    EXPECT_EQ(Parsed(verbosity).options.logs.verbosity, 3);
  }
}

TEST(Options, ReportEveryBadValueAtOnce) {
  const Arguments bad = {"--cluster-name=",
                         "--server-port=70000",
                         "--kube-api-qps=fast",
                         "--kube-api-burst=-1",
                         "--parallelism=0",
                         "--scheduler-estimator-timeout=3",
                         "--grpc-bind-address=localhost",
                         "--metrics-bind-address=8080",
                         "--health-probe-bind-address=:99999",
                         "--secure-port=x",
                         "--bind-address=y",
                         "--feature-gates=AllAlpha",
                         "--logging-format=xml",
                         "--enable-pprof=maybe",
                         "--no-such-flag",
                         "stray",
                         "--kubeconfig"};
  const Problems problems = Parsed(bad).problems;
  EXPECT_EQ(problems.size(), bad.size());
  for (const std::string& flag : bad)
    EXPECT_THAT(problems, Contains(HasSubstr(flag.substr(0, flag.find('=')))));
  EXPECT_THAT(Parsed({"--snapshot=a", "--kubeconfig=b"}).problems,
              ElementsAre(HasSubstr("--snapshot")));
}

TEST(Options, AFolderOfClustersStandsAlone) {
  EXPECT_THAT(Parsed({"--cluster-name=", "--clusters-dir=d"}).problems, IsEmpty());
  for (const char* other : {"--cluster-name=a", "--kubeconfig=a", "--master=a", "--snapshot=a"}) {
    EXPECT_THAT(Parsed({"--cluster-name=", "--clusters-dir=d", other}).problems,
                ElementsAre(HasSubstr("--clusters-dir")));
  }
}

TEST(Options, ProfilesAreServedOnlyOnRequest) {
  EXPECT_FALSE(Parsed({"--profiling-bind-address=:1"}).options.endpoints.profiles());
  EXPECT_EQ(Parsed({"--enable-pprof"}).options.endpoints.profiles(), HostPort{.port = 6060});
}

TEST(Options, DeprecatedAddressStandsInForUnsetEndpoints) {
  EXPECT_EQ(Parsed({"--bind-address=127.0.0.1"}).Endpoints(), "127.0.0.1:10351 127.0.0.1:10351");
  EXPECT_EQ(Parsed({"--secure-port=1", "--metrics-bind-address=:8080"}).Endpoints(), ":8080 :1");
  EXPECT_EQ(Parsed({"--secure-port=1", "--health-probe-bind-address=0"}).Endpoints(), ":1 off");
  EXPECT_EQ(
      Parsed({"--metrics-bind-address=[::1]:1", "--health-probe-bind-address=::1:2"}).Endpoints(),
      "[::1]:1 [::1]:2");
}

TEST(Options, QuotasAreReadUnlessTurnedOffByName) {
  const auto kinds = [](const Arguments& flags) { return Parsed(flags).options.KindsToRead(); };
  EXPECT_THAT(kinds({"--feature-gates=AllAlpha=false,Failover=true"}),
              Contains(Kind::kResourceQuota));
  EXPECT_THAT(
      kinds({"--feature-gates=ResourceQuotaEstimate=false", "--feature-gates=AllAlpha=true"}),
      Not(Contains(Kind::kResourceQuota)));
}

TEST(Options, TlsMustBeWholeAndUsable) {
  const Certificates certificates;
  const auto problems = [&](const std::string& certificate, const std::string& key,
                            const std::string& ca) {
    const auto path = [&](const std::string& name) {
      return name.empty() ? "" : certificates.Path(name);
    };
    return Parsed({"--scheduler-estimator-cert-file=" + path(certificate),
                   "--scheduler-estimator-key-file=" + path(key),
                   "--scheduler-estimator-ca-file=" + path(ca)})
        .problems;
  };
  EXPECT_THAT(problems("server.crt", "server.key", "ca.crt"), IsEmpty());
  EXPECT_THAT(problems("server.crt", "", ""), ElementsAre(HasSubstr("both or neither")));
  EXPECT_THAT(problems("", "", "ca.crt"), ElementsAre(HasSubstr("--grpc-client-ca-file: needs")));
  EXPECT_THAT(problems("server.crt", "client.key", ""),
              ElementsAre(HasSubstr("is not the key of")));
  EXPECT_THAT(
      problems("server.crt", "server.crt", "server.key"),
      ElementsAre(HasSubstr("no unencrypted PEM private key"), HasSubstr("no PEM certificate")));
  EXPECT_THAT(problems("gone.crt", "server.key", "."),
              ElementsAre(HasSubstr("No such file"), HasSubstr("Is a directory")));
}

}  // namespace
}  // namespace plimsoll::test

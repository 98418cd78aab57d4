#include <algorithm>

#include "client/descheduler/discovery.h"
#include "client/descheduler/options.h"
#include "test/harness/matchers.h"
#include "test/harness/running_estimator.h"

namespace plimsoll::test {
namespace {

using kube::GroupKind;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

struct DeschedulerFlags : descheduler::Options {
  explicit DeschedulerFlags(const Arguments& arguments = {}) {
    FlagSet flags("test", "");
    AddFlags(flags);
    problems = flags.Parse(arguments);
    Complete();
    std::ranges::copy(Validate(), std::back_inserter(problems));
  }
  std::string Endpoints() const {
    return endpoints.metrics()->ToString() + " " + endpoints.probes()->ToString();
  }

  Problems problems;
};

TEST(DeschedulerOptions, HasKarmadasDefaults) {
  const DeschedulerFlags options;
  EXPECT_THAT(options.problems, IsEmpty());
  EXPECT_EQ(options.api.qps, 40);
  EXPECT_EQ(options.api.burst, 60);
  EXPECT_THAT(options.election,
              testing::FieldsAre("karmada-system", "karmada-descheduler", true, absl::Seconds(15),
                                 absl::Seconds(10), absl::Seconds(2)));
  EXPECT_EQ(options.estimator.timeout, absl::Seconds(3));
  EXPECT_FALSE(options.estimator.UsesTls());
  EXPECT_EQ(options.interval, absl::Minutes(2));
  EXPECT_EQ(options.threshold, absl::Minutes(5));
  EXPECT_THAT(options.workload_kinds, ElementsAre(GroupKind{"apps", "Deployment"}));
  EXPECT_EQ(options.Endpoints(), ":10358 :10358");
}

TEST(DeschedulerOptions, TakesEveryFlagOfKarmadas) {
  const Certificates certificates;
  const DeschedulerFlags options(certificates.ClientFlags() +
                                 Arguments{"--kubeconfig=k",
                                           "--master=m",
                                           "--kube-api-qps=0",
                                           "--kube-api-burst=7",
                                           "--leader-elect=true",
                                           "--leader-elect-resource-namespace=other",
                                           "--leader-elect-lease-duration=1m",
                                           "--leader-elect-renew-deadline=30s",
                                           "--leader-elect-retry-period=5s",
                                           "--scheduler-estimator-timeout=1s",
                                           "--scheduler-estimator-port=1",
                                           "--scheduler-estimator-service-prefix=p",
                                           "--scheduler-estimator-service-namespace=n",
                                           "--insecure-skip-estimator-verify=false",
                                           "--descheduling-interval=1m30s",
                                           "--unschedulable-threshold=0s",
                                           "--bind-address=0.0.0.0",
                                           "--secure-port=99",
                                           "--metrics-bind-address=10.0.0.1:8080",
                                           "--enable-pprof",
                                           "--profiling-bind-address=:1",
                                           "--logging-format=json",
                                           "--v=4"});
  EXPECT_THAT(options.problems, IsEmpty());
  EXPECT_EQ(options.api.qps, 5);
  EXPECT_EQ(options.election.renew_deadline, absl::Seconds(30));
  EXPECT_EQ(options.interval, absl::Seconds(90));
  EXPECT_TRUE(options.estimator.UsesTls());
  EXPECT_EQ(options.Endpoints(), "10.0.0.1:8080 0.0.0.0:99");
  EXPECT_EQ(ServicePath(options, "a/../b"), "/api/v1/namespaces/n/services/p-a%2F..%2Fb");
}

TEST(DeschedulerOptions, UsesTlsOnlyWithACaOrSkippedVerification) {
  const Certificates certificates;
  Arguments identity = certificates.ClientFlags();
  identity.pop_back();
  EXPECT_FALSE(DeschedulerFlags(identity).estimator.UsesTls());
  EXPECT_TRUE(DeschedulerFlags(identity).ignores_certificate);
  EXPECT_EQ(
      DeschedulerFlags(identity + Arguments{"--insecure-skip-estimator-verify"}).estimator.tls.key,
      certificates.Path("client.key"));
}

TEST(DeschedulerOptions, ReadsKindsAsPeopleTypeThem) {
  EXPECT_THAT(DeschedulerFlags({"--workload-kinds=statefulsets.apps, Rollout.argoproj.io,",
                                "--workload-kinds", "Deployment.v1.apps"})
                  .workload_kinds,
              ElementsAre(GroupKind{"apps", "StatefulSet"}, GroupKind{"argoproj.io", "Rollout"},
                          GroupKind{"apps", "Deployment"}));
}

TEST(DeschedulerOptions, NamesTheFlagOfEachBadValue) {
  for (const std::string flag :
       {"--workload-kinds=", "--workload-kinds=Rollout", "--workload-kinds=rollouts.argoproj.io",
        "--workload-kinds=apps/v1/StatefulSet", "--descheduling-interval=-1s",
        "--unschedulable-threshold=5", "--unschedulable-threshold=-1s",
        "--scheduler-estimator-port=70000", "--scheduler-estimator-service-prefix=a/b",
        "--leader-elect-lease-duration=10s", "--leader-elect-renew-deadline=2400ms",
        "--leader-elect-retry-period=0s",
        "--leader-elect-resource-namespace=", "--kube-api-burst=-1", "--secure-port=x"}) {
    EXPECT_THAT(DeschedulerFlags({flag}).problems,
                ElementsAre(HasSubstr(flag.substr(0, flag.find('=')))));
  }
  EXPECT_THAT(DeschedulerFlags({"--scheduler-estimator-ca-file=absent.crt"}).problems,
              ElementsAre(HasSubstr("absent.crt")));
}

TEST(Discovery, UsesAnExternalNameOrElseTheHostClustersNames) {
  const auto addresses = [](const absl::StatusOr<kube::ApiJson>& service) {
    return EstimatorAddresses(DeschedulerFlags(), "east", service);
  };
  const auto service = [](const char* type, const char* ports) {
    return kube::ApiJson{{"spec",
                          {{"type", type},
                           {"externalName", "far.example"},
                           {"ports", kube::ApiJson::parse(ports)}}}};
  };
  const char* ports = R"([{"port": 1, "targetPort": 2}, {"port": 10352, "targetPort": 443}])";
  EXPECT_THAT(addresses(service("ExternalName", ports)), Gives(ElementsAre("far.example:443")));
  EXPECT_THAT(
      addresses(absl::NotFoundError("")),
      Gives(ElementsAre("karmada-scheduler-estimator-east.karmada-system.svc.cluster.local:10352",
                        "karmada-scheduler-estimator-east.karmada-system.svc:10352")));

  const auto unusable = [](const char* words) {
    return Fails(absl::StatusCode::kFailedPrecondition, words);
  };
  EXPECT_THAT(addresses(service("ClusterIP", ports)), unusable("must be ExternalName"));
  EXPECT_THAT(addresses(service("ExternalName", "[]")), unusable("no port 10352"));
  EXPECT_THAT(addresses(service("ExternalName", R"([{"port": 10352, "targetPort": "grpc"}])")),
              unusable("must be a number"));
  EXPECT_THAT(addresses(absl::PermissionDeniedError("no")),
              Fails(absl::StatusCode::kPermissionDenied, "estimator-east"));
}

}  // namespace
}  // namespace plimsoll::test

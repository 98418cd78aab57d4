#include "client/autoscaler/options/options.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "client/autoscaler/options/foreign_flags.h"
#include "test/harness/matchers.h"
#include "test/harness/process.h"

namespace plimsoll::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

struct AutoscalerFlags : autoscaler::Options {
  explicit AutoscalerFlags(const Arguments& arguments) {
    FlagSet flags("test", "");
    AddFlags(flags);
    problems = flags.Parse(Arguments{"--cloud-provider=clusterapi"} + arguments);
    Complete();
    std::ranges::copy(Validate(), std::back_inserter(problems));
  }

  Problems problems;
};

// As release 1.13.5 logs them on AKS.
constexpr const char* kOldCommandLine = R"(
--address=:8085 --alsologtostderr=false --balance-similar-node-groups=false --cloud-config=
--cloud-provider=azure
--cloud-provider-gce-lb-src-cidrs=130.211.0.0/22,209.85.152.0/22,209.85.204.0/22,35.191.0.0/16
--cluster-name= --cores-total=0:320000 --estimator=binpacking --expander=random
--expendable-pods-priority-cutoff=-10 --gke-api-endpoint= --gpu-total=[]
--ignore-daemonsets-utilization=false --ignore-mirror-pods-utilization=false --kubeconfig=
--kubernetes= --leader-elect=true --leader-elect-lease-duration=15s
--leader-elect-renew-deadline=10s --leader-elect-resource-lock=endpoints
--leader-elect-retry-period=2s --log-backtrace-at=:0 --log-dir= --log-file= --logtostderr=true
--max-autoprovisioned-node-group-count=15 --max-empty-bulk-delete=10 --max-failing-time=15m0s
--max-graceful-termination-sec=600 --max-inactivity=10m0s --max-node-provision-time=15m0s
--max-nodes-total=0 --max-total-unready-percentage=45 --memory-total=0:6400000 --min-replica-count=0
--namespace=kube-system --new-pod-scale-up-delay=0s --node-autoprovisioning-enabled=false
--node-group-auto-discovery=[] --nodes=[3:10:aks-mynodepool-41521705-vmss]
--ok-total-unready-count=3 --regional=false --scale-down-candidates-pool-min-count=50
--scale-down-candidates-pool-ratio=0.1 --scale-down-delay-after-add=10m0s
--scale-down-delay-after-delete=10s --scale-down-delay-after-failure=3m0s --scale-down-enabled=true
--scale-down-non-empty-candidates-count=30 --scale-down-unneeded-time=10m0s
--scale-down-unready-time=20m0s --scale-down-utilization-threshold=0.5 --scan-interval=10s
--skip-headers=false --skip-nodes-with-local-storage=false --skip-nodes-with-system-pods=true
--stderrthreshold=2 --unremovable-node-recheck-timeout=5m0s --v=3 --vmodule=
--write-status-configmap=true)";

TEST(AutoscalerOptions, TakesAnOldCommandLineOnlyAsADryRun) {
  const Arguments old = absl::StrSplit(kOldCommandLine, absl::ByAnyChar(" \n"), absl::SkipEmpty());
  EXPECT_THAT(AutoscalerFlags(old).problems,
              ElementsAre(AllOf(HasSubstr("\"azure\""), HasSubstr("clusterapi or externalgrpc"))));
  const AutoscalerFlags options(old + Arguments{"--dry-run", "--regional"});
  EXPECT_THAT(options.problems, IsEmpty());
  EXPECT_THAT(
      options.flags_without_effect,
      testing::UnorderedElementsAre(
          "--cloud-provider-gce-lb-src-cidrs", "--gke-api-endpoint", "--leader-elect-resource-lock",
          "--max-autoprovisioned-node-group-count", "--node-autoprovisioning-enabled", "--regional",
          "--scale-down-candidates-pool-min-count", "--scale-down-candidates-pool-ratio",
          "--scale-down-non-empty-candidates-count"));
  ASSERT_EQ(options.provider.nodes.size(), 1);
  EXPECT_EQ(options.provider.nodes[0].name(), "aks-mynodepool-41521705-vmss");
  EXPECT_EQ(options.provider.nodes[0].min_size(), 3);
  EXPECT_FALSE(options.election.enabled);
}

TEST(AutoscalerOptions, SharesClusterAutoscalersLease) {
  const AutoscalerFlags options({"--namespace=scaling"});
  EXPECT_THAT(options.problems, IsEmpty());
  EXPECT_EQ(options.election.name_space + "/" + options.election.name,
            "scaling/cluster-autoscaler");
  EXPECT_EQ(options.address.port, 8085);
}

TEST(AutoscalerOptions, NamesWhatItRefuses) {
  for (const std::string flag :
       {"--node-autoprovisioning-enabled", "--cloud-provider=none",
        "--startup-taint=x=y:NoSchedule", "--memory-difference-ratio=0.5", "--estimator=basic",
        "--expander=grpc", "--expander=price", "--scale-down-unneeded-time=-1s",
        "--max-total-unready-percentage=101", "--nodes=5:1:a",
        "--node-group-auto-discovery=asg:tag=a", "--node-groups=groups.yaml", "--scan-interval=0",
        "--address=8085", "--cloud-provider="}) {
    EXPECT_THAT(AutoscalerFlags({flag}).problems,
                ElementsAre(HasSubstr(flag.substr(0, flag.find('=')))));
  }
  EXPECT_THAT(AutoscalerFlags({"--blocking-system-pod-distruption-timeout=1h0m0s"}).problems,
              IsEmpty());
}

TEST(AutoscalerOptions, TheDocsNameEveryForeignFlag) {
  const std::string page = Contents(SourcePath("docs/autoscaler.md"));
  for (const autoscaler::ForeignFlag& flag : autoscaler::ForeignFlags())
    EXPECT_TRUE(page.find(absl::StrCat("`", flag.name, "`")) != std::string::npos) << flag.name;
}

TEST(AutoscalerOptions, ChecksTheExternalProvidersFile) {
  const TempDir dir;
  const auto problems = [&](const std::string& text) {
    return AutoscalerFlags(
               {"--cloud-provider=externalgrpc", "--cloud-config=" + dir.Write("config", text)})
        .problems;
  };
  EXPECT_THAT(problems("address: \"provider:8086\"\r\ncert:\r\ngrpc_timeout: 10s\r\n"), IsEmpty());
  EXPECT_THAT(problems("adress: provider:8086"), ElementsAre(HasSubstr("line 1: \"adress\"")));
  EXPECT_THAT(problems("address: a:1\ngrpc_timeout: 5"), ElementsAre(HasSubstr("line 2")));
  EXPECT_THAT(problems("address: a:1\ncert: tls.crt"), ElementsAre(HasSubstr("both or neither")));
  EXPECT_THAT(problems(""), ElementsAre(HasSubstr("address: is missing")));
}

AutoscalerFlags WithProfile(const std::string& profile, const Arguments& more = {}) {
  return AutoscalerFlags(more + Arguments{"--cluster-autoscaler-profile", profile});
}

TEST(AksProfile, SetsAllSeventeenKeysInEverySpellingAndWrapping) {
  const std::string pairs =
      "balance-similar-node-groups=true,expander=priority,most-pods,max-empty-bulk-delete=1,"
      "max-graceful-termination-sec=2,max-node-provision-time=3m,max-total-unready-percentage=4,"
      "new-pod-scale-up-delay=5s,ok-total-unready-count=6 scan-interval=7, "
      "scale-down-delay-after-add=8m,"
      "scale-down-delay-after-delete=9s,scale-down-delay-after-failure=11m,scale-down-unneeded-"
      "time=12m,"
      "scale-down-unready-time=13m,scale-down-utilization-threshold=0.14,"
      "skip-nodes-with-local-storage=false,skip-nodes-with-system-pods=False";
  const std::string camel =
      R"({"balanceSimilarNodeGroups": "true", "expander": "priority,most-pods",
      "maxEmptyBulkDelete": "1", "maxGracefulTerminationSec": "2", "maxNodeProvisionTime": "3m",
      "maxTotalUnreadyPercentage": "4", "newPodScaleUpDelay": "5s", "okTotalUnreadyCount": "6",
      "scanInterval": "7s", "scaleDownDelayAfterAdd": "8m", "scaleDownDelayAfterDelete": "9s",
      "scaleDownDelayAfterFailure": "11m", "scaleDownUnneededTime": "12m", "scaleDownUnreadyTime": "13m",
      "scaleDownUtilizationThreshold": "0.14", "skipNodesWithLocalStorage": "false",
      "skipNodesWithSystemPods": "false", "daemonsetEvictionForEmptyNodes": null})";
  std::string snake;
  for (const char c : camel)
    absl::StrAppend(&snake, absl::ascii_isupper(c) ? "_" : "",
                    std::string(1, absl::ascii_tolower(c)));
  const TempDir dir;
  for (const std::string& profile :
       {pairs, dir.Write("bare", snake),
        dir.Write("show", R"({"agentPoolProfiles": [], "autoScalerProfile": )" + camel + "}"),
        dir.Write("list", R"([{"auto_scaler_profile": )" + snake + "}]"),
        dir.Write("arm",
                  R"({"resources": [{"properties": {"autoScalerProfile": )" + camel + "}}]}")}) {
    SCOPED_TRACE(profile);
    const AutoscalerFlags options = WithProfile(profile);
    const autoscaler::Policy& policy = options.policy;
    const client::PlanOptions& plan = options.plan;
    EXPECT_THAT(options.problems, IsEmpty());
    EXPECT_EQ(absl::StrJoin(
                  std::tuple(plan.balance_similar_node_groups, plan.expander, policy.max_removals,
                             options.drain.max_grace_seconds, policy.max_node_provision_time,
                             policy.max_unready_percentage, plan.new_pod_scale_up_delay,
                             policy.ok_unready_count, options.scan_interval, policy.delay_after_add,
                             policy.delay_after_delete, policy.delay_after_failure,
                             policy.unneeded_time, policy.unready_time, plan.utilization_threshold,
                             plan.skip_nodes_with_local_storage, plan.skip_nodes_with_system_pods),
                  " ", absl::StreamFormatter()),
              "1 priority,most-pods 1 2 3m 4 5s 6 7s 8m 9s 11m 12m 13m 0.14 0 0");
  }
}

TEST(AksProfile, BringsTheSdksDefaultsAndYieldsToFlags) {
  EXPECT_EQ(AutoscalerFlags({}).plan.expander, "least-waste");
  EXPECT_EQ(WithProfile("scan-interval=30").plan.expander, "random");
  EXPECT_EQ(WithProfile("scan-interval=30").policy.delay_after_delete, absl::Seconds(30));
  const AutoscalerFlags both =
      WithProfile("scan-interval=30,max-empty-bulk-delete=3,balance-similar-node-groups=true",
                  {"--scan-interval=1m", "--max-scale-down-parallelism=5",
                   "--balance-similar-node-groups=false"});
  EXPECT_EQ(both.scan_interval, absl::Minutes(1));
  EXPECT_EQ(both.policy.delay_after_delete, absl::Minutes(1));
  EXPECT_EQ(both.policy.max_removals, 5);
  EXPECT_FALSE(both.plan.balance_similar_node_groups);
}

TEST(AksProfile, NamesTheKeyOfABadValue) {
  const TempDir dir;
  for (const auto& [profile, words] : std::map<std::string, std::string>{
           {"max_total_unready_percentage=101",
            "max_total_unready_percentage: \"101\" is not a percentage"},
           {"scaleDownUnneededTime=10",
            "scaleDownUnneededTime: \"10\" is not a duration with a unit"},
           {"scale-down-utilization-threshold=50", "from 0 to 1"},
           {"scan-interval=0", "scan-interval"},
           {"expander=cheapest", "expander: \"cheapest\""},
           {"scan-intervall=5", "did you mean scan-interval?"},
           {"scan-interval=5,scan_interval=6", "twice"},
           {"scan-interval=5,true", "is not KEY=VALUE"},
           {dir.Path("absent.json"), "absent.json"},
           {dir.Write("off", R"({"autoScalerProfile": null})"), "has no autoScalerProfile"},
           {dir.Write("two", "- autoScalerProfile: {}\n- autoScalerProfile: {}"),
            "line 2: this is a second"},
           {dir.Write("bad", "expander: random\nok_total_unready_count: -1"),
            "line 2: ok_total_unready_count"}}) {
    EXPECT_THAT(WithProfile(profile).problems,
                ElementsAre(AllOf(HasSubstr("--cluster-autoscaler-profile: "), HasSubstr(words))));
  }
}

}  // namespace
}  // namespace plimsoll::test

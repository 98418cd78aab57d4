// Each RPC asks often whether to stop, which is how it meets its deadline and --max-long-calls.

#include <functional>

#include "kube/files/bind.h"
#include "kube/files/snapshot_file.h"
#include "kube/hpa/dumped.h"
#include "kube/hpa/objects.h"
#include "kube/release/deployed.h"
#include "server/handlers/expander.h"
#include "server/handlers/karmada.h"
#include "server/shared_handlers/fit.h"
#include "server/shared_handlers/hpa.h"
#include "server/shared_handlers/provision.h"
#include "server/shared_handlers/scaling.h"
#include "server/shared_handlers/survey.h"
#include "server/shared_handlers/what_if.h"
#include "test/harness/files.h"
#include "test/harness/manifests.h"
#include "test/harness/matchers.h"

namespace plimsoll::test {
namespace {

using nlohmann::json;

class Stopping : public testing::Test {
 protected:
  static constexpr int kNodes = 300;
  static constexpr int kTerms = 64;
  static constexpr int kRequirements = 100;

  static json Absent(int term) {
    json requirements;
    for (int i = 0; i < kRequirements; ++i)
      requirements.push_back(
          {{"key", absl::StrCat("k", term, "-", i)}, {"operator", "DoesNotExist"}});
    return requirements;
  }
  // Each of its terms must be held against each pod of the cluster.
  static json CostlyPod(const std::string& node = "") {
    json pod = PodManifest("costly", "costly", "1", node);
    for (int i = 0; i < kTerms; ++i) {
      pod["spec"]["affinity"]["podAntiAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]
          .push_back({{"topologyKey", "kubernetes.io/hostname"},
                      {"namespaceSelector", json::object()},
                      {"labelSelector", {{"matchExpressions", Absent(i)}}}});
    }
    return pod;
  }
  // The same with each node.
  static void MakeCostly(karmada::NodeClaim& claim) {
    json all = json::array();
    for (int i = 0; i < kTerms; ++i) std::ranges::copy(Absent(i), std::back_inserter(all));
    Fill({{"nodeSelectorTerms", json::array({{{"matchExpressions", all}}})}},
         *claim.mutable_nodeaffinity());
  }
  static void Fill(const json& manifest, google::protobuf::Message& message) {
    ASSERT_THAT(kube::BindJson(manifest, message), IsOk());
  }
  static v1::NodeGroup Pool() {
    v1::NodeGroup group;
    group.set_name("pool");
    group.set_max_size(2 * kNodes);
    (*group.mutable_node_selector()->mutable_match_labels())["pool"] = "pool";
    return group;
  }

  void Publish(std::vector<json> objects = {}) {
    for (int i = 0; i < kNodes; ++i) {
      const std::string name = absl::StrCat("n", i);
      objects.push_back(NodeManifest(name, "pool", 8));
      objects.push_back(PodManifest(name, name, "1", name));
    }
    dump_ = dir_.Write("dump", DumpOf(objects));
    clusters_.Publish("member1", kube::LoadSnapshotFile(dump_, kAllKinds).value());
  }

  // It must ask at least once for each 100,000 requirements that it may have to match. Whenever it
  // is told to stop, it must say so and not give a count.
  static void ExpectToStop(const std::function<absl::Status(ShouldStop)>& call) {
    int looks = 0;
    ASSERT_THAT(call([&] { return ++looks < 0; }), IsOk());
    EXPECT_GE(looks, kNodes * kTerms * kRequirements / 100'000);
    for (const int last : {1, 2, looks / 4, looks / 2, looks - 1, looks}) {
      int asked = 0;
      const absl::Status status = call([&] { return ++asked >= last; });
      // Threads share the work differently in each run, so this one may end a few looks earlier.
      const bool was_told = asked >= last;
      EXPECT_TRUE(was_told || last > looks / 2) << last << " of " << looks;
      EXPECT_EQ(status.code(),
                was_told ? absl::StatusCode::kDeadlineExceeded : absl::StatusCode::kOk)
          << last << " of " << looks;
    }
  }

  TempDir dir_;
  std::string dump_;
  server::Clusters clusters_;
  server::KarmadaHandlers karmada_{clusters_, true};
};

TEST_F(Stopping, Fit) {
  Publish();
  v1::FitRequest request;
  Fill(CostlyPod(), *request.add_workloads()->mutable_pod_template());
  ExpectToStop([&](ShouldStop stop) { return server::Fit(clusters_, request, stop).status(); });
}

TEST_F(Stopping, FitWithPreemption) {
  Publish({json::parse(
      R"({"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass", "metadata": {"name": "gold"}, "value": 1, "globalDefault": true})")});
  v1::FitRequest request;
  request.set_preempt(true);
  Fill(CostlyPod(), *request.add_workloads()->mutable_pod_template());
  ExpectToStop([&](ShouldStop stop) { return server::Fit(clusters_, request, stop).status(); });
}

TEST_F(Stopping, Survive) {
  Publish({CostlyPod("n0")});
  v1::SurviveRequest request;
  request.set_each("kubernetes.io/hostname");
  ExpectToStop([&](ShouldStop stop) {
    return internal::AnswerSurvive(clusters_, request, absl::Now(), stop).status();
  });
}

TEST_F(Stopping, Survey) {
  Publish({CostlyPod("n0")});
  ExpectToStop(
      [&](ShouldStop stop) { return internal::AnswerSurvey(clusters_, {}, stop).status(); });
}

TEST_F(Stopping, Rollout) {
  Publish();
  clusters_.SetDeployedReader("member1",
                              internal::ReaderOf(std::make_shared<internal::Deployed>()));
  v1::RolloutRequest request;
  v1::ReleasedWorkload& released = *request.add_workloads();
  released.set_kind("Deployment");
  released.mutable_workload()->set_name("costly");
  Fill(CostlyPod(), *released.mutable_workload()->mutable_pod_template());
  ExpectToStop(
      [&](ShouldStop stop) { return internal::AnswerRollout(clusters_, request, stop).status(); });
}

TEST_F(Stopping, MaxAvailableReplicas) {
  Publish();
  karmada::MaxAvailableReplicasRequest request;
  request.set_cluster("member1");
  MakeCostly(*request.mutable_replicarequirements()->mutable_nodeclaim());
  ExpectToStop(
      [&](ShouldStop stop) { return karmada_.MaxAvailableReplicas(request, stop).status(); });
}

TEST_F(Stopping, MaxAvailableComponentSets) {
  Publish();
  karmada::MaxAvailableComponentSetsRequest request;
  request.set_cluster("member1");
  request.add_components()->set_replicas(1);
  karmada::Component& assumed = *request.add_assumedworkloads()->add_components();
  assumed.set_replicas(1);
  MakeCostly(*assumed.mutable_replicarequirements()->mutable_nodeclaim());
  ExpectToStop(
      [&](ShouldStop stop) { return karmada_.MaxAvailableComponentSets(request, stop).status(); });
}

TEST_F(Stopping, PlanScaleUp) {
  Publish({CostlyPod()});
  v1::PlanScaleUpRequest request;
  *request.add_node_groups() = Pool();
  ExpectToStop([&](ShouldStop stop) {
    return server::PlanScaleUp(clusters_, request, absl::Now(), stop).status();
  });
}

TEST_F(Stopping, TheCheapestPlan) {
  Publish({CostlyPod()});
  v1::PlanScaleUpRequest request;
  *request.add_node_groups() = Pool();
  request.set_cheapest(true);
  request.set_time_limit_seconds(100);
  ExpectToStop([&](ShouldStop stop) {
    return server::PlanScaleUp(clusters_, request, absl::Now(), stop).status();
  });
}

TEST_F(Stopping, PlanConsolidation) {
  Publish({CostlyPod("n0")});
  v1::PlanConsolidationRequest request;
  *request.mutable_rules()->add_node_groups() = Pool();
  request.mutable_rules()->add_only_nodes("n0");
  request.set_time_limit_seconds(100);
  ExpectToStop([&](ShouldStop stop) {
    return internal::AnswerConsolidation(clusters_, request, absl::Now(), stop).status();
  });
}

TEST_F(Stopping, PlanScaleDown) {
  Publish({CostlyPod("n0")});
  v1::PlanScaleDownRequest request;
  *request.add_node_groups() = Pool();
  request.add_only_nodes("n0");
  ExpectToStop([&](ShouldStop stop) {
    return server::PlanScaleDown(clusters_, request, absl::Now(), stop).status();
  });
}

TEST_F(Stopping, Provision) {
  Publish();
  v1::ProvisionRequest request;
  Fill(CostlyPod(), *request.add_requests()->add_pod_sets()->mutable_pod_template());
  ExpectToStop([&](ShouldStop stop) {
    return internal::AnswerProvision(clusters_, request, stop).status();
  });
}

TEST_F(Stopping, BestOptions) {
  Publish();
  k8s::Pod pod;
  k8s::Node node;
  Fill(CostlyPod(), pod);
  Fill(NodeManifest("template", "pool", 8), node);
  grpcplugin::BestOptionsRequest request;
  for (const char* id : {"a", "b"}) {
    grpcplugin::Option& option = *request.add_options();
    option.set_node_group_id(id);
    option.add_pods(pod.SerializeAsString());
    (*request.mutable_nodes())[id] = node.SerializeAsString();
  }
  const server::ExpanderSetting setting{.chain = {scaling::Expander::kLeastWaste}};
  ExpectToStop([&](ShouldStop stop) {
    return server::BestOptions(clusters_, setting, request, stop).status();
  });
}

TEST_F(Stopping, ExplainHpas) {
  json deployment = With(DaemonSetManifest("costly", "1"), R"({"kind": "Deployment"})");
  deployment["spec"]["template"]["spec"] = CostlyPod()["spec"];
  Publish({deployment,
           json::parse(R"({"apiVersion": "autoscaling/v2", "kind": "HorizontalPodAutoscaler",
      "metadata": {"name": "costly", "namespace": "default"}, "spec": {"maxReplicas": 9,
      "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "costly"}}})")});
  clusters_.SetHpaReader("member1", [&](const kube::HpaScope& /*scope*/, ShouldStop stop) {
    return internal::DumpedHpas({dump_}).Get(stop);
  });
  ExpectToStop([&](ShouldStop stop) { return server::ExplainHpas(clusters_, {}, stop).status(); });
}

}  // namespace
}  // namespace plimsoll::test

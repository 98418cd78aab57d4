// Requests, through the handlers. An input is a byte for the RPC, and then its request.

#include "kube/files/snapshot_file.h"
#include "kube/files/workload_file.h"
#include "kube/release/deployed.h"
#include "kube/scaling/node_groups.h"
#include "server/handlers/expander.h"
#include "server/handlers/karmada.h"
#include "server/shared_handlers/fit.h"
#include "server/shared_handlers/provision.h"
#include "server/shared_handlers/scaling.h"
#include "server/shared_handlers/what_if.h"
#include "test/fuzz/target.h"
#include "test/harness/files.h"
#include "test/harness/recorded_cases.h"

namespace plimsoll::fuzz {
namespace {

enum Asked : char {
  kReplicas,
  kSets,
  kStuck,
  kFit,
  kListStuck,
  kScaleUp,
  kScaleDown,
  kExpander,
  kSurvive,
  kRollout,
  kConsolidate,
  kNodeGroups,
  kProvision,
  kRpcs
};

const server::Clusters& ExampleCluster() {
  static server::Clusters clusters;
  if (!clusters.OrSole("").empty()) return clusters;
  clusters.SetDeployedReader("a", internal::ReaderOf(std::make_shared<internal::Deployed>()));
  clusters.Publish(
      "a",
      kube::LoadSnapshotFile(test::SourcePath("examples/growing-cluster.yaml"), kAllKinds).value());
  return clusters;
}

template <typename Request>
void Ask(absl::string_view bytes, auto handler) {
  Request request;
  if (!request.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) return;
  if constexpr (requires { request.set_cluster("a"); }) request.set_cluster("a");
  const auto answer = handler(request);
  if constexpr (requires { answer->SerializeAsString(); }) {
    // A reply with text that is not UTF-8 could not be read.
    Require(!answer.ok() || std::remove_cvref_t<decltype(*answer)>().ParseFromString(
                                answer->SerializeAsString()),
            "a client can read the reply");
  } else if constexpr (requires { *answer + 1; }) {
    Require(!answer.ok() || *answer >= 0, "a count is not negative");
  }
}

void Answer(absl::string_view input) {
  if (input.empty()) return;
  const google::protobuf::LogSilencer silencer;
  const server::Clusters& clusters = ExampleCluster();
  const server::KarmadaHandlers handlers(clusters, /*count_assumed_workloads=*/true);
  const absl::Time now = absl::FromUnixSeconds(1'800'000'000);
  const Budget budget;
  const absl::string_view bytes = input.substr(1);
  switch (static_cast<unsigned char>(input[0]) % kRpcs) {
    case kReplicas:
      return Ask<karmada::MaxAvailableReplicasRequest>(bytes, [&](const auto& request) {
        return handlers.MaxAvailableReplicas(request, budget);
      });
    case kSets:
      return Ask<karmada::MaxAvailableComponentSetsRequest>(bytes, [&](const auto& request) {
        return handlers.MaxAvailableComponentSets(request, budget);
      });
    case kStuck:
      return Ask<karmada::UnschedulableReplicasRequest>(bytes, [&](const auto& request) {
        return handlers.GetUnschedulableReplicas(request, now);
      });
    case kFit:
      return Ask<v1::FitRequest>(
          bytes, [&](const auto& request) { return server::Fit(clusters, request, budget); });
    case kListStuck:
      return Ask<v1::ListUnschedulableRequest>(bytes, [&](const auto& request) {
        return internal::AnswerUnschedulable(clusters, request, now, budget);
      });
    case kScaleUp:
      return Ask<v1::PlanScaleUpRequest>(bytes, [&](const auto& request) {
        return server::PlanScaleUp(clusters, request, now, budget);
      });
    case kScaleDown:
      return Ask<v1::PlanScaleDownRequest>(bytes, [&](const auto& request) {
        return server::PlanScaleDown(clusters, request, now, budget);
      });
    case kSurvive:
      return Ask<v1::SurviveRequest>(bytes, [&](const auto& request) {
        return internal::AnswerSurvive(clusters, request, now, budget);
      });
    case kRollout:
      return Ask<v1::RolloutRequest>(bytes, [&](const auto& request) {
        return internal::AnswerRollout(clusters, request, budget);
      });
    case kConsolidate:
      return Ask<v1::PlanConsolidationRequest>(bytes, [&](auto request) {
        request.mutable_rules()->set_cluster("a");
        return internal::AnswerConsolidation(clusters, request, now, budget);
      });
    case kNodeGroups:
      return Ask<v1::ListNodeGroupsRequest>(bytes, [&](const auto& request) {
        return internal::AnswerNodeGroups(clusters, request, budget);
      });
    case kProvision:
      return Ask<v1::ProvisionRequest>(bytes, [&](const auto& request) {
        return internal::AnswerProvision(clusters, request, budget);
      });
    default:
      return Ask<grpcplugin::BestOptionsRequest>(bytes, [&](const auto& request) {
        return server::BestOptions(clusters, {{scaling::Expander::kLeastWaste}}, request, budget);
      });
  }
}

std::vector<std::string> RequestSeeds() {
  std::vector<std::string> seeds;
  const auto add = [&](Asked rpc, const std::string& bytes) {
    seeds.push_back(std::string(1, rpc) + bytes);
  };
  v1::PlanScaleDownRequest down;
  *down.mutable_node_groups() =
      kube::LoadNodeGroups(test::SourcePath("examples/node-groups.yaml")).value();
  add(kScaleDown, down.SerializeAsString());
  add(kNodeGroups, "");
  v1::PlanConsolidationRequest consolidation;
  *consolidation.mutable_rules() = down;
  consolidation.set_survive("topology.kubernetes.io/zone");
  consolidation.set_as_scheduled(true);
  v1::SurviveRequest survive;
  survive.set_each("kubernetes.io/hostname");
  survive.set_suggest_seconds(1);
  *survive.mutable_node_groups() = down.node_groups();
  add(kSurvive, survive.SerializeAsString());
  karmada::MaxAvailableComponentSetsRequest sets;
  for (const char* cpu : {"1", "250m"}) {
    auto& component = *sets.add_components();
    component.set_replicas(2);
    (*component.mutable_replicarequirements()->mutable_resourcerequest())["cpu"].set_string(cpu);
  }
  add(kSets, sets.SerializeAsString());
  for (const std::string& name : test::RecordedCaseNames("")) {
    const test::RecordedCase recorded(name);
    for (const auto& [version, request] : recorded.requests) add(kReplicas, request);
    kube::WorkloadFiles files;
    Require(kube::LoadWorkloads(recorded.workload_file, files).ok(),
            "a recorded workload can be read");
    const v1::Workload& workload = files.workloads.at(0).workload;
    v1::FitRequest fit;
    *fit.add_workloads() = workload;
    add(kFit, fit.SerializeAsString());
    fit.set_preempt(true);
    fit.set_required(50);
    fit.set_suggest_seconds(1);
    add(kFit, fit.SerializeAsString());
    v1::RolloutRequest rollout;
    rollout.set_suggest_seconds(1);
    for (const char* kind : {"Deployment", "StatefulSet", "DaemonSet"}) {
      v1::ReleasedWorkload& released = *rollout.add_workloads();
      released.set_kind(kind);
      released.set_replicas(3);
      released.set_template_json(
          R"({"spec": {"containers": [{"image": "app", "resources": {"limits": {"cpu": 1}}}]}})");
      *released.mutable_workload() = workload;
    }
    add(kRollout, rollout.SerializeAsString());
    v1::PlanScaleUpRequest up;
    *up.mutable_node_groups() = down.node_groups();
    *up.add_workloads() = workload;
    up.mutable_workloads(0)->set_replicas(20);
    add(kScaleUp, up.SerializeAsString());
    up.set_cheapest(true);
    add(kScaleUp, up.SerializeAsString());
    *consolidation.mutable_keep_room() = fit.workloads();
    add(kConsolidate, consolidation.SerializeAsString());
    v1::ProvisionRequest provision;
    for (const auto state : {v1::ProvisioningRequest::GRANTED, v1::ProvisioningRequest::OVERDUE}) {
      v1::ProvisioningRequest& each = *provision.add_requests();
      each.set_state(state);
      *each.mutable_pod_sets() = fit.workloads();
    }
    add(kProvision, provision.SerializeAsString());
    *up.mutable_holds()->mutable_requests() = provision.requests();
    add(kScaleUp, up.SerializeAsString());
    *down.mutable_holds() = up.holds();
    add(kScaleDown, down.SerializeAsString());
    grpcplugin::BestOptionsRequest options;
    for (const char* group : {"a", "b"}) {
      options.add_options()->set_node_group_id(group);
      options.mutable_options()->rbegin()->add_pods(workload.pod_template().SerializeAsString());
      (*options.mutable_nodes())[group] =
          down.node_groups().rbegin()->node_template().SerializeAsString();
    }
    add(kExpander, options.SerializeAsString());
  }
  return seeds;
}

}  // namespace

Target Requests() { return {&Answer, &RequestSeeds}; }

}  // namespace plimsoll::fuzz

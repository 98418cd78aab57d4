#include "test/harness/karmada.h"

#include <gtest/gtest.h>

#include <cmath>
#include <iostream>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"

namespace plimsoll::test {

using nlohmann::json;

void InstallKarmada(ControlPlane& api) {
  api.Create("/api/v1/namespaces", "metadata: {name: karmada-system}");
  api.DefineKind("work.karmada.io/v1alpha2", "ResourceBinding", "resourcebindings");
  api.DefineKind("cluster.karmada.io/v1alpha1", "Cluster", "clusters", /*is_namespaced=*/false);
}

void JoinCluster(ControlPlane& api, const std::string& name, int estimator_port) {
  api.Create("/api/v1/namespaces/karmada-system/services", absl::Substitute(R"(
metadata: {name: karmada-scheduler-estimator-$0}
spec: {type: ExternalName, externalName: localhost, ports: [{port: 10352, targetPort: $1}]})",
                                                                            name, estimator_port));
  api.Create(
      "/apis/cluster.karmada.io/v1alpha1/clusters",
      absl::Substitute(
          "{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: $0}}", name));
}

json BindingOf(const std::string& workload, const std::vector<Assigned>& clusters,
               const std::string& replica_scheduling) {
  const json placement = {{"replicaScheduling", json::parse(replica_scheduling)}};
  json binding = {{"apiVersion", "work.karmada.io/v1alpha2"}, {"kind", "ResourceBinding"}};
  binding["metadata"] = {
      {"name", workload},
      {"annotations", {{"policy.karmada.io/applied-placement", placement.dump()}}}};
  json& spec = binding["spec"];
  spec["placement"] = placement;
  spec["resource"] = {{"apiVersion", "apps/v1"},
                      {"kind", "Deployment"},
                      {"namespace", "default"},
                      {"name", workload},
                      {"uid", "uid-of-" + workload}};
  int replicas = 0;
  for (const Assigned& each : clusters) {
    replicas += each.replicas;
    spec["clusters"].push_back({{"name", each.cluster}, {"replicas", each.replicas}});
    if (each.status.is_null()) continue;
    binding["status"]["aggregatedStatus"].push_back(
        {{"clusterName", each.cluster}, {"applied", true}, {"status", each.status}});
  }
  spec["replicas"] = replicas;
  return binding;
}

std::string StuckWorkload(const std::string& name, int pods, const std::string& kind) {
  const auto object = [](const std::string& type, const std::string& own_name,
                         const std::string& owner) {
    return absl::Substitute(
        "---\n$0\nmetadata: {name: $1, namespace: default, ownerReferences: [$2]}\n", type,
        own_name, owner);
  };
  const auto type = [](const std::string& of) { return "apiVersion: apps/v1\nkind: " + of; };
  const auto owner = [&](const std::string& of) {
    return absl::Substitute("{apiVersion: apps/v1, kind: $0, name: $1, controller: true}", of,
                            name);
  };
  std::string text = object(type(kind), name, "");
  if (kind == "Deployment") text += object(type("ReplicaSet"), name, owner(kind));
  for (int i = 0; i < pods; ++i) {
    absl::StrAppend(&text,
                    object("apiVersion: v1\nkind: Pod", absl::StrCat(name, "-", i),
                           owner(kind == "Deployment" ? "ReplicaSet" : kind)),
                    R"(status:
  conditions:
  - {type: PodScheduled, status: "False", reason: Unschedulable, message: "0/1 nodes are available",
     lastTransitionTime: "2020-01-01T00:00:00Z"}
)");
  }
  return text;
}

RunningDescheduler::RunningDescheduler(const std::string& kubeconfig, const Arguments& flags)
    : process_(Arguments{ProgramPath("plimsoll-descheduler"), "--kubeconfig=" + kubeconfig,
                         "--bind-address=127.0.0.1", absl::StrCat("--secure-port=", port_),
                         "--descheduling-interval=100ms"} +
               flags) {}

RunningDescheduler::~RunningDescheduler() {
  if (testing::Test::HasFailure()) std::cerr << "The descheduler's log:\n" << process_.Errors();
}

double RunningDescheduler::Metric(const std::string& series) const {
  return MetricIn(Get("/metrics").body, "plimsoll_descheduler_" + series);
}

bool RunningDescheduler::RunsRounds(int count) const {
  const double before = std::fmax(0, Metric("rounds_total"));
  return Eventually([&] { return Metric("rounds_total") > before + count; });
}

}  // namespace plimsoll::test

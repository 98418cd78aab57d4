#include "test/bench/requests.h"

#include <random>
#include <vector>

#include "absl/strings/str_cat.h"
#include "proto/plimsoll/v1/estimator.pb.h"
#include "server/handlers/karmada_request.h"
#include "test/bench/cluster_plan.h"

namespace plimsoll::bench {
namespace {

// The workloads that even the smallest benchmark cluster has.
constexpr int kAppsAskedAbout = 60;

class Dice {
 public:
  explicit Dice(int seed) : random_(seed) {}
  int Between(int low, int high) { return low + static_cast<int>(random_() % (high - low + 1)); }
  int Near(int middle) { return Between(middle * 9 / 10, middle * 11 / 10); }

 private:
  std::mt19937 random_;
};

k8s::Quantity QuantityOf(int amount, const char* unit) {
  k8s::Quantity quantity;
  quantity.set_string(absl::StrCat(amount, unit));
  return quantity;
}

template <typename Requirements>
void Ask(int millicores, int mebibytes, Requirements& out) {
  auto& resources = *out.mutable_resourcerequestbytes();
  resources["cpu"] = QuantityOf(millicores, "m").SerializeAsString();
  resources["memory"] = QuantityOf(mebibytes, "Mi").SerializeAsString();
}

void Describe(int replicas, int millicores, int mebibytes, karmada::Component& out) {
  out.set_name("pod");
  out.set_replicas(replicas);
  Ask(millicores, mebibytes, *out.mutable_replicarequirements());
}

void MaybeTieToZone(Dice& dice, karmada::Component& component) {
  if (dice.Between(1, 4) > 1) return;
  karmada::NodeClaim& claim = *component.mutable_replicarequirements()->mutable_nodeclaim();
  (*claim.mutable_nodeselector())[kZoneLabel] = ZoneName(dice.Between(0, kZones - 1));
}

void Require(const char* key, const char* op, const std::vector<std::string>& values,
             k8s::NodeSelector::Term& term) {
  k8s::Requirement& requirement = *term.add_match_expressions();
  requirement.set_key(key);
  requirement.set_operator_(op);
  requirement.mutable_values()->Add(values.begin(), values.end());
}

karmada::MaxAvailableReplicasRequest Replicas(Dice& dice) {
  karmada::MaxAvailableReplicasRequest request;
  request.set_cluster(kClusterName);
  const int millicores = dice.Near(2000);
  Ask(millicores, dice.Near(4096), *request.mutable_replicarequirements());
  return request;
}

// Spreads the app over the domains of `key`.
void Spread(const char* key, int max_skew, k8s::PodTemplateSpec& pod) {
  k8s::TopologySpreadConstraint& spread = *pod.mutable_spec()->add_topology_spread_constraints();
  spread.set_topology_key(key);
  spread.set_max_skew(max_skew);
  spread.set_when_unsatisfiable("DoNotSchedule");
  *spread.mutable_label_selector()->mutable_match_labels() = pod.metadata().labels();
}

v1::FitRequest SpreadOverZones(int number) {
  Dice dice(number);
  v1::FitRequest request;
  request.set_cluster(kClusterName);
  v1::Workload& workload = *request.add_workloads();
  workload.set_namespace_(NamespaceName(number % kAppsAskedAbout));
  k8s::PodTemplateSpec& pod = *workload.mutable_pod_template();
  (*pod.mutable_metadata()->mutable_labels())[kAppLabel] = AppName(number % kAppsAskedAbout);
  k8s::Container& container = *pod.mutable_spec()->add_containers();
  container.set_name("app");
  auto& requests = *container.mutable_resources()->mutable_requests();
  requests["cpu"] = QuantityOf(dice.Near(2000), "m");
  requests["memory"] = QuantityOf(dice.Near(4096), "Mi");
  Spread(kZoneLabel, 1, pod);
  return request;
}

}  // namespace

std::string PlainRequest(int number) {
  Dice dice(number);
  return Replicas(dice).SerializeAsString();
}

std::string AffinityRequest(int number) {
  Dice dice(number);
  karmada::MaxAvailableReplicasRequest request = Replicas(dice);
  k8s::NodeSelector selector;
  k8s::NodeSelector::Term& term = *selector.add_node_selector_terms();
  Require(kZoneLabel, "In", {ZoneName(number % kZones), ZoneName((number + 1) % kZones)}, term);
  Require(kPoolLabel, "NotIn", {kPools.at(dice.Between(0, 2))}, term);
  k8s::Toleration toleration;
  toleration.set_key("dedicated");
  toleration.set_operator_("Exists");
  karmada::NodeClaim& claim = *request.mutable_replicarequirements()->mutable_nodeclaim();
  claim.set_nodeaffinitybytes(selector.SerializeAsString());
  claim.add_tolerationsbytes(toleration.SerializeAsString());
  return request.SerializeAsString();
}

std::string AssumedRequest(int number) {
  Dice dice(number);
  karmada::MaxAvailableReplicasRequest request = Replicas(dice);
  for (int i = 0; i < 100; ++i) {
    karmada::AssumedWorkload& workload = *request.add_assumedworkloads();
    workload.set_namespace_(NamespaceName(i));
    const int replicas = dice.Between(1, 10);
    const int millicores = dice.Between(100, 2000);
    Describe(replicas, millicores, dice.Between(128, 4096), *workload.add_components());
    MaybeTieToZone(dice, *workload.mutable_components(0));
  }
  return request.SerializeAsString();
}

std::string SlotsRequest(const std::string& key, const std::string& value) {
  karmada::MaxAvailableReplicasRequest request;
  request.set_cluster(kClusterName);
  (*request.mutable_replicarequirements()->mutable_nodeclaim()->mutable_nodeselector())[key] =
      value;
  return request.SerializeAsString();
}

std::string SetsRequest(int number) {
  Dice dice(number);
  karmada::MaxAvailableComponentSetsRequest request;
  request.set_cluster(kClusterName);
  Describe(1, dice.Near(2000), 4096, *request.add_components());
  Describe(4, 1500, dice.Near(7168), *request.add_components());
  return request.SerializeAsString();
}

std::string RandomSetsRequest(int number) {
  Dice dice(number);
  karmada::MaxAvailableComponentSetsRequest request;
  request.set_cluster(kClusterName);
  for (int left = dice.Between(2, 4); left > 0; --left) {
    const int replicas = dice.Between(10, 80);
    const int millicores = dice.Between(500, 12'000);
    karmada::Component& component = *request.add_components();
    Describe(replicas, millicores, dice.Between(1024, 49'152), component);
    MaybeTieToZone(dice, component);
  }
  return request.SerializeAsString();
}

std::string FitRequest(int number) {
  v1::FitRequest request = SpreadOverZones(number);
  k8s::PodTemplateSpec& pod = *request.mutable_workloads(0)->mutable_pod_template();
  auto& term = *pod.mutable_spec()->mutable_affinity()->mutable_pod_anti_affinity()->add_required();
  term.set_topology_key(kHostLabel);
  *term.mutable_label_selector()->mutable_match_labels() = pod.metadata().labels();
  return request.SerializeAsString();
}

std::string TwoSpreadsRequest(int number) {
  v1::FitRequest request = SpreadOverZones(number);
  Spread(kHostLabel, 20, *request.mutable_workloads(0)->mutable_pod_template());
  return request.SerializeAsString();
}

std::string ScaleDownRequest() {
  v1::PlanScaleDownRequest request;
  request.set_cluster(kClusterName);
  for (int zone = 0; zone < kZones; ++zone) {
    v1::NodeGroup& group = *request.add_node_groups();
    group.set_name(ZoneName(zone));
    group.set_max_size(10'000);
    (*group.mutable_node_selector()->mutable_match_labels())[kZoneLabel] = ZoneName(zone);
  }
  return request.SerializeAsString();
}

}  // namespace plimsoll::bench

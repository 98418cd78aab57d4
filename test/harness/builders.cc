#include "test/harness/builders.h"

#include <utility>

#include "absl/strings/str_split.h"
#include "estimator_core/estimate/capacity.h"
#include "estimator_core/rules/admission/defaults.h"
#include "estimator_core/snapshot/cluster_state.h"

namespace plimsoll::test {

ResourceList Resources(const std::string& text) {
  ResourceList resources;
  for (const absl::string_view entry : absl::StrSplit(text, ' ', absl::SkipEmpty())) {
    const std::pair<std::string, std::string> parts = absl::StrSplit(entry, '=');
    resources[parts.first] = Quantity::Parse(parts.second).value();
  }
  return resources;
}

Node NodeWith(const std::string& name, const std::string& allocatable, Labels labels) {
  return {.name = name,
          .labels = std::move(labels),
          .allocatable = Resources("pods=110 " + allocatable)};
}

Pod PodOn(const std::string& node, const std::string& name, const std::string& requests) {
  return {.name = name, .profile = {"default"}, .node = node, .requests = Resources(requests)};
}

Component Pods(int64_t replicas, const std::string& requests, NodeConstraints constraints) {
  return {AdmitFromRequests(Resources(requests), std::move(constraints), ""), replicas};
}

std::shared_ptr<const Snapshot> SnapshotOf(const std::vector<ClusterObject>& objects) {
  ClusterState state;
  for (const ClusterObject& object : objects) state.AddToList(object);
  for (const Kind kind : kAllKinds) state.FinishList(kind);
  return state.Publish();
}

int32_t Sets(const Snapshot& snapshot, const PodSet& wanted, const std::vector<PodSet>& assumed) {
  return CountSets(snapshot, wanted, assumed, [] { return false; }).value();
}

int32_t Replicas(const Snapshot& snapshot, const std::string& requests,
                 NodeConstraints constraints) {
  return Sets(snapshot, {.components = {Pods(1, requests, std::move(constraints))}});
}

}  // namespace plimsoll::test

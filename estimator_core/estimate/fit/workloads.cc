#include "estimator_core/estimate/fit/workloads.h"

#include <iterator>

#include "estimator_core/rules/scheduling/node_affinity.h"
#include "estimator_core/rules/set_aside.h"

namespace plimsoll::internal {
namespace {

// A terminating pod is left out, since its quota may have let go of it already.
PodSet PodsOnRemovedNodes(const RuleContext& context, const std::string& name_space) {
  const Snapshot& snapshot = context.snapshot();
  if (snapshot.All<ResourceQuota>().Under(name_space).empty()) return {};
  NodeSet removed = context.index().All();
  removed.Remove(context.present());
  absl::flat_hash_map<const StoredSpec*, int64_t> counts;
  removed.ForEach([&](Slot slot) {
    for (const StoredPod& pod : snapshot.PodsOn(slot)) {
      if (pod.identity->name_space == name_space && !pod.identity->terminating)
        ++counts[pod.spec.get()];
    }
  });
  PodSet pods;
  for (const auto& [spec, count] : counts)
    pods.components.push_back({ShapeOfStored(snapshot, name_space, *spec), count});
  return pods;
}

}  // namespace

SortedPods AdmitWorkloads(const Snapshot& snapshot, absl::Span<const FitWorkload> workloads) {
  SortedPods sorted;
  sorted.pods.reserve(workloads.size());
  for (const FitWorkload& each : workloads) {
    sorted.groups.push_back({.pod = sorted.pods.size()});
    sorted.pods.push_back(Admit(snapshot, each.name_space, each.pod));
  }
  return sorted;
}

std::vector<Candidates> CandidatesForSet(Trial& trial, absl::Span<const FitWorkload> workloads,
                                         ShouldStop should_stop) {
  std::vector<Wanted> wanted;
  for (const FitWorkload& each : workloads) wanted.push_back({wanted.size(), each.replicas});
  std::vector<Candidates> classes = trial.CandidatesFor(wanted, should_stop);
  for (const Candidates& each : classes)
    NoteSetAsideOn(trial.context().snapshot(), each.pods.eligible, trial.context().not_modelled());
  return classes;
}

NodeSet NodesLeft(const Snapshot& snapshot, const FitQuestion& question, ShouldStop should_stop) {
  NodeSet nodes = snapshot.nodes->All();
  if (!question.without_nodes.empty())
    nodes.Remove(
        NodesMatchingAffinity(*snapshot.nodes, {.affinity = question.without_nodes}, should_stop));
  return nodes;
}

std::vector<QuotaRoom> QuotasForSet(const RuleContext& context,
                                    absl::Span<const FitWorkload> workloads,
                                    absl::Span<const PodSet> charged) {
  std::map<std::string, std::vector<Component>> by_namespace;
  for (size_t i = 0; i < workloads.size(); ++i) {
    by_namespace[workloads[i].name_space].push_back(
        {context.new_pods()[i].shape, workloads[i].replicas});
  }
  std::vector<QuotaRoom> quotas;
  for (const auto& [name_space, components] : by_namespace) {
    std::ranges::move(QuotaRoomsWithout(context.snapshot(), {name_space, components}, charged,
                                        PodsOnRemovedNodes(context, name_space)),
                      std::back_inserter(quotas));
  }
  return quotas;
}

}  // namespace plimsoll::internal

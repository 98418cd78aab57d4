#include "estimator_core/what_if/pending.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "absl/container/flat_hash_set.h"
#include "estimator_core/simulation/simulation.h"

namespace plimsoll::internal {
namespace {

std::optional<Reason> WhyPendingAfter(const WorkloadChange& change, const Snapshot& snapshot,
                                      const PendingWorkload& workload, ShouldStop should_stop) {
  const absl::flat_hash_set<const StuckPod*> pods(workload.pods.begin(), workload.pods.end());
  Owners owners(snapshot);
  const auto make = [&](int32_t below) {
    return Population(
        snapshot, owners, {},
        {.takes_pending =
             [&](const StuckPod& pod) { return pods.contains(&pod) && !snapshot.HasPlaceFor(pod); },
         .victims_below = below,
         .edit = [&](StoredSpec& spec) { change.ApplyTo(spec); },
         .edited_workload = owners.Named(workload.name)},
        should_stop);
  };
  return WithEnoughVictims(make, [&](Population& population) -> std::optional<Reason> {
    if (should_stop()) return Reason();
    Simulation simulation(population, should_stop);
    simulation.Play();
    if (should_stop()) return Reason();
    for (ReplicaId id = 0; id < population.pending().size(); ++id) {
      if (!simulation[id].is_ready) return simulation.WhyNotReady(simulation[id]);
    }
    return std::nullopt;
  });
}

bool BelongsToNode(const PendingWorkload& workload) {
  return workload.pods.front()->spec->role != StoredSpec::Role::kOrdinary;
}

}  // namespace

std::vector<PendingWorkload> FindPendingWorkloads(const Snapshot& snapshot) {
  Owners owners(snapshot);
  std::map<size_t, std::vector<const StuckPod*>> by_workload;
  snapshot.stuck_pods.ForEach([&](const std::shared_ptr<const StuckPod>& pod) {
    by_workload[owners.Of(*pod)].push_back(pod.get());
  });
  std::vector<PendingWorkload> workloads;
  for (auto& [number, pods] : by_workload) {
    std::ranges::sort(pods, {},
                      [](const StuckPod* pod) { return std::tie(pod->since, pod->name); });
    workloads.push_back({owners[number].name, std::move(pods)});
  }
  std::ranges::sort(workloads, {}, [](const PendingWorkload& each) {
    return std::tuple_cat(std::tuple(-std::ssize(each.pods)),
                          std::tie(each.name.name_space, each.name.name, each.name.kind));
  });
  return workloads;
}

std::optional<Reason> WhyPending(const Snapshot& snapshot, const PendingWorkload& workload,
                                 ShouldStop should_stop) {
  if (BelongsToNode(workload))
    return Reason{"daemon", "", "each of its pods can run on its own node only"};
  return WhyPendingAfter({}, snapshot, workload, should_stop);
}

std::vector<Suggestion> SuggestForPending(const Snapshot& snapshot, const PendingWorkload& workload,
                                          ShouldStop should_stop) {
  if (BelongsToNode(workload)) return {};
  Lack lack = LackOf(*workload.pods.front(), std::ssize(workload.pods));
  const auto all_fit = [&](const Snapshot& amended, const WorkloadChange& change) {
    return !WhyPendingAfter(change, amended, workload, should_stop);
  };
  return Suggest(snapshot, lack, all_fit, should_stop);
}

}  // namespace plimsoll::internal

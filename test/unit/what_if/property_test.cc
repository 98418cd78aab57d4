// Holds the what-ifs' short cuts to the plain way of getting the same answer.

#include "test/harness/property.h"

#include "estimator_core/snapshot/cluster_state.h"
#include "estimator_core/snapshot/volume_use.h"
#include "estimator_core/what_if/rollout/certainty.h"
#include "estimator_core/what_if/survive.h"
#include "test/harness/builders.h"
#include "test/unit/scaling/reference.h"

namespace plimsoll::test {
namespace {

using internal::HowLost;
using internal::Loss;
using internal::Population;
using internal::Replica;
using internal::Simulation;

// Each workload has one priority. Few replicas, so that all courses can be tried.
Reference AnyBoundCluster(std::initializer_list<int32_t> priorities) {
  Reference cluster;
  for (int64_t i = Between(2, 5); i > 0; --i)
    cluster.nodes.push_back(AnyNode(absl::StrCat("n", i), "all"));
  for (int app = 0; app < 3; ++app) {
    std::vector<Pod> pods = AnyWorkload(app, static_cast<int>(Between(1, 3)), cluster);
    const int32_t priority = OneOf(priorities);
    for (Pod& pod : pods) pod.priority = priority;
    BindAtRandom(pods, cluster);
  }
  return cluster;
}

std::vector<ClusterObject> AnyBudgets() {
  std::vector<ClusterObject> budgets;
  for (const char* app : {"0", "1"}) {
    if (Maybe())
      budgets.emplace_back(DisruptionBudget{"default", app,
                                            LabelSelector{{"app", SelectorOperator::kIn, {app}}},
                                            static_cast<int32_t>(Between(0, 2))});
  }
  return budgets;
}

// The outcomes of all the courses that a fixed amount of work reaches.
template <typename Outcome>
std::set<Outcome> OutcomesOf(Population& population,
                             const std::function<void(Simulation&)>& prepare,
                             const std::function<Outcome(Simulation&)>& outcome) {
  std::set<Outcome> outcomes;
  int64_t work = 100'000;
  internal::Choices choices(work);
  for (bool has_more = true; has_more && !choices.has_given_up(); has_more = choices.StartOver()) {
    Simulation simulation(population, internal::NeverStop);
    prepare(simulation);
    if (simulation.Play(choices)) outcomes.insert(outcome(simulation));
  }
  return outcomes;
}

PROPERTY(Loss, WhereTheBoundsPromiseOneOutcomeNoCourseEndsInAnother) {
  const auto snapshot = AnyBoundCluster({0, 0, 0, 5}).SnapshotWith(AnyBudgets());
  const std::vector<Slot> lost = Maybe() ? std::vector<Slot>{0} : std::vector<Slot>{0, 1};
  const HowLost how = OneOf({HowLost::kUnreachable, HowLost::kRemoved, HowLost::kDrained});
  internal::Owners owners(*snapshot);
  Population population(*snapshot, owners, {},
                        internal::OptionsForLosses(*snapshot, {&lost, 1}, INT32_MAX),
                        internal::NeverStop);

  using Outcome = std::multiset<std::pair<size_t, bool>>;
  std::optional<Loss> loss;
  const auto prepare = [&](Simulation& simulation) { loss.emplace(simulation, lost, how); };
  const auto outcome_of = [&](Simulation& finished) {
    Outcome outcome;
    for (const Replica& each : finished.replicas()) {
      if (Loss::IsStranded(each) || loss->IsBlocked(each))
        outcome.emplace(each.workload, loss->IsBlocked(each));
    }
    return outcome;
  };
  Outcome likeliest;
  {
    Simulation simulation(population, internal::NeverStop);
    prepare(simulation);
    RC_PRE(loss->HasOneOutcome(internal::NeverStop));
    simulation.Play();
    likeliest = outcome_of(simulation);
  }
  for (const Outcome& outcome : OutcomesOf<Outcome>(population, prepare, outcome_of))
    RC_ASSERT(outcome == likeliest);
}

PROPERTY(Rollout, WhereTheBoundsPromiseOneOutcomeNoCourseEndsInAnother) {
  const Reference cluster = AnyBoundCluster({0});

  std::vector<internal::ReleasedWorkload> release;
  for (const char* app : {"0", "1"}) {
    const auto old = std::ranges::find(cluster.pods, app,
                                       [](const Pod& pod) { return pod.spec.controller->name; });
    if (old == cluster.pods.end() || (!release.empty() && Maybe())) continue;
    const auto running = static_cast<int32_t>(std::ranges::count(
        cluster.pods, app, [](const Pod& pod) { return pod.spec.controller->name; }));
    internal::ReleasedWorkload& next = release.emplace_back(internal::ReleasedWorkload{
        .name_space = "default",
        .name = app,
        .pod = {.resources = {.containers = {{.name = "main",
                                              .requests = Maybe() ? old->requests
                                                                  : Resources(OneOf(
                                                                        {"cpu=250m", "cpu=2"}))}}},
                .constraints = old->spec.constraints,
                .labels = {{"app", app}},
                .anti_affinity = old->profile.anti_affinity,
                .spread = old->spec.spread},
        .replicas = running + static_cast<int32_t>(OneOf({0, 0, 1, -1})),
        .strategy = {.max_surge = {static_cast<int32_t>(Between(0, 2))},
                     .max_unavailable = {static_cast<int32_t>(Between(0, 1))}},
        .running = internal::RunningWorkload{.replicas = running, .has_same_template = false}});
    if (Between(0, 4) == 0) next.strategy.type = internal::UpdateStrategy::Type::kRecreate;
  }
  RC_PRE(!release.empty());
  const auto snapshot = cluster.SnapshotWith({});
  internal::Owners owners(*snapshot);
  internal::PodList list;
  internal::ReleaseNotes notes;
  // The cluster's pods belong to ReplicaSets, which a Deployment's controller is to play here.
  std::vector<internal::Update> updates =
      PlanUpdates(*snapshot, *snapshot, release, owners, list, notes, internal::NeverStop);
  for (internal::Update& update : updates)
    update.workload = owners.Named({"apps", "ReplicaSet", "default", update.release->name});
  Population population(*snapshot, owners, list, {.victims_below = INT32_MAX}, internal::NeverStop);

  std::vector<internal::WorkloadController*> controllers;
  const auto prepare = [&](Simulation& simulation) {
    controllers.clear();
    for (const internal::Update& update : updates) {
      std::vector<internal::ReplicaId> pods;
      for (internal::PodId pod = 0; pod < population.bound().size(); ++pod) {
        if (owners.Of(*population.bound()[pod].pod) == update.workload)
          pods.push_back(simulation.ReplicaOf(pod));
      }
      controllers.push_back(&internal::WorkloadController::AddTo(simulation, update, pods));
    }
  };
  using Outcome = std::vector<std::pair<int64_t, int64_t>>;
  const auto outcome_of = [&](Simulation& /*finished*/) {
    Outcome outcome;
    for (const auto* each : controllers)
      outcome.emplace_back(each->tally().ready, each->tally().ready_and_updated);
    return outcome;
  };
  Outcome likeliest;
  {
    Simulation simulation(population, internal::NeverStop);
    prepare(simulation);
    RC_PRE(RolloutHasOneOutcome(simulation, controllers, internal::NeverStop));
    simulation.Play();
    likeliest = outcome_of(simulation);
  }
  for (const Outcome& outcome : OutcomesOf<Outcome>(population, prepare, outcome_of))
    RC_ASSERT(outcome == likeliest);
}

PROPERTY(Preemption, TheVictimsAreThoseThatAPlainSchedulerCannotPutBack) {
  Reference cluster = AnyBoundCluster({0, 1, 9});
  Pod wanted = AnyWorkload(3, 1, cluster).front();
  wanted.priority = 5;
  wanted.unschedulable_since = absl::UnixEpoch();
  const auto snapshot = cluster.SnapshotWith({wanted});
  internal::Owners owners(*snapshot);
  Population population(
      *snapshot, owners, {},
      {.takes_pending = [](const StuckPod& /*pod*/) { return true; }, .victims_below = 5},
      internal::NeverStop);
  const internal::ClassId id = population.trial().ClassOf(population.pending().front().group);

  for (const auto& [name, slot] : *snapshot->nodes->by_name) {
    const std::string& node = name;
    std::vector<internal::PodId> candidates;
    for (auto [pod, end] = population.PodsOn(slot); pod < end; ++pod) candidates.push_back(pod);
    const auto fits_without = [&](const std::vector<internal::PodId>& gone) {
      Reference without = cluster;
      for (const internal::PodId pod : gone)
        std::erase_if(without.pods, [&](const Pod& each) {
          return each.name == population.bound()[pod].pod->name;
        });
      return without.Objection(wanted, node).empty();
    };
    // kube-scheduler does not look at a node that only affinity keeps the pod off.
    if (fits_without({}) || (!wanted.spec.affinity.empty() &&
                             population.trial().HasResources(population.trial()[id], slot)))
      continue;
    std::vector<internal::PodId> expected =
        fits_without(candidates) ? candidates : std::vector<internal::PodId>();
    for (const internal::PodId pod : candidates) {
      std::vector<internal::PodId> fewer = expected;
      std::erase(fewer, pod);
      if (fits_without(fewer)) expected = fewer;
    }
    std::vector<internal::PodId> victims;
    population.trial().FindVictims(id, slot, candidates, victims);
    RC_ASSERT(victims == expected);
  }
}

PROPERTY(VolumeMemo, EachSnapshotSeesItsOwnVolumesInAnyOrderOfAsking) {
  ClusterState state;
  std::vector<std::shared_ptr<const Snapshot>> snapshots;
  for (int step = 0; step < 24; ++step) {
    const std::string node = OneOf({"a", "b"});
    const std::string claim = OneOf({"x", "y"});
    Pod pod = PodOn(node, OneOf({"p", "q", "r"}), "cpu=1");
    pod.profile.claims = {claim};
    pod.finished = Between(0, 3) == 0;
    state.Put(OneOf<ClusterObject>(
        {pod, pod, pod, NodeWith(node, "cpu=4"),
         Claim{.name_space = "default", .name = claim, .volume = OneOf({"x", "y"})},
         PersistentVolume{.name = claim, .driver = "disks", .handle = OneOf({"1", "2"})},
         internal::VolumeAttachment{"attachment", "disks", claim, node}}));
    snapshots.push_back(state.Publish());
  }
  for (int look = 0; look < 24; ++look) {
    const Snapshot& snapshot = *snapshots[Between(0, 23)];
    Snapshot forgetful = snapshot;
    forgetful.volume_memo = std::make_shared<internal::VolumeMemo>();
    RC_ASSERT(AttachedVolumes(snapshot) == AttachedVolumes(forgetful));
  }
}

}  // namespace
}  // namespace plimsoll::test

#include "estimator_core/what_if/rollout/certainty.h"

#include <algorithm>
#include <map>
#include <set>

#include "estimator_core/search/prospects.h"

namespace plimsoll::internal {
namespace {

// By the quota ledger's number for an entry.
using QuotaUse = std::map<size_t, Quantity>;

// Adds a bound on what the workload can take from quotas, beyond what it has now. That is either
// all its new pods, or its largest pod as often as it may have pods at one time, less its present
// ones.
bool AddQuotaGrowth(Simulation& simulation, const WorkloadController& controller,
                    QuotaUse& growth) {
  Population& population = simulation.population();
  QuotaUse present;
  QuotaUse coming;
  QuotaUse largest;
  bool is_refused = false;
  const auto add = [&](size_t group, QuotaUse& use) {
    const QuotaLedger::Charges& charges = population.ChargesOf(group);
    is_refused |= &use == &coming && charges.refusal;
    for (const auto& [entry, amount] : charges.amounts) {
      use[entry] = use[entry] + amount;
      largest[entry] = std::max(largest[entry], amount);
    }
  };
  for (const size_t group : controller.GroupsToCome()) add(group, coming);
  for (const ReplicaId id : controller.replicas()) {
    if (simulation[id].state != Replica::State::kGone)
      add(simulation[id].group, simulation[id].has_pod() ? present : coming);
  }
  const int64_t most_pods = std::max(controller.update().replicas + controller.update().surge,
                                     std::ssize(controller.replicas()));
  for (const auto& [entry, amount] : coming)
    growth[entry] =
        growth[entry] + std::clamp(largest[entry] * most_pods - present[entry], Quantity(), amount);
  return !is_refused;
}

bool QuotasAreAmple(Simulation& simulation, absl::Span<WorkloadController* const> controllers) {
  QuotaUse growth;
  return std::ranges::all_of(controllers,
                             [&](const WorkloadController* each) {
                               return AddQuotaGrowth(simulation, *each, growth);
                             }) &&
         std::ranges::all_of(growth, [&](const auto& each) {
           return each.second <= simulation.population().quotas().Left(each.first);
         });
}

// The classes of the workload's pods that are to be scheduled, with how many each has.
std::vector<Wanted> PodsToCome(Simulation& simulation, const WorkloadController& controller) {
  std::map<ClassId, int64_t> counts;
  for (const size_t group : controller.GroupsToCome()) ++counts[simulation.trial().ClassOf(group)];
  for (const ReplicaId id : controller.replicas()) {
    if (simulation[id].waits()) ++counts[simulation.trial().ClassOf(simulation[id].group)];
  }
  std::vector<Wanted> wanted;
  wanted.reserve(counts.size());
  for (const auto& [id, pods] : counts) wanted.push_back({id, pods});
  return wanted;
}

bool IsDecided(Simulation& simulation, const WorkloadController& controller, size_t cohort,
               bool is_alone, Prospects& prospects) {
  using Fate = Prospects::Fate;
  Trial& trial = simulation.trial();
  const Trial::Checkpoint checkpoint(trial);
  for (const ReplicaId id : controller.MakingWay()) {
    if (simulation[id].state == Replica::State::kBound) trial.Evict(simulation[id].pod);
  }
  const Update& update = controller.update();
  return std::ranges::all_of(PodsToCome(simulation, controller), [&](const Wanted& each) {
    const ClassId id = each.pod_class;
    if (update.release->kind != Kind::kDaemonSet) return prospects.Of(id, cohort) != Fate::kOpen;
    return std::ranges::all_of(update.nodes, [&](Slot slot) {
      const Fate fate = prospects.OnNode(id, slot);
      return fate == Fate::kAllFit ||
             (fate == Fate::kNoneFits && (is_alone || !trial.IsLargeEnough(trial[id], slot)));
    });
  });
}

bool IsOfDaemons(const WorkloadController& controller) {
  return controller.update().release->kind == Kind::kDaemonSet;
}

// Evicts the workload's bound pods, and has them linger in a cohort whose size its controller
// limits.
void TakeOffOldPods(Simulation& simulation, const WorkloadController& controller,
                    Prospects::Cohort& cohort) {
  const Update& update = controller.update();
  std::map<ClassId, int64_t> counts;
  for (const ReplicaId id : controller.replicas()) {
    if (simulation[id].state != Replica::State::kBound) continue;
    simulation.trial().Evict(simulation[id].pod);
    ++counts[simulation.trial().ClassOf(simulation[id].group)];
  }
  for (const auto& [id, pods] : counts) cohort.lingering.push_back({id, pods});
  const bool surges = update.release->kind == Kind::kDeployment &&
                      update.release->strategy.type == UpdateStrategy::Type::kRollingUpdate;
  cohort.most =
      std::max(update.replicas + (surges ? update.surge : 0), std::ssize(controller.replicas()));
  if (update.release->strategy.type == UpdateStrategy::Type::kSideBySide)
    cohort.most = update.replicas + std::ssize(controller.replicas());
  // Once more pods serve than must, an old one is deleted.
  if (surges && std::ranges::none_of(controller.replicas(), [&](ReplicaId id) {
        return simulation[id].has_pod() && !simulation[id].is_ready;
      }))
    cohort.enough = update.replicas + (update.unavailable == 0 ? 1 : 0);
}

// The old pods either stay where they are, or with `lets_old_move` are taken to be on any node. The
// first is the better bound if new pods are few, and the second if they replace many.
bool AllAreDecided(Simulation& simulation, absl::Span<WorkloadController* const> controllers,
                   bool lets_old_move, ShouldStop should_stop) {
  Trial& trial = simulation.trial();
  const Trial::Checkpoint checkpoint(trial);
  Prospects::Premises premises;
  for (const WorkloadController* controller : controllers) {
    const Update& update = controller->update();
    Prospects::Cohort& cohort = premises.cohorts.emplace_back();
    std::ranges::copy(
        PodsToCome(simulation, *controller),
        std::back_inserter(IsOfDaemons(*controller) ? premises.one_a_node : cohort.coming));
    if (!update.release->is_hook &&
        (controller->HasAskedForAll() || update.change == Update::Change::kNew))
      continue;
    if (lets_old_move && !IsOfDaemons(*controller)) TakeOffOldPods(simulation, *controller, cohort);
    premises.frees_room = true;
    premises.leaving.push_back(update.group);
    for (const ReplicaId id : controller->replicas())
      premises.leaving.push_back(simulation[id].group);
  }
  // Pods that were pending before matter only for what they take from the release's.
  Prospects::Cohort& bystanders = premises.cohorts.emplace_back();
  std::set<ClassId> may_preempt;
  for (const Replica& replica : simulation.replicas()) {
    if (replica.tally != nullptr || !replica.waits()) continue;
    const ClassId id = trial.ClassOf(replica.group);
    bystanders.coming.push_back({id, 1});
    if (MayHaveVictims(trial, id)) may_preempt.insert(id);
  }
  Prospects prospects(trial, simulation.population().weights(), std::move(premises));
  for (size_t i = 0; i < controllers.size(); ++i) {
    if (should_stop() ||
        !IsDecided(simulation, *controllers[i], i, controllers.size() == 1, prospects))
      return false;
  }
  return std::ranges::all_of(may_preempt, [&](ClassId id) {
    return !should_stop() && prospects.Of(id, controllers.size()) != Prospects::Fate::kOpen;
  });
}

}  // namespace

bool RolloutHasOneOutcome(Simulation& simulation, absl::Span<WorkloadController* const> controllers,
                          ShouldStop should_stop) {
  return QuotasAreAmple(simulation, controllers) &&
         (AllAreDecided(simulation, controllers, /*lets_old_move=*/false, should_stop) ||
          AllAreDecided(simulation, controllers, /*lets_old_move=*/true, should_stop));
}

}  // namespace plimsoll::internal

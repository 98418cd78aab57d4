#include "estimator_core/what_if/rollout/rollout.h"

#include <algorithm>
#include <map>

#include "absl/container/flat_hash_set.h"
#include "absl/hash/hash.h"
#include "estimator_core/base/errors.h"
#include "estimator_core/resources/saturating.h"
#include "estimator_core/what_if/rollout/apply.h"
#include "estimator_core/what_if/rollout/certainty.h"
#include "estimator_core/what_if/rollout/object_admission.h"

namespace plimsoll::internal {
namespace {

using Controllers = std::vector<WorkloadController*>;

constexpr const char* kWaitsForStage = "hookOrder";

// A rollout on a cluster that has the rest of the release.
class Rolling {
 public:
  Rolling(const Snapshot& before, const Snapshot& cluster,
          absl::Span<const ReleasedWorkload> workloads, ShouldStop should_stop)
      : cluster_(cluster), should_stop_(should_stop), owners_(cluster) {
    updates_ = PlanUpdates(before, cluster, workloads, owners_, list_, notes_, should_stop);
    AdmitObjects(cluster, updates_, notes_);
    for (const Update& update : updates_) {
      if (update.MovesPods() && !update.release->is_hook) changed_.insert(update.workload);
    }
  }

  const std::vector<Update>& updates() const { return updates_; }

  RolloutAnswer Answer(bool wants_exactness) {
    const auto is_changed = [&](const StoredPod& pod) {
      return changed_.contains(owners_.Of(pod));
    };
    const bool moves_any = std::ranges::any_of(updates_, &Update::MovesPods);
    const auto make = [&](int32_t below) {
      return Population(
          cluster_, owners_, list_,
          {.takes_bound = [&](const StoredPod& pod, Slot /*slot*/) { return is_changed(pod); },
           .takes_pending =
               [&](const StuckPod& pod) {
                 return is_changed(pod) || (moves_any && CompetesForRoom(cluster_, pod));
               },
           .victims_below = below},
          should_stop_);
    };
    return WithEnoughVictims(make, [&](Population& population) {
      return should_stop_() ? RolloutAnswer() : Play(population, wants_exactness);
    });
  }

 private:
  // In order of stage, with hooks first in each. A pod of the release's that is terminating is
  // taken to end soon.
  Controllers Prepare(Simulation& simulation) {
    Population& population = simulation.population();
    absl::flat_hash_map<size_t, std::vector<ReplicaId>> pods;
    for (ReplicaId id = 0; id < population.pending().size(); ++id) {
      if (changed_.contains(simulation[id].workload)) pods[simulation[id].workload].push_back(id);
    }
    for (PodId pod = 0; pod < population.bound().size(); ++pod) {
      const StoredPod& stored = *population.bound()[pod].pod;
      const size_t workload = owners_.Of(stored);
      if (!changed_.contains(workload)) continue;
      const ReplicaId id = simulation.ReplicaOf(pod);
      stored.identity->terminating ? simulation.Delete(id) : pods[workload].push_back(id);
    }
    // By stage, and within one the hooks first.
    std::multimap<std::pair<int64_t, bool>, const Update*> in_order;
    for (const Update& update : updates_) {
      if (update.MovesPods())
        in_order.emplace(std::pair(update.release->stage, !update.release->is_hook), &update);
    }
    Controllers controllers;
    // The stage before the last one, and the last.
    Controllers earlier;
    Controllers stage;
    for (const auto& [rank, update] : in_order) {
      if (!stage.empty() && stage.front()->update().release->stage != update->release->stage)
        earlier = std::exchange(stage, {});
      stage.push_back(&WorkloadController::AddTo(simulation, *update, pods[update->workload]));
      stage.back()->StartAfter(earlier);
      controllers.push_back(stage.back());
    }
    return controllers;
  }

  // The replica that holds the workload up, or null if it completes.
  static const Replica* StuckReplicaOf(const Simulation& finished,
                                       const WorkloadController& controller) {
    const Replica* stuck = nullptr;
    const auto rank = [](const Replica& each) {
      return std::tuple(!each.waits(), each.state != Replica::State::kPending, !each.is_updated,
                        each.ordinal);
    };
    for (const ReplicaId id : controller.replicas()) {
      const Replica& replica = finished[id];
      const bool is_in_way = replica.waits() || (!controller.HasAskedForAll() &&
                                                 replica.has_pod() && !replica.is_ready);
      if (is_in_way && (stuck == nullptr || rank(replica) < rank(*stuck))) stuck = &replica;
    }
    return stuck;
  }

  static bool LeavesVictimWaiting(const Simulation& finished) {
    return std::ranges::any_of(finished.replicas(), [](const Replica& each) {
      return each.was_preempted && each.tally == nullptr && each.waits();
    });
  }

  static uint64_t HashOfOutcome(const Simulation& finished, const Controllers& controllers) {
    uint64_t hash = LeavesVictimWaiting(finished) ? 1 : 0;
    for (const WorkloadController* each : controllers)
      hash = absl::HashOf(hash, each->tally().ready, StuckReplicaOf(finished, *each) == nullptr,
                          each->HasAskedForAll());
    return hash;
  }

  // `out.steps` has those that the controller had yet to ask for at the start.
  static void Conclude(Simulation& finished, const WorkloadController& controller,
                       RolloutAnswer::Workload& out) {
    out.peak = controller.tally().peak;
    out.serving = controller.tally().ready;
    for (const ReplicaId id : controller.replicas()) {
      const Replica& replica = finished[id];
      if (replica.is_updated && !replica.served &&
          (replica.is_ready ||
           (replica.state == Replica::State::kGone && controller.update().release->is_hook)))
        ++out.steps_done;
    }
    if (const WorkloadController* earlier = controller.Awaited()) {
      const std::string& name = earlier->update().release->name;
      out.obstacle = {kWaitsForStage, name,
                      absl::StrCat("it waits for ", Quoted(name), " to complete")};
    } else if (const Replica* stuck = StuckReplicaOf(finished, controller)) {
      out.obstacle = finished.WhyNotReady(*stuck);
      if (stuck->only_node && stuck->state == Replica::State::kPending)
        absl::StrAppend(
            &out.obstacle->message, ", on node ",
            (*finished.population().snapshot().stored_nodes.Find(*stuck->only_node))->name);
    } else if (!controller.HasAskedForAll()) {
      out.obstacle = {"notReady", "", "one of its pods is not ready"};
    }
  }

  RolloutAnswer Play(Population& population, bool wants_exactness) {
    RolloutAnswer answer{.notes = notes_};
    for (const Update& update : updates_) {
      answer.workloads.push_back(
          {update.change, update.replicas, std::ssize(update.pods), update.serving});
      answer.workloads.back().obstacle = update.refusal;
    }
    uint64_t hash = 0;
    {
      Simulation simulation(population, should_stop_);
      const Controllers controllers = Prepare(simulation);
      const auto entry_of = [&](const WorkloadController* each) -> RolloutAnswer::Workload& {
        return answer.workloads[&each->update() - updates_.data()];
      };
      for (const WorkloadController* each : controllers) {
        const auto is_under_way = [&](ReplicaId id) {
          return simulation[id].is_updated && simulation[id].waits();
        };
        entry_of(each).steps = std::ssize(each->GroupsToCome()) +
                               std::ranges::count_if(each->replicas(), is_under_way);
      }
      const bool has_one_outcome =
          wants_exactness && RolloutHasOneOutcome(simulation, controllers, should_stop_);
      simulation.Play();
      if (should_stop_() || population.MissedVictims()) return answer;
      for (const WorkloadController* each : controllers)
        Conclude(simulation, *each, entry_of(each));
      answer.victims = VictimsIn(simulation);
      answer.completes = !LeavesVictimWaiting(simulation) &&
                         std::ranges::none_of(answer.workloads, [](const auto& each) {
                           return each.obstacle.has_value();
                         });
      if (!wants_exactness || !IsFullyModelled(simulation, answer.notes.not_modelled) ||
          !answer.notes.not_modelled.empty())
        return answer;
      answer.exact = has_one_outcome;
      if (answer.exact || simulation.replicas().size() > kMostReplicasToExplore) return answer;
      hash = HashOfOutcome(simulation, controllers);
    }
    Controllers controllers;
    int64_t work = kWorkToExplore;
    answer.exact = AlwaysEndsIn(
        hash, population, [&](Simulation& simulation) { controllers = Prepare(simulation); },
        [&](Simulation& finished) { return HashOfOutcome(finished, controllers); }, work,
        should_stop_);
    return answer;
  }

  const Snapshot& cluster_;
  const ShouldStop should_stop_;
  Owners owners_;
  PodList list_;
  ReleaseNotes notes_;
  std::vector<Update> updates_;
  // The workloads whose present pods take part.
  absl::flat_hash_set<size_t> changed_;
};

// What would let one workload complete, and make no other stick.
std::vector<Suggestion> SuggestForUpdate(const Snapshot& before, const Snapshot& cluster,
                                         const Release& release, size_t position,
                                         const Update& update, const RolloutAnswer& answer,
                                         ShouldStop should_stop) {
  const auto completes = [&](const Snapshot& amended, const WorkloadChange& change) {
    std::vector<ReleasedWorkload> workloads = release.workloads;
    change.ApplyTo(workloads[position].pod);
    if (change.max_unavailable)
      workloads[position].strategy.max_unavailable = {*change.max_unavailable};
    const RolloutAnswer after =
        Rolling(before, amended, workloads, should_stop).Answer(/*wants_exactness=*/false);
    for (size_t i = 0; i < after.workloads.size(); ++i) {
      if (after.workloads[i].obstacle && (i == position || !answer.workloads[i].obstacle))
        return false;
    }
    return after.victims.pods - after.victims.replaced <=
           answer.victims.pods - answer.victims.replaced;
  };
  Lack lack{update.pod, update.replicas};
  if (update.release->kind == Kind::kDeployment &&
      update.release->strategy.type == UpdateStrategy::Type::kRollingUpdate)
    lack.max_unavailable = ClampToCount(update.unavailable);
  return Suggest(cluster, lack, completes, should_stop);
}

}  // namespace

absl::StatusOr<RolloutAnswer> Rollout(const Snapshot& snapshot, Release release,
                                      ShouldStop should_stop, ShouldStop should_stop_suggesting) {
  AmendedSnapshot amended(snapshot);
  std::set<std::string> warnings;
  ApplyRelease(snapshot, release, amended, warnings);
  Rolling rolling(snapshot, *amended, release.workloads, should_stop);
  if (should_stop()) return OutOfTime();
  RolloutAnswer answer = rolling.Answer(/*wants_exactness=*/true);
  if (should_stop()) return OutOfTime();
  answer.notes.warnings.merge(warnings);
  for (size_t i = 0; i < answer.workloads.size(); ++i) {
    const std::optional<Reason>& obstacle = answer.workloads[i].obstacle;
    if (obstacle && obstacle->rule != kWaitsForStage && !rolling.updates()[i].refusal &&
        !should_stop_suggesting())
      answer.workloads[i].suggestions = SuggestForUpdate(
          snapshot, *amended, release, i, rolling.updates()[i], answer, should_stop_suggesting);
  }
  return answer;
}

}  // namespace plimsoll::internal

#include "estimator_core/what_if/survive.h"

#include <algorithm>
#include <tuple>

#include "absl/hash/hash.h"
#include "estimator_core/base/errors.h"
#include "estimator_core/base/in_parallel.h"
#include "estimator_core/scaling/down/drain_rules.h"

namespace plimsoll::internal {
namespace {

// For all the losses of one question together.
constexpr int64_t kWorkForAllLosses = 16 * kWorkToExplore;

// The same for equal numbers of stranded and blocked pods in each workload.
uint64_t HashOfOutcome(const Simulation& finished, const Loss& loss) {
  uint64_t hash = 0;
  for (const Replica& replica : finished.replicas()) {
    const bool is_blocked = loss.IsBlocked(replica);
    if (is_blocked || Loss::IsStranded(replica)) hash += absl::HashOf(replica.workload, is_blocked);
  }
  return hash;
}

// One entry for each workload with a replica that `counts`.
std::vector<LossOutcome::Workload> WorkloadsWith(Simulation& finished,
                                                 absl::FunctionRef<bool(const Replica&)> counts,
                                                 absl::FunctionRef<Reason(const Replica&)> why) {
  // By workload: how many, and the one that tells most. A StatefulSet's lowest ordinal holds up the
  // rest.
  std::map<size_t, std::pair<int64_t, const Replica*>> found;
  for (const Replica& replica : finished.replicas()) {
    if (!counts(replica)) continue;
    auto& [pods, sample] = found[replica.workload];
    if (pods++ == 0 || replica.ordinal < sample->ordinal) sample = &replica;
  }
  Owners& owners = finished.population().owners();
  std::vector<LossOutcome::Workload> workloads;
  for (const auto& [number, entry] : found) {
    const auto& [pods, sample] = entry;
    workloads.push_back({owners[number].name, pods, owners.ServingPodsOf(number), why(*sample),
                         sample->waits() ? sample->original : nullptr});
  }
  std::ranges::sort(workloads, {}, [](const LossOutcome::Workload& each) {
    return std::tuple_cat(std::tuple(each.pods < each.serving_before, -each.pods),
                          std::tie(each.name.name_space, each.name.name, each.name.kind));
  });
  return workloads;
}

LossOutcome OutcomeOf(Simulation& finished, const Loss& loss) {
  LossOutcome outcome{.displaced = std::ssize(loss.displaced()), .victims = VictimsIn(finished)};
  outcome.workloads = WorkloadsWith(
      finished, Loss::IsStranded, [&](const Replica& each) { return finished.WhyNotReady(each); });
  outcome.blockers = WorkloadsWith(
      finished, [&](const Replica& each) { return loss.IsBlocked(each); },
      [&](const Replica& each) { return loss.WhyBlocked(each); });
  for (const LossOutcome::Workload& workload : outcome.workloads) outcome.stranded += workload.pods;
  for (const LossOutcome::Workload& workload : outcome.blockers) outcome.blocked += workload.pods;
  return outcome;
}

// Which of them gets a quota that is too small for all depends on the order.
bool QuotaRefusesAny(Simulation& finished) {
  Population& population = finished.population();
  return std::ranges::any_of(finished.replicas(), [&](const Replica& replica) {
    return replica.state == Replica::State::kWanted &&
           !population.quotas().Admits(population.ChargesOf(replica.group));
  });
}

// It may spend `work`, which it lowers.
LossOutcome TryLoss(Population& population, const std::vector<Slot>& nodes, HowLost how,
                    int64_t& work, ShouldStop should_stop, std::set<std::string>& not_modelled) {
  LossOutcome outcome;
  uint64_t hash = 0;
  {
    Simulation simulation(population, should_stop);
    Loss loss(simulation, nodes, how);
    const bool has_one_outcome = loss.HasOneOutcome(should_stop);
    simulation.Play();
    if (should_stop()) return outcome;
    outcome = OutcomeOf(simulation, loss);
    not_modelled.insert(loss.not_modelled().begin(), loss.not_modelled().end());
    if (!IsFullyModelled(simulation, not_modelled) || !loss.not_modelled().empty()) return outcome;
    outcome.exact = has_one_outcome && !QuotaRefusesAny(simulation);
    if (outcome.exact || simulation.replicas().size() > kMostReplicasToExplore) return outcome;
    hash = HashOfOutcome(simulation, loss);
  }
  std::optional<Loss> loss;
  outcome.exact = AlwaysEndsIn(
      hash, population, [&](Simulation& simulation) { loss.emplace(simulation, nodes, how); },
      [&](Simulation& finished) { return HashOfOutcome(finished, *loss); }, work, should_stop);
  return outcome;
}

// Each pending pod would otherwise need a search in every loss.
void FindUsualNodes(Population& population, ShouldStop should_stop) {
  Trial& trial = population.trial();
  absl::flat_hash_set<ClassId> seen;
  for (const Population::PendingPod& each : population.pending()) {
    if (!trial.group(each.group).is_placed) continue;
    const ClassId id = trial.ClassOf(each.group);
    // Devices that are freed on a lost node may be reached from others.
    if (seen.insert(id).second && !trial[id].devices &&
        !trial.OpenNodesFor(id).AnyOf([&](Slot slot) { return trial.HasRoom(trial[id], slot); }))
      population.NoteLackOfRoom(id);
  }
  Simulation simulation(population, should_stop);
  simulation.Play();
  for (ReplicaId id = 0; id < population.pending().size(); ++id) {
    if (simulation[id].is_ready) population.SetUsualNode(id, simulation[id].slot);
  }
}

SurviveAnswer TryEach(const Snapshot& snapshot, absl::Span<const std::vector<Slot>> losses,
                      HowLost how, int64_t most_work, ShouldStop should_stop) {
  Owners owners(snapshot);
  return WithEnoughVictims(
      [&](int32_t below) {
        return Population(snapshot, owners, {}, OptionsForLosses(snapshot, losses, below),
                          should_stop);
      },
      [&](Population& population) {
        SurviveAnswer answer;
        constexpr size_t kManyLosses = 100;
        if (losses.size() >= kManyLosses) FindUsualNodes(population, should_stop);
        int64_t work_left = most_work;
        for (size_t i = 0; i < losses.size() && !should_stop() && !population.MissedVictims();
             ++i) {
          const int64_t share =
              std::min(kWorkToExplore, work_left / static_cast<int64_t>(losses.size() - i));
          int64_t work = share;
          answer.outcomes.push_back(
              TryLoss(population, losses[i], how, work, should_stop, answer.not_modelled));
          work_left -= share - work;
        }
        return answer;
      });
}

void WarnOfPods(const Snapshot& snapshot, absl::Span<const std::vector<Slot>> losses, HowLost how,
                std::set<std::string>& warnings) {
  // By what is said of them: how many, and the first.
  std::map<const char*, std::pair<int64_t, const StoredPod*>> found;
  const auto note = [&](bool applies, const char* what, const StoredPod& pod) {
    if (applies && found[what].first++ == 0) found[what].second = &pod;
  };
  const bool drains = how == HowLost::kDrained;
  for (const std::vector<Slot>& nodes : losses) {
    for (const Slot slot : nodes) {
      for (const StoredPod& pod : snapshot.PodsOn(slot)) {
        const StoredSpec& spec = *pod.spec;
        const bool is_ordinary = spec.role == StoredSpec::Role::kOrdinary;
        note(!drains && spec.role == StoredSpec::Role::kMirror,
             "static pods go with their nodes, and do not count as stranded", pod);
        note(drains && is_ordinary && !spec.controller,
             "kubectl drain needs --force for pods with no controller", pod);
        note(drains && spec.has_empty_dir,
             "kubectl drain needs --delete-emptydir-data for pods with an emptyDir", pod);
      }
    }
  }
  for (const auto& [what, pods] : found)
    warnings.insert(
        absl::StrCat(what, " (", scaling::NameOf(*pods.second),
                     pods.first > 1 ? absl::StrCat(" and ", pods.first - 1, " more)") : ")"));
}

}  // namespace

Population::Options OptionsForLosses(const Snapshot& snapshot,
                                     absl::Span<const std::vector<Slot>> losses,
                                     int32_t victims_below) {
  NodeSet lost = snapshot.nodes->None();
  for (const std::vector<Slot>& nodes : losses) {
    for (const Slot slot : nodes) lost.Insert(slot);
  }
  // If all the pods are there anyway, so are all possible victims.
  const bool has_all = lost.Count() == snapshot.nodes->by_name->size();
  return {
      .takes_bound = [lost = std::move(lost)](const StoredPod& /*pod*/,
                                              Slot slot) { return lost.Contains(slot); },
      .takes_pending = [&snapshot](const StuckPod& pod) { return CompetesForRoom(snapshot, pod); },
      .victims_below = has_all ? INT32_MAX : victims_below};
}

absl::StatusOr<SurviveAnswer> Survive(const Snapshot& snapshot,
                                      absl::Span<const std::vector<Slot>> losses, HowLost how,
                                      ShouldStop should_stop, int threads) {
  // Each part has a population of its own, and so takes memory.
  constexpr size_t kMostParts = 8;
  constexpr size_t kLeastPodsToSplit = 10'000;
  size_t pods = 0;
  for (const std::vector<Slot>& nodes : losses) {
    for (const Slot slot : nodes) pods += snapshot.PodsOn(slot).size();
  }
  const size_t count = pods < kLeastPodsToSplit ? 1 : std::min(losses.size(), kMostParts);
  std::vector<SurviveAnswer> parts(count);
  InParallel(count, threads, should_stop, [&](size_t part, ShouldStop should_stop_part) {
    const size_t first = losses.size() * part / count;
    parts[part] =
        TryEach(snapshot, losses.subspan(first, losses.size() * (part + 1) / count - first), how,
                kWorkForAllLosses / static_cast<int64_t>(count), should_stop_part);
  });
  if (should_stop()) return OutOfTime();
  SurviveAnswer answer;
  for (SurviveAnswer& part : parts) {
    std::ranges::move(part.outcomes, std::back_inserter(answer.outcomes));
    answer.not_modelled.merge(part.not_modelled);
  }
  WarnOfPods(snapshot, losses, how, answer.warnings);
  return answer;
}

std::vector<Suggestion> SuggestForLoss(const Snapshot& snapshot, const std::vector<Slot>& nodes,
                                       HowLost how, const LossOutcome& outcome,
                                       const LossOutcome::Workload& workload,
                                       ShouldStop should_stop) {
  if (workload.waiting == nullptr) return {};
  const auto leaves_it_whole = [&](const Snapshot& amended, const WorkloadChange& change) {
    Owners owners(amended);
    const size_t number = owners.Named(workload.name);
    const auto make = [&](int32_t below) {
      Population::Options options = OptionsForLosses(amended, {&nodes, 1}, below);
      options.edit = [&](StoredSpec& spec) { change.ApplyTo(spec); };
      options.edited_workload = number;
      return Population(amended, owners, {}, std::move(options), should_stop);
    };
    return WithEnoughVictims(make, [&](Population& population) {
      if (should_stop()) return false;
      Simulation simulation(population, should_stop);
      const Loss loss(simulation, nodes, how);
      simulation.Play();
      const auto is_its_own = [&](const Replica& each) {
        return each.workload == number && Loss::IsStranded(each);
      };
      return std::ranges::none_of(simulation.replicas(), is_its_own) &&
             std::ranges::count_if(simulation.replicas(), Loss::IsStranded) <=
                 outcome.stranded - workload.pods;
    });
  };
  // Other workloads' replacements may take the new room first.
  Lack lack = LackOf(*workload.waiting, outcome.stranded + outcome.blocked);
  lack.lost_nodes = nodes;
  return Suggest(snapshot, lack, leaves_it_whole, should_stop);
}

}  // namespace plimsoll::internal

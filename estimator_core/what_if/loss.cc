#include "estimator_core/what_if/loss.h"

#include <algorithm>
#include <map>

#include "estimator_core/rules/missing.h"
#include "estimator_core/rules/scheduling/taints.h"
#include "estimator_core/what_if/node_lifecycle.h"

namespace plimsoll::internal {
namespace {

struct LossFates {
  const Reason tolerates = {"toleratesUnreachable", "",
                            "it tolerates the unreachable taint for ever, so it is never replaced"};
  const Reason evictions_stop = {
      "evictionsStop", "", "with most of a small zone down, the node controller evicts no pod"};
  const Reason terminating = {
      "stuckTerminating", "",
      "its controller waits for the old pod, which stays terminating until its node is deleted"};
  const Reason job_fails = {"backoffLimit", "", "the lost pods take the Job past its backoffLimit"};
  const Reason volume_held = {
      "volume", "",
      "the old pod, which stays terminating, holds a volume that only one node can mount"};
};

const LossFates& Fates() {
  static const auto* const kFates = new LossFates();
  return *kFates;
}

const Taint& TaintFor(HowLost how) {
  static const auto* const kUnreachable = new Taint{kUnreachableTaint};
  static const auto* const kCordon = new Taint{"node.kubernetes.io/unschedulable"};
  return how == HowLost::kDrained ? *kCordon : *kUnreachable;
}

std::string FullNameOf(const DisruptionBudget& budget) {
  return absl::StrCat(budget.name_space, "/", budget.name);
}

}  // namespace

// Deletes pods in any order, each while the budget, if there is one, allows it.
class Loss::Deleter final : public Controller {
 public:
  Deleter(Simulation& simulation, const std::vector<Deletion>& pods, bool are_gone,
          std::optional<uint32_t> budget)
      : simulation_(simulation),
        left_(pods.rbegin(), pods.rend()),
        are_gone_(are_gone),
        budget_(budget) {}

  static void Delete(Simulation& simulation, const Deletion& pod, bool is_gone) {
    pod.fate != nullptr ? simulation.Delete(pod.id, pod.fate, is_gone)
                        : simulation.Replace(pod.id, is_gone);
  }

  size_t Options() override {
    return budget_ && simulation_.population().budgets().Left(*budget_) <= 0 ? 0 : left_.size();
  }
  void Act(size_t option) override {
    const auto pod = left_.end() - 1 - static_cast<ptrdiff_t>(option);
    Delete(simulation_, *pod, are_gone_);
    left_.erase(pod);
  }

 private:
  Simulation& simulation_;
  // The next is the last.
  std::vector<Deletion> left_;
  const bool are_gone_;
  const std::optional<uint32_t> budget_;
};

Loss::Loss(Simulation& simulation, absl::Span<const Slot> nodes, HowLost how)
    : simulation_(simulation), population_(simulation.population()), how_(how) {
  for (const Slot slot : nodes) Displace(slot);
  if (how == HowLost::kRemoved) {
    for (const ReplicaId id : displaced_)
      Deleter::Delete(simulation_, {id, FateOfJob(simulation_[id])}, /*is_gone=*/true);
    return;
  }
  how == HowLost::kDrained ? Drain() : MakeUnreachable(nodes);
  simulation_.AddController<Deleter>(simulation_, soon_, how == HowLost::kDrained, std::nullopt);
  NoteIfTolerated(TaintFor(how));
}

void Loss::Displace(Slot slot) {
  Trial& trial = simulation_.trial();
  how_ == HowLost::kRemoved ? trial.RemoveNode(slot) : trial.Close(slot, TaintFor(how_));
  for (auto [id, end] = population_.PodsOn(slot); id < end; ++id) {
    const StoredPod& pod = *population_.bound()[id].pod;
    if (pod.spec->role != StoredSpec::Role::kOrdinary) continue;
    if (!pod.identity->terminating) {
      displaced_.push_back(simulation_.ReplicaOf(id));
      ++displaced_of_[simulation_[displaced_.back()].workload];
    } else if (how_ == HowLost::kDrained) {
      trial.Evict(id);
    }
  }
}

// Each lost pod counts as a failure.
const Reason* Loss::FateOfJob(const Replica& replica) const {
  const std::optional<int32_t> left = population_.owners()[replica.workload].failures_left;
  return left && displaced_of_.at(replica.workload) > *left ? &Fates().job_fails : nullptr;
}

// kube-scheduler would bind the replacement of a pod with a ReadWriteOnce claim, but the volume
// stays attached to the dead node for as long as the old pod exists.
const Reason* Loss::FateOfVolumes(const Replica& replica) {
  const ReplicaGroup& group = simulation_.trial().group(replica.group);
  // If the volume is in the lost zone, that is the better reason.
  if (group.unshared_claims.empty() ||
      simulation_.trial().OpenNodesFor(simulation_.trial().ClassOf(replica.group)).Count() == 0)
    return nullptr;
  for (const std::string& name : group.unshared_claims) {
    const Claim* claim = population_.snapshot().All<Claim>().Find(
        absl::StrCat(replica.original->identity->name_space, "/", name));
    if (claim == nullptr || claim->sharing == Sharing::kManyNodes) continue;
    if (claim->sharing == Sharing::kOneNode)
      not_modelled_.insert(
          "whether a storage driver frees a ReadWriteOnce volume from a dead node");
    return &Fates().volume_held;
  }
  return nullptr;
}

// When a pod goes makes no difference unless a rule counts it.
void Loss::DeleteOrDefer(const Deletion& deletion, std::vector<Deletion>& deferred) {
  const auto notices = [&](const DomainRule* rule) {
    return rule->is_spread() ||
           (how_ == HowLost::kDrained && (rule->is_join() || !rule->topology->is_per_node));
  };
  if (std::ranges::any_of(simulation_.trial().RulesCounting(simulation_[deletion.id].group),
                          notices)) {
    deferred.push_back(deletion);
  } else {
    Deleter::Delete(simulation_, deletion, how_ == HowLost::kDrained);
  }
}

void Loss::MakeUnreachable(absl::Span<const Slot> nodes) {
  const Snapshot& snapshot = population_.snapshot();
  const NodeSet spared = NodesNeverEvicted(snapshot, nodes);
  for (const ReplicaId id : displaced_) {
    const Replica& replica = simulation_[id];
    const OwningWorkload& workload = population_.owners()[replica.workload];
    if (ToleratesUnreachableForEver(*replica.original->spec, snapshot.lacks_policies)) {
      simulation_.Abandon(id, Fates().tolerates);
    } else if (spared.Contains(replica.slot)) {
      not_modelled_.insert("the node controller's flags, which are taken to have their defaults");
      simulation_.Abandon(id, Fates().evictions_stop);
    } else if (workload.waits_until_gone) {
      DeleteOrDefer({id, &Fates().terminating}, soon_);
    } else {
      const Reason* fate = FateOfJob(replica);
      DeleteOrDefer(
          {id, fate != nullptr || !workload.replaces_pods ? fate : FateOfVolumes(replica)}, soon_);
    }
  }
  if (snapshot.lacks_policies && !displaced_.empty())
    not_modelled_.insert("tolerationSeconds, which the snapshot was saved without");
}

// As the Eviction API decides.
void Loss::Drain() {
  const BudgetLedger& budgets = population_.budgets();
  std::map<uint32_t, std::vector<Deletion>> by_budget;
  for (const ReplicaId id : displaced_) {
    const Replica& replica = simulation_[id];
    const PodTimes& times = replica.original->times;
    const BudgetLedger::Numbers& numbers = population_.BudgetsOf(replica.group);
    const Deletion deletion = {id, FateOfJob(replica)};
    if (times.is_pending || numbers.empty() ||
        (numbers.size() == 1 && times.is_unready && budgets[numbers[0]].lets_unready_go)) {
      DeleteOrDefer(deletion, soon_);
    } else if (numbers.size() == 1) {
      by_budget[numbers[0]].push_back(deletion);
    }
  }
  for (const auto& [budget, pods] : by_budget) {
    const int64_t allowed = budgets.Left(budget);
    if (budgets[budget].is_stale)
      not_modelled_.insert("what a PodDisruptionBudget will allow once its status is up to date");
    if (allowed > 0) budgeted_.insert(budgeted_.end(), pods.begin(), pods.end());
    if (allowed > 0 && allowed < std::ssize(pods)) in_turns_.insert(budget);
    simulation_.AddController<Deleter>(simulation_, pods, /*are_gone=*/true, budget);
  }
  std::vector<std::string> names;
  NoteIfHidden(population_.snapshot(), Kind::kPodDisruptionBudget, names);
  NoteSetAside(population_.snapshot(), Kind::kPodDisruptionBudget, "", "", names);
  not_modelled_.insert(names.begin(), names.end());
}

void Loss::NoteIfTolerated(const Taint& taint) {
  const auto may_come_back = [&](ReplicaId id) {
    const Replica& replica = simulation_[id];
    return replica.state != Replica::State::kGone &&
           Tolerates(replica.original->spec->constraints.tolerations, taint);
  };
  if (std::ranges::any_of(displaced_, may_come_back))
    not_modelled_.insert(
        absl::StrCat("that pods which tolerate ", taint.key, " may be put back on the lost nodes"));
}

bool Loss::TakesTurns(const Replica& replica) const {
  if (in_turns_.empty()) return false;
  const BudgetLedger::Numbers& numbers = population_.BudgetsOf(replica.group);
  return !numbers.empty() && in_turns_.contains(numbers[0]);
}

// The replicas that are to be scheduled. It evicts those that surely go before their replacement
// has to fit, since they may hold the only zone that it can use.
std::vector<ReplicaId> Loss::Foresee(Prospects::Premises& premises) {
  Trial& trial = simulation_.trial();
  std::vector<ReplicaId> coming;
  for (ReplicaId id = 0; id < simulation_.replicas().size(); ++id) {
    if (simulation_[id].waits()) coming.push_back(id);
  }
  for (const auto* deletions : {&soon_, &budgeted_}) {
    for (const auto& [id, fate] : *deletions) {
      const Replica& replica = simulation_[id];
      premises.leaving.push_back(replica.group);
      if (fate == nullptr && population_.owners()[replica.workload].replaces_pods)
        coming.push_back(id);
      if (how_ == HowLost::kDrained && !TakesTurns(replica) &&
          !MayHaveVictims(trial, trial.ClassOf(replica.group)))
        trial.Evict(replica.pod);
    }
  }
  return coming;
}

// The pods of `coming` by class, without the classes that surely get no node, which go into
// `fates`.
std::vector<Wanted> Loss::ThoseThatMayFit(const std::vector<ReplicaId>& coming, ClassFates& fates) {
  Trial& trial = simulation_.trial();
  std::vector<Wanted> cohort;
  for (const ReplicaId id : coming) {
    const ClassId pods = trial.ClassOf(simulation_[id].group);
    if (!cohort.empty() && cohort.back().pod_class == pods) {
      ++cohort.back().pods;
    } else if (population_.LacksRoom(pods) && !MayHaveVictims(trial, pods)) {
      fates[pods] = Prospects::Fate::kNoneFits;
    } else {
      cohort.push_back({pods, 1});
    }
  }
  return cohort;
}

bool Loss::HasOneOutcome(ShouldStop should_stop) {
  using Fate = Prospects::Fate;
  Trial& trial = simulation_.trial();
  const Trial::Checkpoint checkpoint(trial);
  Prospects::Premises premises;
  const std::vector<ReplicaId> coming = Foresee(premises);
  ClassFates fates;
  premises.cohorts.emplace_back().coming = ThoseThatMayFit(coming, fates);
  Prospects prospects(trial, population_.weights(), std::move(premises));

  // An open fate still gives one outcome if all are replicas of one class, of which a fixed number
  // fit.
  const auto is_like_first = [&](ReplicaId id) {
    const Replica& replica = simulation_[id];
    const Replica& first = simulation_[coming.front()];
    return replica.workload == first.workload && replica.served &&
           trial.ClassOf(replica.group) == trial.ClassOf(first.group);
  };
  const bool are_alike = std::ranges::all_of(coming, is_like_first);
  size_t open = 0;
  for (const ReplicaId id : coming) {
    const Replica& replica = simulation_[id];
    const ClassId pods = trial.ClassOf(replica.group);
    const bool is_ordered = population_.owners()[replica.workload].is_ordered;
    // A pod that was pending before matters only for what it takes from the others.
    if (id < population_.pending().size() && !is_ordered && !MayHaveVictims(trial, pods)) continue;
    const auto [fate, is_new] = fates.try_emplace(pods);
    if (is_new) fate->second = should_stop() ? Fate::kOpen : prospects.Of(pods, 0);
    if (fate->second == Fate::kAllFit && population_.WhyNoSuccessor(replica.group) == nullptr)
      continue;
    // Whether it is evicted before or after the others then decides what becomes of them.
    if (TakesTurns(replica) ||
        (how_ == HowLost::kDrained && is_ordered && displaced_of_[replica.workload] > 1))
      return false;
    if (fate->second != Fate::kOpen) continue;
    if (!are_alike) return false;
    ++open;
  }
  return open == 0 ||
         (open == coming.size() && !should_stop() &&
          prospects.HasFixedCount(trial.ClassOf(simulation_[coming.front()].group), should_stop));
}

bool Loss::IsStranded(const Replica& replica) {
  return replica.served && !replica.is_ready &&
         replica.original->spec->role == StoredSpec::Role::kOrdinary;
}

bool Loss::IsBlocked(const Replica& replica) const {
  return replica.state == Replica::State::kBound && simulation_.trial().IsClosed(replica.slot);
}

Reason Loss::WhyBlocked(const Replica& replica) const {
  const BudgetLedger::Numbers& numbers = population_.BudgetsOf(replica.group);
  const DisruptionBudget& budget = population_.budgets()[numbers[0]];
  std::string what = "allows no disruption";
  if (numbers.size() > 1) {
    what = absl::StrCat("overlaps with ", FullNameOf(population_.budgets()[numbers[1]]),
                        ", so no eviction is allowed");
  } else if (budget.disruptions_allowed > 0) {
    what = "allows no more evictions while its evicted pods have no running replacement";
  }
  return {"disruptionBudget", FullNameOf(budget),
          absl::StrCat("PodDisruptionBudget ", FullNameOf(budget), " ", what)};
}

}  // namespace plimsoll::internal

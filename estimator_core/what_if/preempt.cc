#include "estimator_core/what_if/preempt.h"

#include <algorithm>

#include "estimator_core/base/errors.h"
#include "estimator_core/estimate/fit/preemption.h"
#include "estimator_core/estimate/fit/report.h"
#include "estimator_core/estimate/fit/workloads.h"
#include "estimator_core/rules/missing.h"
#include "estimator_core/search/why_unschedulable.h"

namespace plimsoll::internal {
namespace {

// No cluster has room for a larger set.
constexpr int64_t kMostPodsInSet = 1'000'000;

// Asks for one more set whenever the last is whole. Workload i has replica group i.
class SetMaker final : public Controller {
 public:
  SetMaker(Simulation& simulation, const FitQuestion& question, int32_t limit)
      : simulation_(simulation),
        question_(question),
        limit_(limit),
        workload_(simulation.population().owners().Named({})) {}

  size_t Options() override { return is_whole() && asked_ < limit_ ? 1 : 0; }
  void Act(size_t /*option*/) override {
    ++asked_;
    for (size_t group = 0; group < question_.workloads.size(); ++group) {
      wanted_ += question_.workloads[group].replicas;
      for (int64_t i = 0; i < question_.workloads[group].replicas; ++i)
        simulation_.Want({.group = group, .workload = workload_, .tally = &tally_});
    }
  }

  int32_t sets() const { return is_whole() ? asked_ : asked_ - 1; }

 private:
  bool is_whole() const { return tally_.ready == wanted_; }

  Simulation& simulation_;
  const FitQuestion& question_;
  const int32_t limit_;
  const size_t workload_;
  int32_t asked_ = 0;
  int64_t wanted_ = 0;
  Tally tally_;
};

class Preempting {
 public:
  Preempting(Population& population, const FitQuestion& question, ShouldStop should_stop)
      : population_(population),
        trial_(population.trial()),
        question_(question),
        should_stop_(should_stop) {}

  // `answer` holds the count without preemption.
  void Count(bool wants_exactness, PreemptionAnswer& answer) {
    FitAnswer& fit = answer.fit;
    const bool is_one_pod = question_.workloads.size() == 1 && question_.workloads[0].replicas == 1;
    if (is_one_pod && NodesAreIndependent()) {
      FillNodeByNode(answer);
      fit.exact = true;
    } else {
      FillPodByPod(kMaxCount, answer);
      // The pods of the last, incomplete set must have no victims.
      if (!is_one_pod) FillPodByPod(fit.sets, answer);
      fit.exact = wants_exactness && !should_stop_() &&
                  ((is_one_pod && ArithmeticGives(fit)) || EveryCourseGives(fit.sets));
    }
    for (ClassId id = 0; id < question_.workloads.size(); ++id)
      fit.exact &= !trial_.IsStricterThanScheduler(id);
    fit.exact &= fit.not_modelled.empty();
    // Pods that a quota has refused would compete for what the victims give back.
    fit.exact &=
        fit.quotas.empty() || !population_.owners().LacksPodsIn(question_.workloads[0].name_space);
  }

 private:
  static bool IsOfOneNode(const DomainRule& rule) {
    return rule.type == DomainRule::Type::kAvoid && rule.topology->is_per_node;
  }

  // What happens on one node changes nothing for any other.
  bool NodesAreIndependent() {
    const auto is_listed = [&](const Trial::Need& need) {
      return !trial_.room().Allocatable(trial_.ResourceOf(need.column)).empty();
    };
    return population_.ChargesOf(0).empty() && std::ranges::all_of(trial_[0].needs, is_listed) &&
           std::ranges::all_of(trial_.RulesOf(0), [](const DomainRule& rule) {
             return IsOfOneNode(rule) || !rule.IsDynamic();
           });
  }

  void Conclude(Simulation& simulation, const std::vector<int32_t>& per_node,
                PreemptionAnswer& answer) {
    if (should_stop_()) return;
    answer.victims = VictimsIn(simulation);
    if (question_.placement_by)
      answer.fit.placement = SumByLabel(trial_.context(), *question_.placement_by, per_node);
  }

  static void SetLimit(Reason limit, FitAnswer& fit) {
    fit.limits = {limit};
    fit.limited_by = std::move(limit);
  }

  // Every order fills every node, so this takes the quickest.
  void FillNodeByNode(PreemptionAnswer& answer) {
    Simulation simulation(population_, should_stop_);
    std::vector<int32_t> per_node(trial_.room().slots());
    int64_t placed = 0;
    trial_.OpenNodesFor(0).AnyOf([&](Slot slot) {
      per_node[slot] = ClampToCount(simulation.Fill(0, slot, kMaxCount - placed));
      placed += per_node[slot];
      return should_stop_();
    });
    answer.fit.sets = ClampToCount(placed);
    SetLimit(WhyUnschedulable(trial_, 0), answer.fit);
    simulation.Play();
    Conclude(simulation, per_node, answer);
  }

  const SetMaker& Prepare(Simulation& simulation, int32_t limit) {
    NodeSet removed = trial_.context().index().All();
    removed.Remove(trial_.context().present());
    QuotaLedger& quotas = population_.quotas();
    removed.ForEach([&](Slot slot) {
      for (const StoredPod& pod : population_.snapshot().PodsOn(slot)) {
        const std::string& name_space = pod.identity->name_space;
        if (!pod.identity->terminating &&
            std::ranges::count(question_.workloads, name_space, &FitWorkload::name_space) > 0)
          quotas.Refund(quotas.ChargesFor(name_space, ShapeOfStored(population_.snapshot(),
                                                                    name_space, *pod.spec)),
                        /*is_gone=*/true);
      }
    });
    return simulation.AddController<SetMaker>(simulation, question_, limit);
  }

  // Room is not what it lacks, if only a spread keeps it from nodes that still have victims.
  Reason WhyNoMore(Simulation& simulation, const Replica& stuck) {
    Reason reason = simulation.WhyNotReady(stuck);
    const ClassId id = trial_.ClassOf(stuck.group);
    for (PodId pod = 0; reason.rule == "resource" && pod < population_.bound().size(); ++pod) {
      const Slot slot = population_.bound()[pod].slot;
      if (trial_.IsEvicted(pod) ||
          population_.bound()[pod].pod->spec->priority >= trial_.PodOf(id).priority ||
          !trial_[id].eligible.Contains(slot))
        continue;
      const DomainRule* rule = RuleAgainst(trial_.RulesOf(id), slot);
      if (rule != nullptr && rule->is_spread() && trial_.IsLargeEnough(trial_[id], slot))
        reason = rule->reason;
    }
    return reason;
  }

  // The victims' replacements come last, since the new pods would only preempt them again.
  void FillPodByPod(int32_t limit, PreemptionAnswer& answer) {
    Simulation simulation(population_, should_stop_);
    const SetMaker& maker = Prepare(simulation, limit);
    int32_t lowest = INT32_MAX;
    for (ClassId id = 0; id < question_.workloads.size(); ++id)
      lowest = std::min(lowest, trial_.PodOf(id).priority);
    // The limit is found before they take the room that it leaves, and again if they let more in.
    answer.fit.sets = -1;
    for (const int32_t priority : {lowest, INT32_MIN}) {
      simulation.Play(priority);
      if (should_stop_()) return;
      if (std::exchange(answer.fit.sets, maker.sets()) == maker.sets()) continue;
      const auto stuck = std::ranges::find_if(simulation.replicas(), [](const Replica& each) {
        return each.original == nullptr && !each.is_ready;
      });
      if (stuck != simulation.replicas().end()) SetLimit(WhyNoMore(simulation, *stuck), answer.fit);
    }
    std::vector<int32_t> per_node(trial_.room().slots());
    for (const Replica& replica : simulation.replicas()) {
      if (replica.original == nullptr && replica.is_ready) ++per_node[replica.slot];
    }
    Conclude(simulation, per_node, answer);
  }

  // If victims matter only to their own nodes, the pods go where they would if all were gone
  // already.
  bool ArithmeticGives(const FitAnswer& fit) {
    for (const DomainRule& rule : trial_.RulesOf(0)) {
      if (!IsOfOneNode(rule) &&
          std::ranges::count(rule.counts_class, true) > (rule.counts_own ? 1 : 0))
        return false;
    }
    const Trial::Checkpoint checkpoint(trial_);
    bool may_free_quota = false;
    for (PodId pod = 0; pod < population_.bound().size(); ++pod) {
      trial_.Evict(pod);
      may_free_quota |=
          population_.bound()[pod].pod->identity->name_space == question_.workloads[0].name_space;
    }
    const std::optional<Filling> filling =
        trial_.Count(trial_.CandidatesFor({{0, 1}}, should_stop_).front(), kMaxCount);
    if (!filling || !filling->exact) return false;
    int32_t admitted = kMaxCount;
    for (const QuotaRoom& quota : fit.quotas) admitted = std::min(admitted, quota.sets);
    return fit.sets == std::min(filling->sets, admitted) &&
           (filling->sets <= admitted || !may_free_quota);
  }

  bool EveryCourseGives(int32_t sets) {
    const SetMaker* maker = nullptr;
    int64_t work = kWorkToExplore;
    return AlwaysEndsIn(
        sets, population_, [&](Simulation& simulation) { maker = &Prepare(simulation, kMaxCount); },
        [&](Simulation& /*finished*/) { return maker->sets(); }, work, should_stop_);
  }

  Population& population_;
  Trial& trial_;
  const FitQuestion& question_;
  const ShouldStop should_stop_;
};

// Whether a pod is pending that one of this priority could not preempt, if it came first.
bool HasRival(const Snapshot& snapshot, int32_t priority) {
  bool has_any = false;
  snapshot.stuck_pods.ForEach([&](const auto& pod) {
    has_any |= pod->spec->priority >= priority && CompetesForRoom(snapshot, *pod);
  });
  return has_any;
}

absl::StatusOr<PreemptionAnswer> CountWithVictims(const Snapshot& snapshot,
                                                  const FitQuestion& question,
                                                  ShouldStop should_stop) {
  PreemptionAnswer answer;
  PLIMSOLL_ASSIGN_OR_RETURN(answer.fit, Fit(snapshot, question, should_stop));
  answer.without_preemption = answer.fit.sets;
  std::erase(answer.fit.warnings, kMayPreempt);
  if (HasGangs(question) || HasDaemons(question)) {
    const auto has_victims = [&](const FitWorkload& each) {
      const AdmittedPod pod = Admit(snapshot, each.name_space, each.pod);
      return pod.spec.preempts && snapshot.bound.AnyBelow(pod.priority);
    };
    if (std::ranges::none_of(question.workloads, has_victims)) return answer;
    answer.fit.not_modelled.emplace_back(
        "preemption for gangs and DaemonSets; the count assumes none");
    answer.fit.exact = false;
    return answer;
  }

  PodList list;
  Population::Options options{.trial = {.nodes = NodesLeft(snapshot, question, should_stop),
                                        .nominees_from = INT32_MAX,
                                        .claims_may_follow = question.claims_may_follow}};
  int64_t pods_in_set = 0;
  for (const FitWorkload& workload : question.workloads) {
    AdmittedPod pod = Admit(snapshot, workload.name_space, workload.pod);
    if (pod.refusal) return answer;
    if (pod.spec.preempts) options.victims_below = std::max(options.victims_below, pod.priority);
    options.trial.nominees_from = std::min(options.trial.nominees_from, pod.priority);
    pods_in_set += workload.replicas;
    list.Add(std::move(pod));
  }
  // A pod that its quota refuses never exists, and so preempts nothing.
  const auto ends_it = [&](const QuotaRoom& quota) { return quota.sets <= answer.fit.sets; };
  if (!snapshot.bound.AnyBelow(options.victims_below) || pods_in_set > kMostPodsInSet ||
      std::ranges::any_of(answer.fit.quotas, ends_it)) {
    return answer;
  }

  const int32_t lowest_priority = options.trial.nominees_from;
  Owners owners(snapshot);
  Population population(snapshot, owners, std::move(list), std::move(options), should_stop);
  if (should_stop()) return OutOfTime();
  PreemptionAnswer preempted = answer;
  Preempting(population, question, should_stop)
      .Count(question.detail != FitQuestion::Detail::kCount, preempted);
  if (should_stop()) return OutOfTime();
  if (preempted.victims.pods > 0 && HasRival(snapshot, lowest_priority)) {
    preempted.fit.exact = false;
    preempted.fit.not_modelled.emplace_back(
        "pending pods of the same or a higher priority, which may take the room of the victims");
  }
  if (preempted.fit.sets > answer.fit.sets) return preempted;
  // Where the order of placing matters, the plain count may have found a better one.
  answer.fit.exact = preempted.fit.exact && preempted.fit.sets == answer.fit.sets;
  return answer;
}

}  // namespace

absl::StatusOr<PreemptionAnswer> FitByPreemption(const Snapshot& snapshot,
                                                 const FitQuestion& question,
                                                 ShouldStop should_stop) {
  PLIMSOLL_ASSIGN_OR_RETURN(PreemptionAnswer answer,
                            CountWithVictims(snapshot, question, should_stop));
  if (answer.victims.pods > 0 && snapshot.Hides(Kind::kPodDisruptionBudget))
    answer.fit.warnings.emplace_back(
        "not allowed to read poddisruptionbudgets, so the victims may break some");
  return answer;
}

std::vector<Suggestion> SuggestForFit(const Snapshot& snapshot, const FitQuestion& question,
                                      bool preempts, int32_t required, ShouldStop should_stop) {
  Lack lack{.pods = 0};
  for (const FitWorkload& workload : question.workloads)
    lack.pods = ClampToCount(lack.pods + workload.replicas * required);
  NodeSet removed = snapshot.nodes->All();
  removed.Remove(NodesLeft(snapshot, question, should_stop));
  removed.ForEach([&](Slot slot) { lack.lost_nodes.push_back(slot); });

  std::vector<Suggestion> all;
  for (size_t i = 0; i < question.workloads.size() && !should_stop(); ++i) {
    const auto is_enough = [&](const Snapshot& amended, const WorkloadChange& change) {
      FitQuestion changed = question;
      changed.detail = FitQuestion::Detail::kCount;
      changed.most_to_place = required;
      changed.placement_by.reset();
      change.ApplyTo(changed.workloads[i].pod);
      return (preempts
                  ? CountWithVictims(amended, changed, should_stop).value_or(PreemptionAnswer()).fit
                  : Fit(amended, changed, should_stop).value_or(FitAnswer()))
                 .sets >= required;
    };
    lack.pod = Admit(snapshot, question.workloads[i].name_space, question.workloads[i].pod);
    for (Suggestion& each : Suggest(snapshot, lack, is_enough, should_stop)) {
      const bool is_of_workload = each.change == "request" || each.change == "toleration";
      if (is_of_workload && question.workloads.size() > 1)
        absl::StrAppend(&each.message, ", in workload ", i + 1, " of the set");
      if (std::ranges::count(all, each) == 0) all.push_back(std::move(each));
    }
  }
  return all;
}

}  // namespace plimsoll::internal

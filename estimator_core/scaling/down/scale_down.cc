#include "estimator_core/scaling/down/scale_down.h"

#include <tuple>
#include <utility>

#include "absl/strings/str_format.h"
#include "estimator_core/base/errors.h"
#include "estimator_core/rules/missing.h"
#include "estimator_core/scaling/down/budgets.h"
#include "estimator_core/scaling/down/local_volumes.h"
#include "estimator_core/scaling/down/utilization.h"
#include "estimator_core/scaling/node_taints.h"
#include "estimator_core/scaling/roster.h"
#include "estimator_core/search/drainer.h"

namespace plimsoll::scaling {
namespace {

using internal::Drainer;
using internal::Trial;

using Verdict = ScaleDownPlan::Verdict;

// A node that could go if nothing else did.
struct Candidate {
  Slot slot = 0;
  Verdict verdict;
  // The pods that need another node, the largest first.
  std::vector<const StoredPod*> evicted;
  // The replica groups of those, and of the node's other pods.
  std::vector<size_t> evicted_groups;
  std::vector<size_t> other_groups;
};

bool IsEvicted(const StoredPod& pod, const DrainRules& rules) {
  return pod.spec->role == StoredSpec::Role::kOrdinary && !IsDisregarded(pod, rules);
}

void SortLargestFirst(const StoredNode& node, std::vector<const StoredPod*>& pods) {
  std::vector<std::pair<double, const StoredPod*>> sized;
  sized.reserve(pods.size());
  const auto cpu = static_cast<double>(std::max<int64_t>(AmountOf(node.allocatable, kCpu), 1));
  const auto memory =
      static_cast<double>(std::max<int64_t>(AmountOf(node.allocatable, kMemory), 1));
  for (const StoredPod* pod : pods) {
    const Amounts& footprint = pod->spec->footprint;
    sized.emplace_back(-static_cast<double>(AmountOf(footprint, kCpu)) / cpu -
                           static_cast<double>(AmountOf(footprint, kMemory)) / memory,
                       pod);
  }
  std::ranges::sort(sized, {}, [](const auto& each) {
    return std::tie(each.first, each.second->name, each.second->identity->name_space);
  });
  std::ranges::transform(sized, pods.begin(), &std::pair<double, const StoredPod*>::second);
}

class Planner {
 public:
  Planner(const Snapshot& snapshot, const ScaleDownQuestion& question,
          const std::vector<std::vector<Member>>& members)
      : snapshot_(snapshot),
        question_(question),
        budgets_(snapshot, question.evicts_in_turns),
        totals_(snapshot, question.limits),
        group_of_(snapshot.nodes->slots),
        is_starting_(snapshot.nodes->slots),
        as_it_is_(snapshot, snapshot.nodes->All(), {}) {
    for (size_t i = 0; i < members.size(); ++i) {
      const NodeGroup& group = question.groups[i];
      const internal::Roster roster(snapshot, group, members[i], question.taints,
                                    question.drain.now);
      for (const Member& member : members[i]) {
        group_of_[member.slot] = &group;
        is_starting_[member.slot] = roster.IsStarting(member);
      }
      sizes_[&group] =
          std::min(static_cast<int32_t>(members[i].size()), group.target_size.value_or(kMaxCount));
    }
    snapshot.nominated_pods.ForEach([&](const auto& pod) {
      if (pod->priority >= question.drain.expendable_below) awaiting_pods_.insert(pod->node);
    });
  }

  absl::StatusOr<ScaleDownPlan> Plan(ShouldStop should_stop) && {
    snapshot_.nodes->present.ForEach([&](Slot slot) {
      if (!should_stop()) Screen(slot);
    });
    // Those that are already leaving first, then those with nothing to move, then the emptiest.
    std::ranges::sort(candidates_, {}, [&](const Candidate& each) {
      const StoredNode& node = *each.verdict.node;
      return std::tuple(TakesPods(node), !each.evicted.empty(), each.verdict.utilization,
                        absl::string_view(node.name));
    });
    if (!candidates_.empty()) FindPendingPods();
    Trial trial(snapshot_, SortPods(),
                {.expendable_below = question_.drain.expendable_below, .evicts = true},
                should_stop);
    if (should_stop()) return OutOfTime();
    std::vector<Slot> in_doubt;
    for (const Candidate& each : candidates_) {
      if (TakesPods(*each.verdict.node)) in_doubt.push_back(each.slot);
    }
    std::ranges::reverse(in_doubt);
    Drainer drainer(trial, std::move(staying_), std::move(in_doubt));
    PlacePendingPods(trial, drainer, should_stop);
    for (Candidate& candidate : candidates_) {
      if (should_stop()) break;
      if (std::optional<Reason> reason = TryToRemove(candidate, drainer)) {
        drainer.Keep(candidate.slot);
        candidate.verdict.reason = *std::move(reason);
        plan_.kept.push_back(std::move(candidate.verdict));
      }
    }
    if (should_stop()) return OutOfTime();

    std::ranges::sort(plan_.kept, {},
                      [](const Verdict& each) { return absl::string_view(each.node->name); });
    plan_.not_modelled = trial.context().AllNotModelled();
    internal::NoteSetAsideOn(snapshot_, snapshot_.nodes->All(), plan_.not_modelled);
    internal::NoteSetAside(snapshot_, Kind::kPodDisruptionBudget, "", "", plan_.not_modelled);
    NoteUnlistedKinds();
    return std::move(plan_);
  }

 private:
  bool TakesPods(const StoredNode& node) const {
    return internal::IsReady(node, question_.taints) && !HasTaint(node, kToBeDeletedTaint);
  }

  void FindPendingPods() {
    snapshot_.stuck_pods.ForEach([&](const auto& pod) {
      if (IsEvicted(*pod, question_.drain) && !snapshot_.HasPlaceFor(*pod))
        pending_.emplace_back(pod.get(), 0);
    });
    std::ranges::sort(pending_, {}, [](const auto& each) {
      return std::tie(each.first->name_space, each.first->name);
    });
  }

  // kube-scheduler will give them their room before any evicted pod asks for it.
  void PlacePendingPods(const Trial& trial, Drainer& drainer, ShouldStop should_stop) {
    std::vector<bool> fits_nowhere(trial.classes());
    for (const auto& [pod, group] : pending_) {
      if (fits_nowhere[trial.ClassOf(group)] || should_stop()) continue;
      const std::optional<Slot> to = drainer.PlacePending(group);
      if (to) awaited_by_.try_emplace(*to, pod);
      fits_nowhere[trial.ClassOf(group)] = !to;
    }
  }

  // A dump may have been made without them, and the moves then rest on a guess.
  void NoteUnlistedKinds() {
    std::set<Kind> needed;
    absl::flat_hash_set<const StoredSpec*> seen;
    for (const Verdict& removal : plan_.removals) {
      for (const ScaleDownPlan::Move& move : removal.moves) {
        const std::optional<Owner>& owner = move.pod->spec->controller;
        if (!seen.insert(move.pod->spec.get()).second || !owner) continue;
        if (const std::optional<Kind> kind = FindKind(owner->group, owner->kind))
          needed.insert(*kind);
      }
    }
    if (!seen.empty()) needed.insert(Kind::kPodDisruptionBudget);
    for (const Kind kind : needed) {
      if (!snapshot_.Lists(kind) && !NoteIfHidden(snapshot_, kind, plan_.not_modelled))
        plan_.not_modelled.push_back(
            absl::StrCat(NamesOf(kind).plural, " (the snapshot has none)"));
    }
    std::ranges::sort(plan_.not_modelled);
  }

  void Screen(Slot slot) {
    const StoredNode& node = **snapshot_.stored_nodes.Find(slot);
    for (const StoredPod& pod : snapshot_.PodsOn(slot)) {
      __builtin_prefetch(pod.spec.get());
      __builtin_prefetch(pod.identity.get());
    }
    Utilization utilization =
        UtilizationOf(node, snapshot_.PodsOn(slot), question_, group_of_[slot]);
    if (!snapshot_.All<internal::ResourceSlice>().empty())
      utilization = WithDevices(utilization, as_it_is_.devices(), slot);
    Candidate candidate{slot, {&node, group_of_[slot], utilization.share}};
    std::optional<Reason> reason = WhyNodeStays(candidate, utilization);
    if (!reason) reason = WhyPodsStay(candidate);
    if (!reason) reason = volumes_.WhyNodeStays(node, snapshot_.PodsOn(slot), question_.drain);
    if (!reason) {
      candidates_.push_back(std::move(candidate));
      return;
    }
    candidate.verdict.reason = *std::move(reason);
    plan_.kept.push_back(std::move(candidate.verdict));
    if (TakesPods(node)) staying_.push_back(slot);
  }

  std::optional<Reason> WhyNodeStays(const Candidate& candidate,
                                     const Utilization& utilization) const {
    const Verdict& verdict = candidate.verdict;
    const StoredNode& node = *verdict.node;
    if (verdict.group == nullptr) return Reason{"notInGroup", "", "it is in no node group"};
    if (!question_.only_nodes.empty() && !question_.only_nodes.contains(node.name))
      return Reason{"notAsked", "", "it is not among the nodes asked about"};
    if (node.condition.scale_down_disabled) {
      constexpr const char* kAnnotation = "cluster-autoscaler.kubernetes.io/scale-down-disabled";
      return Reason{"scaleDownDisabled", kAnnotation,
                    absl::StrCat("it has the annotation ", kAnnotation, "=true")};
    }
    if (is_starting_[candidate.slot])
      return Reason{"starting", "", "it is new, and cannot take its pods yet"};
    if (!internal::IsReady(node, question_.taints) && !question_.removes_unready_nodes)
      return Reason{"unready", "", "it is not ready"};
    const double threshold =
        utilization.is_of_gpu
            ? verdict.group->gpu_utilization_threshold.value_or(question_.gpu_utilization_threshold)
            : verdict.group->utilization_threshold.value_or(question_.utilization_threshold);
    if (utilization.share > threshold) {
      return Reason{
          "utilization", std::string(utilization.resource),
          absl::StrFormat("its pods request %.4g%% of its %s, above the threshold of %.4g%%",
                          utilization.share * 100, utilization.resource, threshold * 100)};
    }
    if (awaiting_pods_.contains(node.name))
      return Reason{"nominatedPod", "", "kube-scheduler is making room on it for a pod"};
    return WhyItIsNeeded(verdict);
  }

  std::optional<Reason> WhyItIsNeeded(const Verdict& verdict) const {
    const NodeGroup& group = *verdict.group;
    if (sizes_.at(&group) <= group.min_size) {
      return Reason{"minSize", group.name,
                    absl::StrCat("node group ", Quoted(group.name),
                                 " would fall below its minimum size of ", group.min_size)};
    }
    const Reason* limit = totals_.Needs(*verdict.node);
    if (limit == nullptr) return std::nullopt;
    return Reason{limit->rule, limit->subject, "it is needed for " + limit->message};
  }

  std::optional<Reason> WhyPodsStay(Candidate& candidate) {
    std::optional<Reason> first;
    for (const StoredPod& pod : snapshot_.PodsOn(candidate.slot)) {
      if (IsDisregarded(pod, question_.drain)) continue;
      std::optional<Reason> reason = drain_.WhyPodBlocks(pod);
      if (reason && (!first || reason->subject < first->subject)) first = std::move(reason);
      if (IsEvicted(pod, question_.drain)) candidate.evicted.push_back(&pod);
    }
    if (first) return first;
    SortLargestFirst(*candidate.verdict.node, candidate.evicted);
    return budgets_.WhyNot(candidate.evicted);
  }

  internal::SortedPods SortPods() {
    internal::PodList list;
    for (Candidate& candidate : candidates_) {
      for (const StoredPod* pod : candidate.evicted)
        candidate.evicted_groups.push_back(list.Add(*pod));
      for (const StoredPod& pod : snapshot_.PodsOn(candidate.slot)) {
        if (!IsEvicted(pod, question_.drain)) candidate.other_groups.push_back(list.Add(pod));
      }
    }
    for (auto& [pod, group] : pending_) group = list.AddUnbound(*pod);
    return std::move(list).Sort(snapshot_, /*are_bound=*/true);
  }

  std::optional<Reason> TryToRemove(Candidate& candidate, Drainer& drainer) {
    Verdict& verdict = candidate.verdict;
    if (std::optional<Reason> reason = WhyItIsNeeded(verdict)) return reason;
    if (const auto awaited = awaited_by_.find(candidate.slot); awaited != awaited_by_.end()) {
      const std::string pod = NameOf(*awaited->second);
      return Reason{"pendingPod", pod, absl::StrCat("pending pod ", pod, " needs it")};
    }
    if (const auto source = takes_pods_of_.find(candidate.slot); source != takes_pods_of_.end()) {
      return Reason{
          "destination", source->second->name,
          "it takes the pods of other nodes in the plan, such as " + source->second->name};
    }
    if (std::optional<Reason> reason = budgets_.WhyNot(candidate.evicted)) return reason;
    const Drainer::Outcome outcome =
        drainer.Empty(candidate.slot, candidate.evicted_groups, candidate.other_groups);
    if (outcome.obstacle) {
      const std::string pod = NameOf(*candidate.evicted[outcome.stuck]);
      return Reason{
          "noPlace", pod,
          absl::StrCat("pod ", pod, " fits on no node that stays: ", outcome.obstacle->message)};
    }
    for (const auto& [pod, to] : outcome.moves) {
      verdict.moves.push_back({candidate.evicted[pod], snapshot_.stored_nodes.Find(to)->get()});
      takes_pods_of_.try_emplace(to, verdict.node);
    }
    budgets_.Spend(candidate.evicted);
    totals_.Count(*verdict.node, -1);
    --sizes_[verdict.group];
    plan_.removals.push_back(std::move(verdict));
    return std::nullopt;
  }

  const Snapshot& snapshot_;
  const ScaleDownQuestion& question_;
  Budgets budgets_;
  DrainChecker drain_{snapshot_, question_.drain, budgets_};
  Totals totals_;
  const internal::LocalVolumes volumes_{snapshot_};
  std::vector<const NodeGroup*> group_of_;
  std::vector<bool> is_starting_;
  // For the devices in use before any pod moves.
  internal::RuleContext as_it_is_;
  // With their replica groups.
  std::vector<std::pair<const StuckPod*, size_t>> pending_;
  absl::flat_hash_map<Slot, const StoredPod*> awaited_by_;
  absl::flat_hash_map<const NodeGroup*, int32_t> sizes_;
  std::set<std::string> awaiting_pods_;
  std::vector<Candidate> candidates_;
  std::vector<Slot> staying_;
  absl::flat_hash_map<Slot, const StoredNode*> takes_pods_of_;
  ScaleDownPlan plan_;
};

}  // namespace

absl::StatusOr<ScaleDownPlan> PlanScaleDown(const Snapshot& snapshot,
                                            const ScaleDownQuestion& question,
                                            ShouldStop should_stop) {
  if (snapshot.Hides(Kind::kPodDisruptionBudget))
    return absl::FailedPreconditionError(
        "not allowed to read poddisruptionbudgets, without which no node is safe to drain");
  PLIMSOLL_ASSIGN_OR_RETURN(const auto members,
                            FindMembers(snapshot, question.groups, should_stop));
  return Planner(snapshot, question, members).Plan(should_stop);
}

}  // namespace plimsoll::scaling

#include "estimator_core/scaling/down/scale_down.h"

#include <tuple>
#include <utility>

#include "estimator_core/base/errors.h"
#include "estimator_core/provisioning/held_room.h"
#include "estimator_core/scaling/down/screen.h"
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

class Planner {
 public:
  Planner(const Snapshot& snapshot, const ScaleDownQuestion& question,
          const std::vector<std::vector<Member>>& members)
      : snapshot_(snapshot),
        question_(question),
        screen_(snapshot, question, members),
        totals_(snapshot, question.limits) {
    for (size_t i = 0; i < members.size(); ++i) {
      const NodeGroup& group = question.groups[i];
      sizes_[&group] =
          std::min(static_cast<int32_t>(members[i].size()), group.target_size.value_or(kMaxCount));
    }
  }

  absl::StatusOr<ScaleDownPlan> Plan(ShouldStop should_stop) && {
    snapshot_.nodes->present.ForEach([&](Slot slot) {
      if (!should_stop()) Screen(slot);
    });
    // Those that are already leaving first, then those with nothing to move, then the emptiest.
    std::ranges::sort(candidates_, {}, [&](const Candidate& each) {
      const StoredNode& node = *each.verdict.node;
      return std::tuple(screen_.TakesPods(node), !each.evicted.empty(), each.verdict.utilization,
                        absl::string_view(node.name));
    });
    if (!candidates_.empty()) {
      for (const StuckPod* pod : screen_.PendingPods()) pending_.emplace_back(pod, 0);
    }
    Trial trial(snapshot_, SortPods(),
                {.expendable_below = question_.drain.expendable_below, .evicts = true},
                should_stop);
    if (should_stop()) return OutOfTime();
    if (question_.held) {
      question_.held->PlaceOn(
          trial, first_held_, [&](size_t id, Slot slot) { trial.Place(id, slot, 1); }, should_stop);
    }
    std::vector<Slot> in_doubt;
    for (const Candidate& each : candidates_) {
      if (screen_.TakesPods(*each.verdict.node)) in_doubt.push_back(each.slot);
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
    std::vector<const StoredPod*> moved;
    for (const Verdict& removal : plan_.removals) {
      for (const ScaleDownPlan::Move& move : removal.moves) moved.push_back(move.pod);
    }
    plan_.not_modelled = screen_.NotModelled(trial.context(), moved);
    return std::move(plan_);
  }

 private:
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

  void Screen(Slot slot) {
    auto [verdict, evicted] =
        screen_.Screen(slot, question_.heeds_utilization,
                       [&](const Verdict& each) { return WhyItIsNeeded(each); });
    if (verdict.reason.rule.empty()) {
      candidates_.push_back({slot, std::move(verdict), std::move(evicted)});
      return;
    }
    if (screen_.TakesPods(*verdict.node)) staying_.push_back(slot);
    plan_.kept.push_back(std::move(verdict));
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

  internal::SortedPods SortPods() {
    internal::PodList list;
    for (Candidate& candidate : candidates_) {
      for (const StoredPod* pod : candidate.evicted)
        candidate.evicted_groups.push_back(list.Add(screen_.ReplacementOf(*pod)));
      for (const StoredPod& pod : snapshot_.PodsOn(candidate.slot)) {
        if (!screen_.IsEvicted(pod)) candidate.other_groups.push_back(list.Add(pod));
      }
    }
    for (auto& [pod, group] : pending_) group = list.AddUnbound(*pod);
    if (question_.held) first_held_ = question_.held->AddTo(list);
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
    if (std::optional<Reason> reason = screen_.budgets().WhyNot(candidate.evicted)) return reason;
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
    screen_.budgets().Spend(candidate.evicted);
    totals_.Count(*verdict.node, -1);
    --sizes_[verdict.group];
    plan_.removals.push_back(std::move(verdict));
    return std::nullopt;
  }

  const Snapshot& snapshot_;
  const ScaleDownQuestion& question_;
  internal::NodeScreen screen_;
  Totals totals_;
  // With their replica groups.
  std::vector<std::pair<const StuckPod*, size_t>> pending_;
  size_t first_held_ = 0;
  absl::flat_hash_map<Slot, const StoredPod*> awaited_by_;
  absl::flat_hash_map<const NodeGroup*, int32_t> sizes_;

  std::vector<Candidate> candidates_;
  std::vector<Slot> staying_;
  absl::flat_hash_map<Slot, const StoredNode*> takes_pods_of_;
  ScaleDownPlan plan_;
};

}  // namespace

absl::StatusOr<ScaleDownPlan> PlanScaleDown(const Snapshot& snapshot,
                                            const ScaleDownQuestion& question,
                                            ShouldStop should_stop) {
  PLIMSOLL_ASSIGN_OR_RETURN(const auto members,
                            internal::NodeScreen::MembersFor(snapshot, question, should_stop));
  return Planner(snapshot, question, members).Plan(should_stop);
}

}  // namespace plimsoll::scaling

#include "estimator_core/estimate/fit/fit.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "estimator_core/estimate/capacity.h"
#include "estimator_core/estimate/fit/daemons.h"
#include "estimator_core/estimate/fit/gangs.h"
#include "estimator_core/estimate/fit/limits.h"
#include "estimator_core/estimate/fit/preemption.h"
#include "estimator_core/estimate/fit/report.h"
#include "estimator_core/estimate/fit/workloads.h"
#include "estimator_core/resources/saturating.h"
#include "estimator_core/search/emptiest_first.h"
#include "estimator_core/search/fill.h"
#include "estimator_core/search/prospects.h"

namespace plimsoll {
namespace {

using internal::Candidates;
using internal::Trial;

// The most that admission, or a rule that leaves no node, allows.
struct Ceiling {
  int32_t sets = kMaxCount;
  std::vector<Reason> reasons = {{"countLimit", "", "the largest count that an answer can carry"}};
  // Admission is among the reasons, and evicting pods does not move it.
  bool is_of_admission = false;
  bool leaves_no_node = false;

  void LowerTo(int32_t count, const Reason& why, bool by_admission) {
    leaves_no_node |= !by_admission;
    if (count > sets || count == kMaxCount) return;
    if (count < sets) {
      reasons.clear();
      is_of_admission = false;
    }
    sets = count;
    is_of_admission |= by_admission;
    if (std::ranges::count(reasons, why) == 0) reasons.push_back(why);
  }
};

Ceiling CeilingOf(const Trial& trial, absl::Span<const Candidates> classes,
                  const std::vector<QuotaRoom>& quotas) {
  Ceiling ceiling;
  for (const Candidates& each : classes) {
    if (const std::optional<Reason>& refusal = trial.PodOf(each.id).refusal)
      ceiling.LowerTo(0, *refusal, /*by_admission=*/true);
  }
  for (const QuotaRoom& quota : quotas)
    ceiling.LowerTo(quota.sets, ReasonFor(quota), /*by_admission=*/true);
  for (const Candidates& each : classes) {
    if (each.impossible) ceiling.LowerTo(0, *each.impossible, /*by_admission=*/false);
  }
  return ceiling;
}

// One question on its trial.
struct Fitting {
  const FitQuestion& question;
  Trial& trial;
  const std::vector<Candidates>& classes;
  // Before any new pod.
  const Room room;
  const Ceiling ceiling;
  ShouldStop should_stop;

  // A count without a limit is the last one needed, so its pods may stay on the trial.
  Filling FillUpTo(int32_t limit) const {
    std::optional<Trial::Checkpoint> checkpoint;
    if (limit < kMaxCount) checkpoint.emplace(trial);
    if (internal::HasGangs(question))
      return FillWithGangs(trial, classes, question, limit, should_stop);
    return FillWithSets(trial, classes, limit, question.most_to_place, should_stop);
  }

  // If the ceiling ended the count, the nodes may have no room for one more either.
  std::vector<Reason> LimitsOf(Filling filling) const {
    const int32_t sets = filling.sets;
    std::vector<Reason> limits;
    if (sets == ceiling.sets) {
      limits = ceiling.reasons;
      if (ceiling.leaves_no_node || sets == kMaxCount) return limits;
      filling = FillUpTo(sets + 1);
    }
    const bool was_cut_short = filling.stopped_by && filling.stopped_by->rule == "countLimit";
    if (was_cut_short && limits.empty()) return {*filling.stopped_by};
    if (was_cut_short || filling.sets > sets) return limits;
    std::ranges::move(internal::HasGangs(question) && filling.stopped_by
                          ? std::vector{*filling.stopped_by}
                          : LimitsOnNodes(filling, classes, room, should_stop),
                      std::back_inserter(limits));
    return limits.empty() ? ceiling.reasons : limits;
  }

  bool MayGainByPreemption(const std::vector<NodeSet>& reachable,
                           const std::vector<Reason>& limits) const {
    // Such a limit lets only one of the pods onto a node, however much room it has.
    const bool one_a_node = std::ranges::any_of(limits, [](const Reason& limit) {
      return limit.rule == "podAntiAffinity" || limit.rule == "hostPort";
    });
    return std::ranges::any_of(classes, [&](const Candidates& each) {
      return internal::MayGainByPreemption(trial.context(), trial.PodOf(each.id), each.pods,
                                           reachable[each.id], room, one_a_node);
    });
  }
};

std::string WarningOfRemovedPods(const internal::RuleContext& context) {
  NodeSet removed = context.index().All();
  removed.Remove(context.present());
  int64_t pods = 0;
  removed.ForEach([&](Slot slot) { pods += std::ssize(context.snapshot().PodsOn(slot)); });
  return absl::StrCat("the removed nodes' pods (", pods,
                      ") were not placed again; their replacements would take some of this room");
}

// `charged` are the pods that quotas have to make room for first.
absl::StatusOr<FitAnswer> CountSetsOn(Trial& trial, const FitQuestion& question,
                                      absl::Span<const PodSet> charged, ShouldStop should_stop) {
  internal::RuleContext& context = trial.context();
  const Snapshot& snapshot = context.snapshot();
  context.StopWhen(&should_stop);
  const std::vector<Candidates> classes = CandidatesForSet(trial, question.workloads, should_stop);
  if (should_stop()) return OutOfTime();

  FitAnswer answer{.nodes = static_cast<int32_t>(context.present().Count()),
                   .quotas = QuotasForSet(context, question.workloads, charged)};
  answer.nodes_removed = static_cast<int32_t>(snapshot.nodes->by_name->size()) - answer.nodes;
  const Fitting fitting{question,
                        trial,
                        classes,
                        trial.RoomSeenBy(classes),
                        CeilingOf(trial, classes, answer.quotas),
                        should_stop};
  const bool in_full = question.detail == FitQuestion::Detail::kAll;
  std::vector<NodeSet> reachable;
  for (size_t id = 0; in_full && id < classes.size() && !should_stop(); ++id) {
    answer.workloads.push_back(ReportOn(trial.PodOf(id), classes[id], fitting.room));
    reachable.push_back(snapshot.bound.AnyBelow(trial.PodOf(id).priority)
                            ? trial.NodesThatEvictionMayOpen(id)
                            : NodeSet(0));
  }

  Filling filling = fitting.FillUpTo(fitting.ceiling.sets);
  if (should_stop()) return OutOfTime();
  answer.sets = filling.sets;
  answer.closest_domain = filling.closest_domain;
  answer.not_modelled = context.AllNotModelled();
  answer.exact = filling.exact && answer.not_modelled.empty() &&
                 std::ranges::none_of(classes, [&](const Candidates& each) {
                   return trial.IsStricterThanScheduler(each.id);
                 });
  if (question.detail != FitQuestion::Detail::kCount) {
    answer.limits = fitting.LimitsOf(filling);
    answer.limited_by = internal::Joined(answer.limits);
  }
  if (in_full && answer.nodes_removed > 0) answer.warnings.push_back(WarningOfRemovedPods(context));
  const bool admission_ends_it =
      answer.sets == fitting.ceiling.sets && fitting.ceiling.is_of_admission;
  if (in_full && !admission_ends_it && fitting.MayGainByPreemption(reachable, answer.limits))
    answer.warnings.emplace_back(internal::kMayPreempt);
  if (question.placement_by) {
    if (filling.per_node.empty())
      filling = PlaceEmptiestFirst(trial, classes, answer.sets, should_stop);
    answer.placement = SumByLabel(context, *question.placement_by, filling.per_node);
  }
  if (should_stop()) return OutOfTime();
  return answer;
}

Trial::Options OptionsFor(const Snapshot& snapshot, const FitQuestion& question,
                          ShouldStop should_stop) {
  return {.nodes = internal::NodesLeft(snapshot, question, should_stop),
          .claims_may_follow = question.claims_may_follow,
          .places_gangs = true};
}

FitAnswer CountOfDaemons(const Trial& trial, const std::vector<internal::DaemonReport>& reports) {
  const internal::RuleContext& context = trial.context();
  FitAnswer answer{.limited_by = {"daemon", "", "the nodes that suit it, each of which has room"},
                   .not_modelled = context.AllNotModelled(),
                   .nodes = static_cast<int32_t>(context.present().Count())};
  answer.nodes_removed =
      static_cast<int32_t>(context.snapshot().nodes->by_name->size()) - answer.nodes;
  for (const internal::DaemonReport& report : reports | std::views::reverse) {
    answer.sets += report.nodes - static_cast<int32_t>(report.without_room.size());
    if (!report.without_room.empty()) answer.limited_by = report.without_room.front().second;
  }
  answer.limits = {answer.limited_by};
  answer.exact =
      answer.not_modelled.empty() && (reports.size() == 1 || answer.limited_by.rule == "daemon");
  return answer;
}

absl::StatusOr<FitAnswer> FitBesideDaemons(const Snapshot& snapshot, FitQuestion question,
                                           ShouldStop should_stop) {
  internal::Daemons daemons(snapshot, question);
  Trial::Options options = OptionsFor(snapshot, question, should_stop);
  options.evicts = true;
  Trial trial(snapshot, daemons.Pods(), std::move(options), should_stop);
  if (should_stop()) return OutOfTime();
  trial.ChangeRoom(
      [&](Room& room) { PlaceAssumed(snapshot, question.assumed, room, should_stop); });
  std::vector<internal::DaemonReport> reports = daemons.Place(trial);
  PLIMSOLL_ASSIGN_OR_RETURN(FitAnswer answer,
                            question.workloads.empty()
                                ? CountOfDaemons(trial, reports)
                                : CountSetsOn(trial, question, daemons.charged(), should_stop));
  for (const internal::DaemonReport& report : reports) {
    if (question.detail != FitQuestion::Detail::kAll) break;
    answer.workloads.insert(
        answer.workloads.begin() + static_cast<ptrdiff_t>(report.workload),
        {.usable_nodes = report.nodes - static_cast<int32_t>(report.without_room.size())});
  }

  const auto may_preempt = [&](const internal::DaemonReport& report) {
    return !report.without_room.empty() &&
           MayHaveVictims(trial, question.workloads.size() + (&report - reports.data()));
  };
  if (std::ranges::any_of(reports, may_preempt))
    answer.warnings.emplace_back(
        "a DaemonSet's pods may preempt others on the nodes that lack room; `plimsoll rollout` "
        "plays that");
  answer.daemons = std::move(reports);
  return answer;
}

}  // namespace

bool internal::HasDaemons(const FitQuestion& question) {
  return std::ranges::any_of(question.workloads,
                             [](const FitWorkload& each) { return each.daemon_set.has_value(); });
}

bool internal::HasGangs(const FitQuestion& question) {
  return !question.within.empty() ||
         std::ranges::any_of(question.workloads,
                             [](const FitWorkload& each) { return !each.pod.gangs.empty(); });
}

absl::StatusOr<FitAnswer> internal::FitAdmitted(const Snapshot& snapshot, AdmittedPod pod,
                                                int32_t most_to_place, ShouldStop should_stop) {
  const FitQuestion question{.workloads = {{pod.profile.name_space}},
                             .detail = FitQuestion::Detail::kLimit,
                             .most_to_place = most_to_place};
  Trial trial(snapshot, {.pods = {std::move(pod)}, .groups = {{}}}, {}, should_stop);
  if (should_stop()) return OutOfTime();
  return CountSetsOn(trial, question, {}, should_stop);
}

absl::StatusOr<FitAnswer> Fit(const Snapshot& snapshot, const FitQuestion& question,
                              ShouldStop should_stop) {
  if (internal::HasDaemons(question)) return FitBesideDaemons(snapshot, question, should_stop);
  Trial trial(snapshot, internal::AdmitWorkloads(snapshot, question.workloads),
              OptionsFor(snapshot, question, should_stop), should_stop);
  if (should_stop()) return OutOfTime();
  trial.ChangeRoom(
      [&](Room& room) { PlaceAssumed(snapshot, question.assumed, room, should_stop); });
  return CountSetsOn(trial, question, question.assumed, should_stop);
}

}  // namespace plimsoll

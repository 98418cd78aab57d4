#include "estimator_core/estimate/fit/fit.h"

#include <algorithm>
#include <utility>

#include "estimator_core/estimate/fit/explain.h"
#include "estimator_core/estimate/fit/limits.h"
#include "estimator_core/estimate/fit/preemption.h"
#include "estimator_core/estimate/fit/prepare.h"
#include "estimator_core/estimate/fit/setting.h"
#include "estimator_core/packing/count_by_domain.h"
#include "estimator_core/packing/simulate.h"
#include "estimator_core/resources/saturating.h"

namespace plimsoll {
namespace {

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

// By arithmetic where the scheduler's choices cannot matter, and otherwise by following them.
Filling Fill(const std::vector<RuledClass>& classes, const Room& room, int32_t limit,
             int32_t most_to_place, ShouldStop should_stop) {
  if (limit == 0) return {.exact = true};
  if (classes.size() == 1) {
    const int64_t per_set = classes[0].pods.replicas;
    if (auto filling =
            CountByDomain(classes[0], room, ClampToCount(absl::int128(limit) * per_set))) {
      filling->sets = static_cast<int32_t>(filling->sets / per_set);
      return *filling;
    }
  }
  std::vector<int32_t> per_node;
  Filling filling = Simulate(classes, room, std::min(limit, most_to_place), should_stop, per_node);
  if (filling.sets == most_to_place && most_to_place < limit) {
    filling.exact = false;
    filling.stopped_by = Reason{"countLimit", "", "where counting stopped; more may fit"};
  }
  return filling;
}

// `filling` stopped at the ceiling or below it. The nodes may have no room for one more either.
std::vector<Reason> LimitsOf(Filling filling, const Ceiling& ceiling,
                             const std::vector<RuledClass>& classes, const Room& room,
                             int32_t most_to_place, ShouldStop should_stop) {
  const int32_t sets = filling.sets;
  std::vector<Reason> limits;
  if (sets == ceiling.sets) {
    limits = ceiling.reasons;
    if (ceiling.leaves_no_node || sets == kMaxCount) return limits;
    filling = Fill(classes, room, sets + 1, most_to_place, should_stop);
  }
  const bool was_cut_short = filling.stopped_by && filling.stopped_by->rule == "countLimit";
  if (was_cut_short && limits.empty()) return {*filling.stopped_by};
  if (was_cut_short || filling.sets > sets) return limits;
  std::ranges::move(internal::LimitsOnNodes(filling, classes, room, should_stop),
                    std::back_inserter(limits));
  return limits.empty() ? ceiling.reasons : limits;
}

// Whether one of the limits lets only one of the pods onto a node, however much room it has.
bool KeepsPodsApart(const std::vector<Reason>& limits) {
  return std::ranges::any_of(limits, [](const Reason& limit) {
    return limit.rule == "podAntiAffinity" || limit.rule == "hostPort";
  });
}

void WarnOfPreemption(Scene& scene, const std::vector<RuledClass>& classes,
                      const std::vector<NodeSet>& reachable, const Room& room, FitAnswer& answer) {
  for (size_t i = 0; i < classes.size(); ++i) {
    if (!internal::MayGainByPreemption(scene, scene.new_pods()[i], classes[i].pods, reachable[i],
                                       room, KeepsPodsApart(answer.limits))) {
      continue;
    }
    answer.warnings.emplace_back(internal::kMayPreempt);
    return;
  }
}

void WarnOfRemovedPods(const Scene& scene, FitAnswer& answer) {
  if (answer.nodes_removed == 0) return;
  NodeSet removed = scene.index().All();
  removed.Remove(scene.present());
  int64_t pods = 0;
  removed.ForEach([&](Slot slot) { pods += std::ssize(scene.snapshot().PodsOn(slot)); });
  answer.warnings.push_back(absl::StrCat("the removed nodes' pods (", pods,
                                         ") were not placed again; their replacements would take "
                                         "some of this room"));
}

}  // namespace

absl::StatusOr<FitAnswer> Fit(const Snapshot& snapshot, const FitQuestion& question,
                              ShouldStop should_stop) {
  Scene scene = SceneFor(snapshot, question, should_stop);
  scene.StopWhen(&should_stop);
  Room room = RoomFor(scene, question, should_stop);
  FitAnswer answer{.nodes = static_cast<int32_t>(scene.present().Count()),
                   .quotas = QuotasFor(scene, question)};
  answer.nodes_removed = static_cast<int32_t>(snapshot.nodes->by_name->size()) - answer.nodes;

  Ceiling ceiling;
  for (const AdmittedPod& pod : scene.new_pods()) {
    if (pod.refusal) ceiling.LowerTo(0, *pod.refusal, /*by_admission=*/true);
  }
  for (const QuotaRoom& quota : answer.quotas)
    ceiling.LowerTo(quota.sets, ReasonFor(quota), /*by_admission=*/true);

  std::vector<RuledClass> classes;
  std::vector<NodeSet> reachable;
  bool stricter_than_scheduler = false;
  for (const AdmittedPod& pod : scene.new_pods()) {
    Prepared prepared = Prepare(scene, pod, question.claims_may_follow, room);
    if (should_stop()) return OutOfTime();
    if (prepared.impossible) ceiling.LowerTo(0, *prepared.impossible, /*by_admission=*/false);
    stricter_than_scheduler |= prepared.stricter_than_scheduler;
    if (question.detail == FitQuestion::Detail::kAll)
      answer.workloads.push_back(ReportOn(pod, prepared, room));
    prepared.ruled.pods.replicas = question.workloads[classes.size()].replicas;
    classes.push_back(std::move(prepared.ruled));
    reachable.push_back(std::move(prepared.reachable));
  }

  const Filling filling = Fill(classes, room, ceiling.sets, question.most_to_place, should_stop);
  answer.sets = filling.sets;
  answer.not_modelled = scene.AllNotModelled();
  answer.exact = filling.exact && !stricter_than_scheduler && answer.not_modelled.empty();
  if (should_stop()) return OutOfTime();
  if (question.detail != FitQuestion::Detail::kCount) {
    answer.limits = LimitsOf(filling, ceiling, classes, room, question.most_to_place, should_stop);
    answer.limited_by = internal::Joined(answer.limits);
  }
  if (question.detail == FitQuestion::Detail::kAll) {
    WarnOfRemovedPods(scene, answer);
    if (answer.sets < ceiling.sets || !ceiling.is_of_admission)
      WarnOfPreemption(scene, classes, reachable, room, answer);
  }

  if (question.placement_by) {
    std::vector<int32_t> per_node;
    Simulate(std::move(classes), room, filling.sets, should_stop, per_node);
    answer.placement = SumBy(scene, *question.placement_by, per_node);
  }
  if (should_stop()) return OutOfTime();
  return answer;
}

}  // namespace plimsoll

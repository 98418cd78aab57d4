#include "estimator_core/estimate/fit/fit.h"

#include <algorithm>
#include <utility>

#include "estimator_core/estimate/fit/explain.h"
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
  Reason reason{"countLimit", "", "the largest count that an answer can carry"};

  void LowerTo(int32_t count, const Reason& why) {
    if (count >= sets) return;
    sets = count;
    reason = why;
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

Reason LimitOf(const Filling& filling, const Ceiling& ceiling,
               const std::vector<RuledClass>& classes, const Room& room) {
  if (filling.sets == ceiling.sets) return ceiling.reason;
  if (filling.stopped_by) return *filling.stopped_by;
  return classes.size() == 1 ? ScarcestResource(classes[0].pods, room)
                             : ScarcestResource(classes, room);
}

}  // namespace

absl::StatusOr<FitAnswer> Fit(const Snapshot& snapshot, const FitQuestion& question,
                              ShouldStop should_stop) {
  Scene scene = SceneFor(snapshot, question);
  Room room = RoomFor(scene, question, should_stop);
  FitAnswer answer{.nodes = static_cast<int32_t>(scene.present().Count()),
                   .quotas = QuotasFor(scene, question)};
  answer.nodes_removed = static_cast<int32_t>(snapshot.nodes->by_name->size()) - answer.nodes;

  Ceiling ceiling;
  for (const AdmittedPod& pod : scene.new_pods()) {
    if (pod.refusal) ceiling.LowerTo(0, *pod.refusal);
  }
  for (const QuotaRoom& quota : answer.quotas) ceiling.LowerTo(quota.sets, ReasonFor(quota));

  std::vector<RuledClass> classes;
  bool stricter_than_scheduler = false;
  for (const AdmittedPod& pod : scene.new_pods()) {
    if (should_stop()) return OutOfTime();
    Prepared prepared = Prepare(scene, pod, question.claims_may_follow, room);
    if (prepared.impossible) ceiling.LowerTo(0, *prepared.impossible);
    stricter_than_scheduler |= prepared.stricter_than_scheduler;
    if (question.detail == FitQuestion::Detail::kAll)
      answer.workloads.push_back(ReportOn(pod, prepared, room));
    prepared.ruled.pods.replicas = question.workloads[classes.size()].replicas;
    classes.push_back(std::move(prepared.ruled));
  }

  const Filling filling = Fill(classes, room, ceiling.sets, question.most_to_place, should_stop);
  answer.sets = filling.sets;
  answer.not_modelled = scene.AllNotModelled();
  answer.exact = filling.exact && !stricter_than_scheduler && answer.not_modelled.empty();
  if (question.detail != FitQuestion::Detail::kCount)
    answer.limited_by = LimitOf(filling, ceiling, classes, room);

  if (question.placement_by) {
    std::vector<int32_t> per_node;
    Simulate(std::move(classes), room, filling.sets, should_stop, per_node);
    answer.placement = SumBy(scene, *question.placement_by, per_node);
  }
  if (should_stop()) return OutOfTime();
  return answer;
}

}  // namespace plimsoll

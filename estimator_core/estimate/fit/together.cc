#include "estimator_core/estimate/fit/together.h"

#include <algorithm>
#include <utility>

#include "estimator_core/estimate/fit/explain.h"
#include "estimator_core/estimate/fit/prepare.h"
#include "estimator_core/estimate/fit/setting.h"
#include "estimator_core/packing/simulate.h"
#include "estimator_core/packing/spreader.h"

namespace plimsoll {
namespace {

// Classes that rules tie to each other or to themselves are placed pod by pod, and the rest in
// bulk.
struct Division {
  std::vector<RuledClass> tied;
  std::vector<PodClass> loose;
};

std::vector<bool> WhichAreTied(const std::vector<RuledClass>& classes) {
  std::vector<bool> is_tied(classes.size());
  for (size_t i = 0; i < classes.size(); ++i) {
    for (const DomainRule& rule : classes[i].rules) {
      is_tied[i] = true;
      for (size_t other = 0; other < classes.size(); ++other) {
        if (rule.counts_class[other]) is_tied[other] = true;
      }
    }
  }
  return is_tied;
}

Division Divide(std::vector<RuledClass> classes) {
  const std::vector<bool> is_tied = WhichAreTied(classes);
  Division division;
  for (size_t i = 0; i < classes.size(); ++i) {
    if (!is_tied[i]) {
      division.loose.push_back(std::move(classes[i].pods));
      continue;
    }
    for (DomainRule& rule : classes[i].rules) {
      const std::vector<bool> counts_class = std::exchange(rule.counts_class, {});
      for (size_t other = 0; other < classes.size(); ++other) {
        if (is_tied[other]) rule.counts_class.push_back(counts_class[other]);
      }
    }
    division.tied.push_back(std::move(classes[i]));
  }
  return division;
}

void Spread(absl::Span<const PodClass* const> classes, Room& room, ShouldStop should_stop,
            TogetherAnswer& answer) {
  Spreader spreader(room);
  for (const PodClass* pods : classes) {
    if (should_stop()) return;
    const int64_t room_for = room.Count(*pods);
    if (room_for < pods->replicas) {
      answer.unplaced += pods->replicas - room_for;
      if (!answer.limited_by) answer.limited_by = ScarcestResource(*pods, room);
    }
    spreader.Place(*pods);
  }
}

// Those with the fewest places to go come first, and the tied ones at the turn of their scarcest.
void Place(Division division, Room& room, ShouldStop should_stop, TogetherAnswer& answer) {
  std::vector<std::pair<int64_t, const PodClass*>> by_room;
  by_room.reserve(division.loose.size());
  for (const PodClass& pods : division.loose) by_room.emplace_back(room.Count(pods), &pods);
  std::ranges::sort(by_room);
  int64_t turn_of_tied = INT64_MAX;
  for (const RuledClass& ruled : division.tied)
    turn_of_tied = std::min(turn_of_tied, room.Count(ruled.pods));
  std::vector<const PodClass*> before;
  std::vector<const PodClass*> after;
  for (const auto& [room_for, pods] : by_room)
    (room_for < turn_of_tied ? before : after).push_back(pods);

  Spread(before, room, should_stop, answer);
  if (!division.tied.empty()) {
    const Leftover left = PlaceOneSet(std::move(division.tied), room, should_stop);
    answer.unplaced += left.pods;
    if (left.pods > 0 && !answer.limited_by)
      answer.limited_by =
          left.stopped_by ? *left.stopped_by : ScarcestResource(*left.of_class, room);
  }
  Spread(after, room, should_stop, answer);
}

}  // namespace

absl::StatusOr<TogetherAnswer> FitTogether(const Snapshot& snapshot,
                                           std::vector<FitWorkload> workloads,
                                           ShouldStop should_stop) {
  TogetherAnswer answer;
  if (workloads.empty()) return answer;
  const FitQuestion question{.workloads = std::move(workloads)};
  Scene scene = SceneFor(snapshot, question);
  scene.StopWhen(&should_stop);
  Room room = RoomFor(scene, question, should_stop);
  for (const QuotaRoom& quota : QuotasFor(scene, question)) {
    if (quota.sets == 0 && !answer.limited_by) answer.limited_by = ReasonFor(quota);
  }

  std::vector<RuledClass> classes;
  for (const AdmittedPod& pod : scene.new_pods()) {
    Prepared prepared = Prepare(scene, pod, /*claims_may_follow=*/false, room);
    if (should_stop()) return OutOfTime();
    if (const std::optional<Reason>& never = pod.refusal ? pod.refusal : prepared.impossible) {
      if (!answer.limited_by) answer.limited_by = never;
      prepared.ruled.pods.eligible = scene.index().None();
    }
    answer.pods += prepared.ruled.pods.replicas = question.workloads[classes.size()].replicas;
    classes.push_back(std::move(prepared.ruled));
  }
  Place(Divide(std::move(classes)), room, should_stop, answer);
  if (should_stop()) return OutOfTime();
  return answer;
}

}  // namespace plimsoll

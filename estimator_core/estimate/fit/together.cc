#include "estimator_core/estimate/fit/together.h"

#include <algorithm>
#include <utility>

#include "estimator_core/estimate/fit/report.h"
#include "estimator_core/estimate/fit/workloads.h"
#include "estimator_core/packing/spreader.h"
#include "estimator_core/search/emptiest_first.h"

namespace plimsoll {
namespace {

using internal::Candidates;
using internal::Trial;

// A class is tied if a rule limits or counts its pods, or if they share a volume or need
// devices. Such pods are placed one by one, and the others in bulk.
std::vector<bool> WhichAreTied(const Trial& trial, const std::vector<Candidates>& classes) {
  std::vector<bool> is_tied(classes.size());
  for (const Candidates& each : classes) {
    if (trial[each.id].has_shared_uses || trial[each.id].devices || !each.rules.empty())
      is_tied[each.id] = true;
    for (const DomainRule* rule : each.rules) {
      for (size_t other = 0; other < classes.size(); ++other) {
        if (rule->counts_class[other]) is_tied[other] = true;
      }
    }
  }
  return is_tied;
}

void PlaceInBulk(Trial& trial, absl::Span<const PodClass* const> classes, ShouldStop should_stop,
                 TogetherAnswer& answer) {
  trial.ChangeRoom([&](Room& room) {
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
  });
}

// The classes with the fewest places to go come first. All tied ones go together, at the turn of
// the one among them that has the fewest.
void PlaceEveryClass(Trial& trial, const std::vector<Candidates>& classes, ShouldStop should_stop,
                     TogetherAnswer& answer) {
  const std::vector<bool> is_tied = WhichAreTied(trial, classes);
  std::vector<Candidates> tied;
  int64_t turn_of_tied = INT64_MAX;
  std::vector<std::pair<int64_t, const PodClass*>> by_room;
  for (const Candidates& each : classes) {
    const int64_t room_for = trial.room().Count(each.pods);
    if (is_tied[each.id]) {
      tied.push_back(each);
      turn_of_tied = std::min(turn_of_tied, room_for);
    } else {
      by_room.emplace_back(room_for, &each.pods);
    }
  }
  std::ranges::sort(by_room);
  std::vector<const PodClass*> before;
  std::vector<const PodClass*> after;
  for (const auto& [room_for, pods] : by_room)
    (room_for < turn_of_tied ? before : after).push_back(pods);

  PlaceInBulk(trial, before, should_stop, answer);
  const internal::Shortfall left = PlaceOneSetEmptiestFirst(trial, tied, should_stop);
  answer.unplaced += left.pods;
  if (left.pods > 0 && !answer.limited_by) {
    answer.limited_by = left.stopped_by
                            ? *left.stopped_by
                            : ScarcestResource(left.of_class->pods, trial.RoomSeenBy(tied));
  }
  PlaceInBulk(trial, after, should_stop, answer);
}

}  // namespace

absl::StatusOr<TogetherAnswer> FitTogether(const Snapshot& snapshot,
                                           std::vector<FitWorkload> workloads,
                                           ShouldStop should_stop) {
  TogetherAnswer answer;
  if (workloads.empty()) return answer;
  const FitQuestion question{.workloads = std::move(workloads)};
  Trial trial(snapshot, internal::AdmitWorkloads(snapshot, question.workloads), {}, should_stop);
  if (should_stop()) return OutOfTime();
  for (const QuotaRoom& quota : QuotasForSet(trial.context(), question.workloads, {})) {
    if (quota.sets == 0 && !answer.limited_by) answer.limited_by = ReasonFor(quota);
  }
  std::vector<Candidates> classes = CandidatesForSet(trial, question.workloads, should_stop);
  for (Candidates& each : classes) {
    answer.pods += each.pods.replicas;
    const std::optional<Reason>& refusal = trial.PodOf(each.id).refusal;
    if (!refusal && !each.impossible) continue;
    if (!answer.limited_by) answer.limited_by = refusal ? refusal : each.impossible;
    each.pods.eligible = snapshot.nodes->None();
  }
  if (!should_stop()) PlaceEveryClass(trial, classes, should_stop, answer);
  if (should_stop()) return OutOfTime();
  return answer;
}

}  // namespace plimsoll

#include "client/autoscaler/remove/remover.h"

#include <map>
#include <utility>

#include "client/autoscaler/remove/node_marks.h"
#include "estimator_core/base/errors.h"

namespace plimsoll::autoscaler {
namespace {

// How long the estimator may take to see the taints and the pods.
constexpr absl::Duration kPatienceWithEstimator = absl::Seconds(30);

}  // namespace

Remover::Remover(const Drain::Setting& setting, int32_t expendable_below, Provider& provider,
                 Memory& memory, Replan replan)
    : setting_(setting),
      expendable_below_(expendable_below),
      provider_(provider),
      memory_(memory),
      replan_(std::move(replan)) {}

std::set<std::string> Remover::NodeNames() const {
  std::set<std::string> names;
  for (const Removal& removal : removals_) names.insert(removal.departure.node().name());
  return names;
}

void Remover::Start(const std::vector<Departure>& departures, absl::Time now) {
  confirm_at_.reset();
  for (const Departure& departure : departures) {
    Removal removal{departure};
    const absl::Status status =
        MarkForDeletion(setting_.api, departure.node(), setting_.options.cordons, now);
    if (status.ok()) {
      setting_.reporter.OnRemovalStarted(departure);
      removals_.push_back(std::move(removal));
    } else {
      Fail(removal, WithContext("cannot taint it", status), now);
    }
  }
}

void Remover::Step(absl::Time now) {
  if (!confirm_at_) confirm_at_ = now + setting_.options.delay_after_taint;
  if (now < *confirm_at_) return;
  const absl::Status confirmed = ConfirmAll(now);
  for (Removal& removal : removals_) {
    if (removal.has_ended) continue;
    if (removal.drain) {
      Advance(removal, now);
    } else if (now >= *confirm_at_ + kPatienceWithEstimator) {
      Fail(removal, WithContext("no fresh plan confirms it", confirmed), now);
    }
  }
  removals_.remove_if([](const Removal& removal) { return removal.has_ended; });
}

absl::Status Remover::ConfirmAll(absl::Time now) {
  if (std::ranges::all_of(removals_, [](const Removal& each) { return each.drain.has_value(); }))
    return absl::OkStatus();
  const std::set<std::string> names = NodeNames();
  PLIMSOLL_ASSIGN_OR_RETURN(const v1::PlanScaleDownResponse plan,
                            replan_({names.begin(), names.end()}));
  std::map<std::string, const v1::PlanScaleDownResponse::Node*> verdicts;
  for (const auto* list : {&plan.removals(), &plan.kept()}) {
    for (const v1::PlanScaleDownResponse::Node& verdict : *list) {
      if (!names.contains(verdict.name())) continue;
      // Until then the plan may move one node's pods to another that goes.
      if (!verdict.to_be_deleted())
        return absl::UnavailableError("the estimator has not seen the taint of " + verdict.name());
      verdicts[verdict.name()] = &verdict;
    }
  }
  absl::Status all;
  for (Removal& removal : removals_) {
    if (removal.drain) continue;
    const auto verdict = verdicts.find(removal.departure.node().name());
    const absl::Status status = verdict == verdicts.end()
                                    ? absl::NotFoundError("the estimator knows no such node")
                                    : Confirm(*verdict->second, removal, now);
    if (absl::IsUnavailable(status)) {
      all.Update(status);
    } else if (!status.ok()) {
      Fail(removal, status, now);
    }
  }
  return all;
}

absl::Status Remover::Confirm(const v1::PlanScaleDownResponse::Node& verdict, Removal& removal,
                              absl::Time now) {
  if (verdict.has_reason())
    return absl::FailedPreconditionError("it is needed after all: " + verdict.reason().message());
  if (removal.departure.is_empty && !verdict.moves().empty())
    return absl::FailedPreconditionError("it is no longer empty");
  std::set<std::string> moved;
  for (const v1::PlanScaleDownResponse::Move& move : verdict.moves())
    moved.insert(absl::StrCat(move.namespace_(), "/", move.pod()));
  PLIMSOLL_ASSIGN_OR_RETURN(const std::vector<RunningPod> pods,
                            PodsOn(setting_.api, verdict.name(), now));
  for (const RunningPod& pod : pods) {
    if (!pod.is_daemon && pod.priority >= expendable_below_ && !moved.contains(pod.Name()))
      return absl::UnavailableError("the estimator has not seen pod " + pod.Name());
  }
  removal.drain.emplace(setting_, pods, now);
  return absl::OkStatus();
}

void Remover::Advance(Removal& removal, absl::Time now) {
  const Departure& departure = removal.departure;
  const absl::StatusOr<bool> is_drained = removal.drain->Step(departure, now);
  if (is_drained.ok() && !*is_drained) return;
  if (!is_drained.ok()) return Fail(removal, is_drained.status(), now);
  const absl::Status deleted = provider_.Delete(departure.group, departure.instance);
  // Only the reply may have been lost. The next round sees which, and undoes the rest if need be.
  if (!deleted.ok()) return NoteFailure(removal, WithContext("cannot delete it", deleted), now);
  GroupMemory& group = memory_.groups[departure.group.name()];
  group.shrunk_at = group.deleted_at[departure.instance.id] = now;
  removal.has_ended = true;
  setting_.reporter.OnRemoved(departure);
}

void Remover::NoteFailure(Removal& removal, const absl::Status& why, absl::Time now) {
  const Departure& departure = removal.departure;
  removal.has_ended = true;
  memory_.removal_failed_at[departure.node().uid()] = now;
  memory_.groups[departure.group.name()].shrink_failed_at = now;
  setting_.reporter.OnRemovalFailed(departure.node(), why);
}

void Remover::Fail(Removal& removal, const absl::Status& why, absl::Time now) {
  // If this fails too, the next round finds the node abandoned.
  ClearMarks(setting_.api, removal.departure.node(), setting_.options.cordons).IgnoreError();
  NoteFailure(removal, why, now);
}

void Remover::Abort(absl::Time now) {
  for (Removal& removal : std::exchange(removals_, {}))
    Fail(removal, absl::CancelledError("the autoscaler is stopping"), now);
}

void Remover::Review(const Assessment& assessment, absl::Time now) {
  for (Removal& removal : removals_) {
    if (std::ranges::none_of(assessment.groups, [&](const GroupState& state) {
          return state.group.name() == removal.departure.group.name() && state.group.CanShrink();
        }))
      Fail(removal, absl::FailedPreconditionError("its node group can no longer shrink"), now);
  }
  removals_.remove_if([](const Removal& removal) { return removal.has_ended; });
}

}  // namespace plimsoll::autoscaler

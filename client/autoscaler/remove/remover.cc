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
  if (const absl::Status deleted = Delete(departure.group, departure.instance, now);
      !deleted.ok()) {
    // The next round sees whether a deletion with no reply has taken hold, and undoes a mark.
    const absl::Status why = WithContext("cannot delete it", deleted);
    return departure.group.shows_deletions || absl::IsUnavailable(deleted)
               ? NoteFailure(removal, why, now)
               : Fail(removal, why, now);
  }
  removal.has_ended = true;
  setting_.reporter.OnRemoved(departure);
}

absl::Status Remover::Delete(const Group& group, const Instance& instance, absl::Time now) {
  if (!group.shows_deletions) {
    const absl::Status noted = NoteDeletion(setting_.api, *instance.node, kDeletionAsked);
    if (!noted.ok()) return absl::CancelledError(noted.message());
  }
  PLIMSOLL_RETURN_IF_ERROR(provider_.Delete(group, instance));
  GroupMemory& memory = memory_.groups[group.name()];
  memory.shrunk_at = memory.deleted_at[instance.id] = now;
  // Without this the group's surplus still shows it.
  if (!group.shows_deletions)
    NoteDeletion(setting_.api, *instance.node, kDeletionAccepted).IgnoreError();
  return absl::OkStatus();
}

absl::Status Remover::KeepPodsOff(const Group& group, const NodeView& node, absl::Time now) {
  PLIMSOLL_RETURN_IF_ERROR(MarkForDeletion(setting_.api, node, setting_.options.cordons, now));
  return group.shows_deletions ? absl::OkStatus()
                               : NoteDeletion(setting_.api, node, kDeletionAccepted);
}

absl::Status Remover::DeleteAgain(const Group& group, const Instance& instance, absl::Time now) {
  const NodeView& node = *instance.node;
  PLIMSOLL_ASSIGN_OR_RETURN(const std::vector<RunningPod> pods,
                            PodsOn(setting_.api, node.name(), now));
  absl::Status status = std::ranges::all_of(pods, &RunningPod::is_daemon)
                            ? Delete(group, instance, now)
                            : absl::FailedPreconditionError("it is no longer empty");
  if (status.ok()) setting_.reporter.OnRemoved({group, instance});
  if (!absl::IsFailedPrecondition(status)) return status;
  memory_.removal_failed_at[node.uid()] = now;
  status.Update(ClearMarks(setting_.api, node, setting_.options.cordons, /*even_if_asked=*/true));
  return status;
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
  ClearMarks(setting_.api, removal.departure.node(), setting_.options.cordons,
             /*even_if_asked=*/true)
      .IgnoreError();
  NoteFailure(removal, why, now);
}

void Remover::Abort(absl::Time now) {
  for (Removal& removal : std::exchange(removals_, {}))
    Fail(removal, absl::CancelledError("the autoscaler is stopping"), now);
}

void Remover::GiveWay(const Group& group, absl::Time now) {
  for (Removal& removal : removals_) {
    if (removal.departure.group.name() == group.name())
      Fail(removal, absl::FailedPreconditionError("its node group is growing"), now);
  }
  removals_.remove_if([](const Removal& removal) { return removal.has_ended; });
}

void Remover::Review(const Assessment& assessment, absl::Time now) {
  for (Removal& removal : removals_) {
    const auto state = std::ranges::find(assessment.groups, removal.departure.group.name(),
                                         [](const GroupState& each) { return each.group.name(); });
    if (state == assessment.groups.end() || !state->group.CanShrink()) {
      Fail(removal, absl::FailedPreconditionError("its node group can no longer shrink"), now);
    } else if (state->lacking > 0) {
      Fail(removal, absl::FailedPreconditionError("its node group is growing"), now);
    }
  }
  removals_.remove_if([](const Removal& removal) { return removal.has_ended; });
}

}  // namespace plimsoll::autoscaler

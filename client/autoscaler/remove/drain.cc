#include "client/autoscaler/remove/drain.h"

#include "absl/strings/match.h"
#include "client/autoscaler/remove/node_marks.h"
#include "estimator_core/base/errors.h"

namespace plimsoll::autoscaler {

Drain::Drain(const Setting& setting, const std::vector<RunningPod>& pods, absl::Time now)
    : setting_(setting), started_at_(now), next_try_at_(now), last_eviction_at_(now) {
  for (const RunningPod& pod : pods) known_uids_.insert(pod.reference.uid);
}

absl::StatusOr<bool> Drain::Step(const Departure& departure, absl::Time now) {
  const absl::StatusOr<std::vector<RunningPod>> pods =
      PodsOn(setting_.api, departure.node().name(), now);
  if (!pods.ok()) {
    if (now < last_eviction_at_ + setting_.options.max_eviction_time) return false;
    return pods.status();
  }
  std::vector<RunningPod> awaited = *pods;
  std::erase_if(awaited, [](const RunningPod& pod) { return pod.is_daemon; });
  if (!awaited.empty()) return EvictAndWait(awaited, now);

  // Daemons go last, since the other pods may need them to the end.
  if (!emptied_at_) {
    emptied_at_ = now;
    EvictDaemons(*pods, departure.is_empty);
  }
  return now >= *emptied_at_ + setting_.options.max_deletion_delay ||
         !IsDeletionDelayed(departure.node());
}

absl::StatusOr<bool> Drain::EvictAndWait(const std::vector<RunningPod>& pods, absl::Time now) {
  for (const RunningPod& pod : pods) {
    if (!known_uids_.contains(pod.reference.uid))
      return absl::FailedPreconditionError("pod " + pod.Name() + " has come to the node");
  }
  const DrainOptions& options = setting_.options;
  if (std::ranges::all_of(pods, &RunningPod::is_terminating)) {
    if (now < last_eviction_at_ + absl::Seconds(options.max_grace_seconds) + absl::Seconds(30))
      return false;
    return absl::DeadlineExceededError("pod " + pods.front().Name() + " has not ended in time");
  }
  const bool is_last_try = now >= started_at_ + options.max_eviction_time;
  if (now < next_try_at_ && !is_last_try) return false;
  next_try_at_ = now + setting_.retry_interval;
  absl::Status refusal = EvictAll(pods, now);
  if (refusal.ok() || !is_last_try) return false;
  setting_.reporter.OnEvictionFailed();
  return refusal;
}

absl::Status Drain::EvictAll(const std::vector<RunningPod>& pods, absl::Time now) {
  absl::Status refusal;
  for (const RunningPod& pod : pods) {
    if (pod.is_terminating) continue;
    const absl::Status status = Evict(setting_.api, pod, setting_.options);
    refusal.Update(WithContext("cannot evict pod " + pod.Name(), status));
    if (status.ok()) {
      last_eviction_at_ = now;
      setting_.reporter.OnEvicted(pod.reference);
    }
  }
  return refusal;
}

void Drain::EvictDaemons(const std::vector<RunningPod>& pods, bool node_was_empty) {
  const bool by_default = node_was_empty ? setting_.options.evicts_daemons_of_empty_nodes
                                         : setting_.options.evicts_daemons_of_occupied_nodes;
  for (const RunningPod& pod : pods) {
    if (!pod.is_terminating && pod.wants_eviction.value_or(by_default) &&
        Evict(setting_.api, pod, setting_.options).ok())
      setting_.reporter.OnEvicted(pod.reference);
  }
}

bool Drain::IsDeletionDelayed(const NodeView& node) {
  const absl::StatusOr<kube::ApiJson> object = setting_.api.Get(NodePath(node));
  if (!object.ok()) return !absl::IsNotFound(object.status());
  for (const auto& annotation : kube::At(*object, {"metadata", "annotations"}).items()) {
    if (absl::StartsWith(annotation.key(), "delay-deletion.cluster-autoscaler.kubernetes.io/"))
      return true;
  }
  return false;
}

}  // namespace plimsoll::autoscaler

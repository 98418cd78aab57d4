#include "client/autoscaler/remove/pods_on_node.h"

#include "estimator_core/base/errors.h"
#include "kube/convert/metadata.h"
#include "kube/convert/scaling_objects.h"
#include "kube/files/bind.h"

namespace plimsoll::autoscaler {

absl::StatusOr<std::vector<RunningPod>> PodsOn(kube::JsonApi& api, const std::string& node,
                                               absl::Time now) {
  std::vector<RunningPod> pods;
  const auto add = [&](const kube::ApiJson& object) {
    k8s::Pod pod;
    PLIMSOLL_RETURN_IF_ERROR(kube::BindJson(object, pod));
    const k8s::ObjectMeta& metadata = pod.metadata();
    const StoredSpec::Role role = kube::StoredSpecOf(pod).role;
    if (role == StoredSpec::Role::kMirror || kube::TimesOf(pod).IsLongGone(now))
      return absl::OkStatus();
    const std::string wish =
        kube::AnnotationOf(metadata, "cluster-autoscaler.kubernetes.io/enable-ds-eviction");
    pods.push_back(
        {.reference = {"v1", "Pod", metadata.namespace_(), metadata.name(), metadata.uid()},
         .is_daemon = role == StoredSpec::Role::kDaemon,
         .wants_eviction = wish.empty() ? std::nullopt : std::optional(wish == "true"),
         .is_terminating = metadata.has_deletion_timestamp(),
         .priority = pod.spec().priority(),
         .grace_seconds = pod.spec().termination_grace_period_seconds()});
    return absl::OkStatus();
  };
  PLIMSOLL_RETURN_IF_ERROR(
      api.List("/api/v1/pods", "", add,
               "status.phase!=Succeeded,status.phase!=Failed,spec.nodeName=" + node));
  return pods;
}

absl::Status Evict(kube::JsonApi& api, const RunningPod& pod, const DrainOptions& options) {
  const kube::ObjectReference& it = pod.reference;
  const kube::ApiJson eviction = {
      {"apiVersion", "policy/v1"},
      {"kind", "Eviction"},
      {"metadata", {{"namespace", it.name_space}, {"name", it.name}}},
      {"deleteOptions",
       {{"gracePeriodSeconds", std::min<int64_t>(pod.grace_seconds, options.max_grace_seconds)},
        {"preconditions", {{"uid", it.uid}}}}}};
  const absl::Status status =
      api.Create(kube::ObjectPath("v1", it.name_space, "pods", it.name) + "/eviction", eviction)
          .status();
  return absl::IsNotFound(status) ? absl::OkStatus() : status;
}

}  // namespace plimsoll::autoscaler

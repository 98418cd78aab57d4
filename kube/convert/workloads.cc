#include "kube/convert/workloads.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "estimator_core/base/errors.h"
#include "kube/convert/field_error.h"
#include "kube/convert/pod_template.h"
#include "proto/k8s/apps.pb.h"

namespace plimsoll::kube {
namespace {

void Fill(const k8s::Pod& pod, v1::Workload& out) {
  *out.mutable_pod_template()->mutable_metadata()->mutable_labels() = pod.metadata().labels();
  *out.mutable_pod_template()->mutable_spec() = pod.spec();
  // A stored pod's node is where the scheduler put it, and says nothing of its copies.
  if (!pod.metadata().uid().empty()) out.mutable_pod_template()->mutable_spec()->clear_node_name();
}

template <typename Replicated>
void Fill(const Replicated& workload, v1::Workload& out) {
  *out.mutable_pod_template() = workload.spec().template_();
  if (workload.spec().has_replicas()) out.set_replicas(workload.spec().replicas());
  if constexpr (std::is_same_v<Replicated, k8s::StatefulSet>) {
    *out.mutable_volume_claim_templates() = workload.spec().volume_claim_templates();
  } else {
    DropPodSetAnnotations(out);
  }
}

void Fill(const k8s::DaemonSet& daemons, v1::Workload& out) {
  *out.mutable_pod_template() = daemons.spec().template_();
  out.set_on_each_node(true);
  DropPodSetAnnotations(out);
}

void Fill(const k8s::Job& job, v1::Workload& out) {
  *out.mutable_pod_template() = job.spec().template_();
  if (job.spec().has_parallelism()) out.set_replicas(job.spec().parallelism());
  if (job.spec().has_completions())
    out.set_replicas(std::min(out.replicas(), job.spec().completions()));
  // The API server adds these, and a Job's anti-affinity often selects by them.
  for (const char* key : {"job-name", "batch.kubernetes.io/job-name"}) {
    out.mutable_pod_template()->mutable_metadata()->mutable_labels()->insert({key, out.name()});
  }
}

void Fill(const k8s::CronJob& job, v1::Workload& out) { Fill(job.spec().job_template(), out); }

template <typename Message>
absl::StatusOr<v1::Workload> Read(Decode decode) {
  Message message;
  PLIMSOLL_RETURN_IF_ERROR(decode(message));
  v1::Workload workload;
  workload.set_namespace_(message.metadata().namespace_());
  workload.set_name(message.metadata().name());
  workload.set_replicas(1);
  Fill(message, workload);
  return workload;
}

}  // namespace

absl::StatusOr<v1::Workload> ReadWorkload(Kind kind, Decode decode) {
  if (kind == Kind::kPod) return Read<k8s::Pod>(decode);
  if (kind == Kind::kStatefulSet) return Read<k8s::StatefulSet>(decode);
  if (kind == Kind::kDaemonSet) return Read<k8s::DaemonSet>(decode);
  if (kind == Kind::kJob) return Read<k8s::Job>(decode);
  if (kind == Kind::kCronJob) return Read<k8s::CronJob>(decode);
  return Read<k8s::ReplicatedWorkload>(decode);
}

bool HasPodSetAnnotations(const v1::Workload& workload) {
  const auto& annotations = workload.pod_template().metadata().annotations();
  return std::any_of(annotations.begin(), annotations.end(),
                     [](const auto& each) { return absl::StartsWith(each.first, kPodSetPrefix); });
}

void DropPodSetAnnotations(v1::Workload& workload) {
  if (!HasPodSetAnnotations(workload)) return;
  auto& annotations = *workload.mutable_pod_template()->mutable_metadata()->mutable_annotations();
  for (auto each = annotations.begin(); each != annotations.end();)
    each = absl::StartsWith(each->first, kPodSetPrefix) ? annotations.erase(each) : std::next(each);
}

absl::Status CheckWorkload(Kind kind, const v1::Workload& workload) {
  PodTemplate converted;
  absl::Status status = ConvertPodTemplate(workload.pod_template(), converted);
  if (kind != Kind::kPod) status = Within("spec.template", status);
  if (kind == Kind::kCronJob) status = Within("spec.jobTemplate", status);
  status.Update(ConvertClaimTemplates("spec.volumeClaimTemplates", workload, converted));
  return status;
}

}  // namespace plimsoll::kube

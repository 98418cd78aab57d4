#include "kube/files/workload_file.h"

#include "estimator_core/base/errors.h"
#include "estimator_core/model/kind.h"
#include "kube/convert/field_error.h"
#include "kube/convert/pod_template.h"
#include "kube/files/bind.h"
#include "kube/files/manifests.h"
#include "proto/k8s/apps.pb.h"

namespace plimsoll::kube {
namespace {

k8s::PodTemplateSpec TemplateOf(const k8s::Pod& pod) {
  k8s::PodTemplateSpec pod_template;
  *pod_template.mutable_metadata() = pod.metadata();
  *pod_template.mutable_spec() = pod.spec();
  return pod_template;
}

// Each replica gets a claim of its own from a claim template, as it does from an ephemeral volume.
k8s::PodTemplateSpec TemplateOf(const k8s::StatefulSet& set) {
  k8s::PodTemplateSpec pod_template = set.spec().template_();
  for (int i = 0; i < set.spec().volume_claim_templates_size(); ++i) {
    pod_template.mutable_spec()->add_volumes()->mutable_inlined()->mutable_ephemeral();
  }
  return pod_template;
}

k8s::PodTemplateSpec TemplateOf(const k8s::CronJob& job) {
  return job.spec().job_template().spec().template_();
}

template <typename Message>
k8s::PodTemplateSpec TemplateOf(const Message& workload) {
  return workload.spec().template_();
}

template <typename Message>
absl::Status Add(const Manifest& manifest, absl::string_view spec_field,
                 std::vector<WorkloadManifest>& out) {
  Message message;
  PLIMSOLL_RETURN_IF_ERROR(Bind(manifest.body, message));
  out.push_back({manifest.kind, message.metadata().name(), message.metadata().namespace_(),
                 TemplateOf(message)});
  // The estimator checks this too, but cannot say where in the file the fault is.
  PodTemplate checked;
  return InManifest(
      manifest, Within(spec_field, ConvertPodTemplate(out.back().pod_template.spec(), checked)));
}

absl::Status AddIfWorkload(const Manifest& manifest, std::vector<WorkloadManifest>& out) {
  constexpr absl::string_view kInTemplate = "spec.template.spec";
  const std::optional<Kind> kind = FindKind(manifest.group, manifest.kind);
  if (kind == Kind::kPod) return Add<k8s::Pod>(manifest, "spec", out);
  if (kind == Kind::kDeployment || kind == Kind::kReplicaSet) {
    return Add<k8s::ReplicatedWorkload>(manifest, kInTemplate, out);
  }
  if (kind == Kind::kStatefulSet) return Add<k8s::StatefulSet>(manifest, kInTemplate, out);
  if (kind == Kind::kJob) return Add<k8s::Job>(manifest, kInTemplate, out);
  if (manifest.group == "batch" && manifest.kind == "CronJob") {
    return Add<k8s::CronJob>(manifest, "spec.jobTemplate.spec.template.spec", out);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<WorkloadManifest>> LoadWorkloadFile(const std::string& path) {
  std::vector<WorkloadManifest> workloads;
  PLIMSOLL_RETURN_IF_ERROR(ForEachManifest(
      path, [&](const Manifest& manifest) { return AddIfWorkload(manifest, workloads); }));
  if (workloads.empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat(path, ": holds no Pod, Deployment, ReplicaSet, StatefulSet, Job or CronJob"));
  }
  return workloads;
}

}  // namespace plimsoll::kube

#include "kube/release/release_files.h"

#include <algorithm>

#include "estimator_core/base/errors.h"
#include "kube/convert/field_error.h"
#include "kube/convert/selectors.h"
#include "kube/convert/workloads.h"
#include "kube/files/bind.h"
#include "kube/files/check_fields.h"
#include "kube/files/workload_file.h"
#include "kube/release/convert.h"
#include "kube/release/hooks.h"
#include "kube/release/template_digest.h"

namespace plimsoll::internal {
namespace {

using kube::Manifest;
using kube::YamlNode;
using Weight = kube::Remark::Weight;

class ReleaseReader {
 public:
  ReleaseReader(const Manifest& manifest, const std::string& home, kube::Remarks& remarks)
      : manifest_(manifest), spec_(manifest.body.At("spec")), home_(home), remarks_(remarks) {}

  template <typename Message>
  absl::StatusOr<bool> Add(google::protobuf::RepeatedPtrField<Message>& all) {
    Message message;
    PLIMSOLL_RETURN_IF_ERROR(Bind(manifest_.body, message, kube::BindAs::kApplied, &remarks_));
    if (message.metadata().name().empty())
      return InManifest(manifest_, kube::FieldError("metadata.name", "is missing"));
    if (message.metadata().namespace_().empty()) message.mutable_metadata()->set_namespace_(home_);
    Put(std::move(message), all, [](const Message& each) {
      return std::pair(each.metadata().namespace_(), each.metadata().name());
    });
    return true;
  }

  absl::StatusOr<bool> AddWorkload(Kind kind, v1::RolloutRequest& request) {
    const std::optional<std::vector<int64_t>> stages =
        StagesOfHook(manifest_.body.At("metadata").At("annotations"), request.workloads_size());
    if (stages && stages->empty()) {
      Remark(Weight::kNote, "is left out, since no install or upgrade runs that hook");
      return true;
    }
    v1::ReleasedWorkload released;
    released.set_kind(manifest_.kind);
    released.set_hook(stages.has_value());
    v1::Workload& workload = *released.mutable_workload();
    PLIMSOLL_ASSIGN_OR_RETURN(workload, ReadAppliedWorkload(kind, manifest_, remarks_));
    if (workload.namespace_().empty()) workload.set_namespace_(home_);
    // Each such object is a new one. With a space, its name is no other's.
    if (const absl::string_view stem = manifest_.body.At("metadata").TextOf("generateName");
        workload.name().empty() && !stem.empty())
      workload.set_name(absl::StrCat(stem, " ", request.workloads_size() + 1));
    if (workload.name().empty())
      return InManifest(manifest_, kube::FieldError("metadata.name", "is missing"));
    PLIMSOLL_RETURN_IF_ERROR(ReadSpec(kind, released));
    for (const int64_t stage : stages.value_or(std::vector<int64_t>{0})) {
      released.set_hook_stage(stage);
      Put(released, *request.mutable_workloads(), [](const v1::ReleasedWorkload& each) {
        return std::tuple(each.kind(), each.workload().namespace_(), each.workload().name());
      });
      // Only these run to an end, and so can run again at a later stage.
      if (kind != Kind::kJob && kind != Kind::kPod) break;
      workload.set_name(workload.name() + " again");
    }
    return true;
  }

 private:
  void Remark(Weight weight, absl::string_view what) {
    remarks_.push_back(
        {weight, absl::StrCat("line ", manifest_.body.line, ": ", manifest_.Title(), " ", what)});
  }

  template <typename Message>
  void Put(Message message, google::protobuf::RepeatedPtrField<Message>& all, auto name_of) {
    const auto earlier = std::ranges::find(all, name_of(message), name_of);
    if (earlier != all.end())
      Remark(Weight::kNote, "is in the files twice; as with kubectl apply, the later one counts");
    *(earlier != all.end() ? &*earlier : all.Add()) = std::move(message);
  }

  absl::Status ReadStrategy(Kind kind, v1::UpdateStrategy& out) {
    const std::string key = kind == Kind::kDeployment ? "strategy" : "updateStrategy";
    if (spec_.Find(kind == Kind::kDeployment ? "updateStrategy" : "strategy") != nullptr)
      Remark(Weight::kDoubt,
             absl::StrCat("has its strategy under the wrong key, where it has no effect; a ",
                          manifest_.kind, " has ", key));
    PLIMSOLL_RETURN_IF_ERROR(CheckFields(spec_.At(key), *out.GetDescriptor()));
    PLIMSOLL_RETURN_IF_ERROR(Bind(spec_.At(key), out, kube::BindAs::kStored, &remarks_));
    if (out.type() == "Recreate" && out.has_rolling_update()) {
      return InManifest(manifest_, kube::FieldError("spec.strategy.rollingUpdate",
                                                    "must not be set with the type Recreate"));
    }
    UpdateStrategy checked;
    return InManifest(manifest_, kube::Within("spec." + key, ConvertStrategy(kind, out, checked)));
  }

  absl::Status CheckSelector(const v1::Workload& workload) {
    k8s::LabelSelector stated;
    LabelSelector selector;
    PLIMSOLL_RETURN_IF_ERROR(Bind(spec_.At("selector"), stated, kube::BindAs::kStored));
    PLIMSOLL_RETURN_IF_ERROR(InManifest(
        manifest_, kube::Within("spec.selector", kube::ConvertLabelSelector(stated, selector))));
    const auto& labels = workload.pod_template().metadata().labels();
    if (PackedLabels(Labels(labels.begin(), labels.end())).Match(selector)) return absl::OkStatus();
    return InManifest(manifest_,
                      kube::FieldError("spec.selector", "does not match the template's labels"));
  }

  absl::Status ReadSpec(Kind kind, v1::ReleasedWorkload& out) {
    const kube::ApiJson spec = JsonOf(spec_);
    if (kind == Kind::kJob || !kube::At(spec, {"replicas"}).is_null())
      out.set_replicas(out.workload().replicas());
    if (out.replicas() < 0)
      return InManifest(manifest_, kube::FieldError("spec.replicas", "must not be negative"));
    if (kind == Kind::kJob && kube::At(spec, {"suspend"}) == true) out.set_replicas(0);
    if (kind == Kind::kCronJob)
      Remark(Weight::kNote,
             "makes no pods during the rollout; `plimsoll fit` tells whether they would fit");
    if (kind != Kind::kDeployment && kind != Kind::kStatefulSet && kind != Kind::kDaemonSet)
      return absl::OkStatus();

    out.set_template_json(
        kube::At(spec, {"template"}).dump(-1, ' ', false, kube::ApiJson::error_handler_t::replace));
    PLIMSOLL_RETURN_IF_ERROR(CheckSelector(out.workload()));
    kube::ApiJson immutable = kube::ApiJson::object();
    for (const char* field : kImmutableFields) immutable[field] = kube::At(spec, {field});
    out.set_immutable_json(immutable.dump(-1, ' ', false, kube::ApiJson::error_handler_t::replace));
    out.set_paused(kind == Kind::kDeployment && kube::At(spec, {"paused"}) == true);
    if (out.paused()) Remark(Weight::kNote, "is paused, so its pods are not replaced");
    out.set_parallel(kube::TextAt(spec, {"podManagementPolicy"}) == "Parallel");
    out.set_first_ordinal(kube::CountAt(spec, {"ordinals", "start"}).value_or(0));
    return ReadStrategy(kind, *out.mutable_strategy());
  }

  const Manifest& manifest_;
  const YamlNode& spec_;
  const std::string& home_;
  kube::Remarks& remarks_;
};

}  // namespace

absl::StatusOr<bool> AddToRelease(const Manifest& manifest, const std::string& home,
                                  v1::RolloutRequest& request, kube::Remarks& remarks) {
  ReleaseReader reader(manifest, home, remarks);
  if (manifest.group == "autoscaling" && manifest.kind == "HorizontalPodAutoscaler")
    return reader.Add(*request.mutable_autoscalers());
  const std::optional<Kind> kind = FindKind(manifest.group, manifest.kind);
  if (kind == Kind::kResourceQuota) return reader.Add(*request.mutable_quotas());
  if (kind == Kind::kLimitRange) return reader.Add(*request.mutable_limit_ranges());
  if (kind == Kind::kPriorityClass) return reader.Add(*request.mutable_priority_classes());
  if (kind == Kind::kRuntimeClass) return reader.Add(*request.mutable_runtime_classes());
  if (kind == Kind::kStorageClass) return reader.Add(*request.mutable_storage_classes());
  if (kind == Kind::kDeviceClass) return reader.Add(*request.mutable_device_classes());
  if (kind == Kind::kResourceClaim) return reader.Add(*request.mutable_resource_claims());
  if (kind == Kind::kResourceClaimTemplate)
    return reader.Add(*request.mutable_resource_claim_templates());
  if (kind == Kind::kPersistentVolumeClaim) return reader.Add(*request.mutable_claims());
  if (kind && (kind == Kind::kDaemonSet || std::ranges::count(kube::kWorkloadKinds, *kind) > 0))
    return reader.AddWorkload(*kind, request);
  return false;
}

}  // namespace plimsoll::internal

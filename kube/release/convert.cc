#include "kube/release/convert.h"

#include <algorithm>
#include <set>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "estimator_core/base/errors.h"
#include "kube/api/names.h"
#include "kube/convert/device_objects.h"
#include "kube/convert/metadata.h"
#include "kube/convert/pod_template.h"
#include "kube/convert/policy_objects.h"
#include "kube/convert/request_limits.h"
#include "kube/convert/scaling_objects.h"
#include "kube/convert/storage_objects.h"
#include "kube/convert/workloads.h"
#include "kube/release/custom_kinds.h"

namespace plimsoll::internal {
namespace {

using kube::Convert;

using kube::FieldError;

absl::Status ConvertCount(absl::string_view field, absl::string_view text, CountOrPercent& out) {
  if (text.empty()) return absl::OkStatus();
  out.is_percent = absl::ConsumeSuffix(&text, "%");
  if (absl::SimpleAtoi(text, &out.value) && out.value >= 0) return absl::OkStatus();
  return FieldError(field, "must be a whole number or a percentage, such as 1 or 25%");
}

absl::Status ConvertRollingUpdate(Kind kind, const v1::UpdateStrategy::RollingUpdate& rolling,
                                  UpdateStrategy& out) {
  if (kind != Kind::kStatefulSet)
    PLIMSOLL_RETURN_IF_ERROR(ConvertCount("maxSurge", rolling.max_surge(), out.max_surge));
  PLIMSOLL_RETURN_IF_ERROR(
      ConvertCount("maxUnavailable", rolling.max_unavailable(), out.max_unavailable));
  if (out.max_unavailable.is_percent && out.max_unavailable.value > 100)
    return FieldError("maxUnavailable", "must not be above 100%");
  if (out.max_unavailable.value == 0 && out.max_surge.value == 0)
    return FieldError("maxUnavailable", "must not be 0 with no maxSurge");
  if (kind == Kind::kDaemonSet && out.max_unavailable.value != 0 && out.max_surge.value != 0)
    return FieldError("maxUnavailable", "must be set to 0 for a DaemonSet with a maxSurge");
  if (rolling.partition() < 0) return FieldError("partition", "must not be negative");
  out.partition = rolling.partition();
  return absl::OkStatus();
}

absl::Status ConvertReleased(const v1::ReleasedWorkload& workload, ReleasedWorkload& out) {
  const auto has_that_name = [&](Kind kind) { return NamesOf(kind).kind == workload.kind(); };
  const auto* const kind = std::ranges::find_if(kube::kWorkloadKinds, has_that_name);
  out = {.kind = kind != kube::kWorkloadKinds.end() ? *kind : Kind::kDaemonSet,
         .name_space = workload.workload().namespace_().empty() ? "default"
                                                                : workload.workload().namespace_(),
         .name = workload.workload().name(),
         .is_parallel = workload.parallel(),
         .first_ordinal = workload.first_ordinal()};
  if (kind == kube::kWorkloadKinds.end() && !has_that_name(Kind::kDaemonSet) &&
      !PlayAsCustomKind(workload.kind(), out))
    return FieldError("kind", Quoted(workload.kind()) + " is no kind of workload");
  out.is_hook = workload.hook() && (out.kind == Kind::kJob || out.kind == Kind::kPod);
  if (out.is_hook) out.stage = workload.hook_stage();
  if (out.name.empty()) return FieldError("workload.name", "is missing");
  if (!kube::IsName(out.name_space))
    return FieldError("workload.namespace", "is not a Kubernetes name");
  if (workload.replicas() < 0) return FieldError("replicas", "must not be negative");
  if (out.first_ordinal < 0 || out.first_ordinal > INT32_MAX / 2)
    return FieldError("first_ordinal", "is out of range");
  if (workload.has_replicas()) out.replicas = workload.replicas();
  // It makes no pod until its time comes.
  if (out.kind == Kind::kCronJob) out.replicas = 0;
  if (out.custom && out.kind == Kind::kDeployment && workload.strategy().type() == kSideBySide) {
    out.strategy = {.type = UpdateStrategy::Type::kSideBySide, .max_surge = {100, true}};
  } else {
    PLIMSOLL_RETURN_IF_ERROR(
        kube::Within("strategy", ConvertStrategy(out.kind, workload.strategy(), out.strategy)));
  }
  if (workload.paused()) out.strategy.type = UpdateStrategy::Type::kOnDelete;
  PLIMSOLL_RETURN_IF_ERROR(
      kube::Within("workload", kube::ConvertWorkload(workload.workload(), out.pod)));
  out.pod.new_claims.clear();
  if (out.kind == Kind::kDaemonSet)
    AddDaemonTolerations(workload.workload().pod_template().spec(), out.pod);
  return absl::OkStatus();
}

template <typename Message, typename Object>
absl::Status ConvertAll(absl::string_view field,
                        const google::protobuf::RepeatedPtrField<Message>& messages,
                        std::vector<Object>& out) {
  PLIMSOLL_RETURN_IF_ERROR(kube::CheckLimit(field, messages.size(), kube::kMaxPlannedWorkloads));
  return kube::ForEachItem(field, messages, [&](const Message& stated) {
    if (stated.metadata().name().empty()) return FieldError("metadata.name", "is missing");
    if constexpr (std::is_same_v<Object, ResourceQuota>) {
      Message enforced = stated;
      *enforced.mutable_status()->mutable_hard() = stated.spec().hard();
      return Convert(enforced, out.emplace_back());
    } else {
      return Convert(stated, out.emplace_back());
    }
  });
}

absl::Status AddAutoscaler(const k8s::HorizontalPodAutoscaler& autoscaler, Release& release) {
  const k8s::HorizontalPodAutoscaler::Spec& spec = autoscaler.spec();
  if (spec.min_replicas() < 0 || spec.max_replicas() < std::max(spec.min_replicas(), 1))
    return FieldError("spec.maxReplicas", "must be positive, and no lower than minReplicas");
  for (ReleasedWorkload& workload : release.workloads) {
    if (workload.name == spec.scale_target_ref().name() &&
        KindOf(workload) ==
            KindOf(spec.scale_target_ref().api_version(), spec.scale_target_ref().kind()) &&
        workload.name_space == kube::NamespaceOf(autoscaler.metadata())) {
      workload.autoscaler = {spec.min_replicas(), spec.max_replicas()};
    }
  }
  return absl::OkStatus();
}

}  // namespace

std::string KindOf(const ReleasedWorkload& workload) {
  return workload.custom ? kube::FullNameOf({workload.custom->group, workload.custom->kind})
                         : std::string(NamesOf(workload.kind).kind);
}

std::string KindOf(absl::string_view api_version, const std::string& kind) {
  const std::string group = kube::GroupOf(api_version);
  return absl::StrContains(group, '.') ? kube::FullNameOf({group, kind}) : kind;
}

absl::Status ConvertStrategy(Kind kind, const v1::UpdateStrategy& strategy, UpdateStrategy& out) {
  using Type = UpdateStrategy::Type;
  const bool is_deployment = kind == Kind::kDeployment;
  if (!is_deployment && kind != Kind::kStatefulSet && kind != Kind::kDaemonSet) {
    out = {.type = Type::kOnDelete, .max_unavailable = {1}};
    return absl::OkStatus();
  }
  out = is_deployment ? UpdateStrategy{.max_surge = {25, true}, .max_unavailable = {25, true}}
                      : UpdateStrategy{.max_unavailable = {1}};
  const char* other = is_deployment ? "Recreate" : "OnDelete";
  if (strategy.type() == other) {
    out.type = is_deployment ? Type::kRecreate : Type::kOnDelete;
    return absl::OkStatus();
  }
  if (!strategy.type().empty() && strategy.type() != "RollingUpdate")
    return FieldError(
        "type", absl::StrCat(Quoted(strategy.type()), " is not one of RollingUpdate, ", other));
  return kube::Within("rollingUpdate", ConvertRollingUpdate(kind, strategy.rolling_update(), out));
}

absl::StatusOr<Release> ConvertRelease(const v1::RolloutRequest& request, ShouldStop should_stop) {
  Release release;
  if (request.workloads().empty()) return FieldError("workloads", "is missing");
  PLIMSOLL_RETURN_IF_ERROR(
      kube::CheckLimit("workloads", request.workloads_size(), kube::kMaxPlannedWorkloads));
  std::set<std::tuple<std::string, std::string, std::string>> names;
  const auto add = [&](const v1::ReleasedWorkload& each) {
    if (should_stop()) return absl::OkStatus();
    ReleasedWorkload& added = release.workloads.emplace_back();
    PLIMSOLL_RETURN_IF_ERROR(ConvertReleased(each, added));
    return names.emplace(KindOf(added), added.name_space, added.name).second
               ? absl::OkStatus()
               : FieldError("workload.name", "is that of an earlier one");
  };
  PLIMSOLL_RETURN_IF_ERROR(kube::ForEachItem("workloads", request.workloads(), add));
  if (should_stop()) return OutOfTime();
  PLIMSOLL_RETURN_IF_ERROR(ConvertAll("quotas", request.quotas(), release.quotas));
  PLIMSOLL_RETURN_IF_ERROR(
      ConvertAll("limit_ranges", request.limit_ranges(), release.limit_ranges));
  PLIMSOLL_RETURN_IF_ERROR(
      ConvertAll("priority_classes", request.priority_classes(), release.priority_classes));
  PLIMSOLL_RETURN_IF_ERROR(
      ConvertAll("runtime_classes", request.runtime_classes(), release.runtime_classes));
  PLIMSOLL_RETURN_IF_ERROR(
      ConvertAll("storage_classes", request.storage_classes(), release.storage_classes));
  PLIMSOLL_RETURN_IF_ERROR(ConvertAll("claims", request.claims(), release.claims));
  PLIMSOLL_RETURN_IF_ERROR(
      ConvertAll("device_classes", request.device_classes(), release.device_classes));
  PLIMSOLL_RETURN_IF_ERROR(
      ConvertAll("resource_claims", request.resource_claims(), release.resource_claims));
  PLIMSOLL_RETURN_IF_ERROR(ConvertAll("resource_claim_templates",
                                      request.resource_claim_templates(),
                                      release.resource_claim_templates));
  PLIMSOLL_RETURN_IF_ERROR(
      kube::CheckLimit("autoscalers", request.autoscalers_size(), kube::kMaxPlannedWorkloads));
  PLIMSOLL_RETURN_IF_ERROR(
      kube::ForEachItem("autoscalers", request.autoscalers(),
                        [&](const auto& each) { return AddAutoscaler(each, release); }));
  return release;
}

}  // namespace plimsoll::internal

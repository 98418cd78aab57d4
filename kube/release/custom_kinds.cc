#include "kube/release/custom_kinds.h"

#include <algorithm>
#include <array>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"
#include "kube/kinds/field_reader.h"
#include "kube/release/convert.h"
#include "kube/release/template_digest.h"

namespace plimsoll::internal {
namespace {

using kube::Field;

// Says an object's strategy as that of the kind that it is played as. Each reader returns where in
// the object that strategy is.
class StrategyReader : public kube::FieldReader {
 public:
  StrategyReader(const kube::KeptObject& object, v1::ReleasedWorkload& out)
      : FieldReader(object.manifest().Title(), /*is_applied=*/true),
        spec_(Field(*object.body)["spec"]),
        out_(out) {}

  Field ArgoRollout() {
    out_.set_paused(Truth(spec_["paused"]));
    const Field blue_green = spec_["strategy.blueGreen"];
    const Field canary = spec_["strategy.canary"];
    if (blue_green.is_set() == canary.is_set())
      Fail(spec_["strategy"], "needs one of canary and blueGreen");
    const Field own = blue_green.is_set() ? blue_green : canary;
    if (blue_green.is_set() || canary["trafficRouting"].is_set()) {
      out_.mutable_strategy()->set_type(kSideBySide);
    } else {
      Rolling(canary, "25%", "25%");
    }
    LeaveOut(Truth(canary["dynamicStableScale"]),
             "dynamicStableScale, which is played as if the stable pods all stayed");
    LeaveOut(own["antiAffinity.requiredDuringSchedulingIgnoredDuringExecution"].is_set(),
             "the anti-affinity between a Rollout's revisions");
    for (const Field& step : Items(canary["steps"])) {
      LeaveOut(step["experiment"].is_set(), "the pods of a Rollout's experiments");
      LeaveOut(step["setCanaryScale.replicas"].is_set(), "a Rollout's setCanaryScale");
    }
    const absl::string_view scale_down = spec_["workloadRef.scaleDown"].text();
    LeaveOut(!scale_down.empty() && scale_down != "never",
             "the scaling down of a Rollout's workloadRef");
    return own;
  }

  Field CloneSet() {
    const Field own = spec_["updateStrategy"];
    // Its v1beta1 has these one level down.
    const Field rolling = own["rollingUpdate"].is_set() ? own["rollingUpdate"] : own;
    Rolling(rolling, "0", "20%");
    out_.set_paused(Truth(rolling["paused"]) || own["type"].text() == "OnDelete");
    InPlace(own["type"]);
    InPlace(rolling["podUpdatePolicy"]);
    const std::string partition = Text(rolling["partition"]);
    LeaveOut(!partition.empty() && partition != "0" && partition != "0%",
             "a CloneSet's partition, which is played as 0");
    return rolling;
  }

  Field KruiseStatefulSet() {
    const Field own = spec_["updateStrategy"];
    PartlyInto(own, *out_.mutable_strategy());
    out_.set_paused(Truth(own["rollingUpdate.paused"]));
    out_.set_parallel(spec_["podManagementPolicy"].text() == "Parallel");
    out_.set_first_ordinal(static_cast<int32_t>(Count(spec_["ordinals.start"], 0)));
    InPlace(own["rollingUpdate.podUpdatePolicy"]);
    LeaveOut(own["rollingUpdate.unorderedUpdate"].is_set(), "a StatefulSet's unorderedUpdate");
    return own;
  }

  Field DeploymentConfig() {
    const Field own = spec_["strategy"];
    const Field rolling = own["rollingParams"];
    const std::string type = Text(own["type"]);
    if (!type.empty() && type != "Rolling" && type != "Recreate" && type != "Custom")
      Fail(own["type"], Quoted(type) + " is not one of Rolling, Recreate, Custom");
    const char* usual =
        rolling["maxSurge"].is_set() || rolling["maxUnavailable"].is_set() ? "0" : "25%";
    Rolling(rolling, usual, usual);
    if (type == "Recreate") out_.mutable_strategy()->set_type(type);
    LeaveOut(type == "Custom", "a Custom strategy, which is played as a rolling one");
    LeaveOut(true, "a DeploymentConfig's deployer and hook pods");
    out_.set_paused(Truth(spec_["paused"]));
    return own;
  }

 private:
  void Rolling(const Field& stated, const char* surge, const char* unavailable) {
    v1::UpdateStrategy::RollingUpdate& rolling = *out_.mutable_strategy()->mutable_rolling_update();
    rolling.set_max_surge(stated["maxSurge"].is_set() ? Text(stated["maxSurge"]) : surge);
    rolling.set_max_unavailable(stated["maxUnavailable"].is_set() ? Text(stated["maxUnavailable"])
                                                                  : unavailable);
  }
  void InPlace(const Field& policy) {
    LeaveOut(absl::StartsWith(policy.text(), "InPlace"),
             "updates in place, which are played as replacements");
  }
  void LeaveOut(bool applies, const char* what) {
    if (applies) out_.mutable_workload()->add_not_modelled(what);
  }

  const Field spec_;
  v1::ReleasedWorkload& out_;
};

struct KnownController {
  absl::string_view kind;
  Kind played_as;
  const char* revision_label;
  Field (StrategyReader::*read)();
};

constexpr auto kKnownControllers = std::to_array<KnownController>({
    {"Rollout.argoproj.io", Kind::kDeployment, "rollouts-pod-template-hash",
     &StrategyReader::ArgoRollout},
    {"CloneSet.apps.kruise.io", Kind::kDeployment, "controller-revision-hash",
     &StrategyReader::CloneSet},
    {"StatefulSet.apps.kruise.io", Kind::kStatefulSet, "controller-revision-hash",
     &StrategyReader::KruiseStatefulSet},
    {"DeploymentConfig.apps.openshift.io", Kind::kDeployment, "deployment",
     &StrategyReader::DeploymentConfig},
});

// Null if there is none.
const KnownController* ControllerOf(const kube::GroupKind& type) {
  const std::string kind = kube::FullNameOf(type);
  const auto* found =
      std::ranges::find(kKnownControllers, absl::string_view(kind), &KnownController::kind);
  return found == kKnownControllers.end() ? nullptr : found;
}

absl::Status ReadUpdate(const kube::KeptObject& object, const KnownController& controller,
                        const kube::CountedWorkload::Part& part, v1::ReleasedWorkload& out) {
  if (!Field(*object.body)["spec.replicas"].is_set()) out.clear_replicas();
  if (part.written != nullptr) {
    out.set_template_json(
        JsonOf(*part.written).dump(-1, ' ', false, kube::ApiJson::error_handler_t::replace));
  }
  StrategyReader reader(object, out);
  const Field strategy = (reader.*controller.read)();
  UpdateStrategy checked;
  if (const absl::Status status = ConvertStrategy(controller.played_as, out.strategy(), checked);
      !status.ok() && out.strategy().type() != kSideBySide)
    reader.Fail(strategy, status.message());
  return WithContext(object.file, reader.status());
}

void AddKedaRange(const kube::CountedWorkload& scaler, v1::RolloutRequest& request) {
  const kube::CountedWorkload::Steering& steers = *scaler.steers;
  k8s::HorizontalPodAutoscaler& autoscaler = *request.add_autoscalers();
  autoscaler.mutable_metadata()->set_namespace_(scaler.name_space);
  autoscaler.mutable_metadata()->set_name(steers.autoscaler);
  k8s::HorizontalPodAutoscaler::Spec& spec = *autoscaler.mutable_spec();
  spec.mutable_scale_target_ref()->set_api_version(steers.type.group + "/v1");
  spec.mutable_scale_target_ref()->set_kind(steers.type.kind);
  spec.mutable_scale_target_ref()->set_name(steers.name);
  spec.set_min_replicas(steers.min);
  spec.set_max_replicas(std::max(steers.max, 1));
}

// The name of a part is that of its object, a slash, and its role.
absl::string_view ObjectNameIn(absl::string_view name) { return name.substr(0, name.find('/')); }

}  // namespace

bool PlayAsCustomKind(const std::string& kind, ReleasedWorkload& workload) {
  const absl::StatusOr<kube::GroupKind> type = kube::ParseGroupKind(kind);
  if (!type.ok() || !absl::StrContains(type->group, '.')) return false;
  const KnownController* controller = ControllerOf(*type);
  workload.kind = controller != nullptr ? controller->played_as : Kind::kJob;
  workload.custom = {.group = type->group,
                     .kind = type->kind,
                     .name = std::string(ObjectNameIn(workload.name)),
                     .revision_label = controller != nullptr ? controller->revision_label : ""};
  return true;
}

bool HasKnownController(const kube::GroupKind& type) { return ControllerOf(type) != nullptr; }

absl::Status AddCustomToRelease(const kube::KeptObject& object,
                                const kube::CountedWorkload& workload, v1::RolloutRequest& request,
                                kube::Remarks& remarks) {
  if (workload.is_proxy()) {
    AddKedaRange(workload, request);
    return absl::OkStatus();
  }
  const Field root(*object.body);
  const auto tell = [&](absl::string_view what) {
    remarks.push_back(
        {kube::Remark::Weight::kNote,
         absl::StrCat(object.file, ": line ", root.line(), ": ", workload.Title(), " ", what)});
  };
  const absl::string_view hook = root["metadata.annotations"].Key("helm.sh/hook").text();
  if (!hook.empty() && !absl::StrContains(hook, "install") && !absl::StrContains(hook, "upgrade")) {
    tell("is left out, since no install or upgrade runs that hook");
    return absl::OkStatus();
  }
  std::string name = workload.name;
  // Each such object is a new one. With a space, its name is no other's.
  if (const absl::string_view stem = root["metadata.generateName"].text();
      name.empty() && !stem.empty())
    name = absl::StrCat(stem, " ", request.workloads_size() + 1);
  if (name.empty())
    return WithContext(object.file, kube::ErrorAtLine(root.line(), "metadata.name: is missing"));

  const std::string kind = kube::FullNameOf(workload.type);
  auto& all = *request.mutable_workloads();
  const auto earlier =
      std::remove_if(all.begin(), all.end(), [&](const v1::ReleasedWorkload& each) {
        return each.kind() == kind && each.workload().namespace_() == workload.name_space &&
               ObjectNameIn(each.workload().name()) == name;
      });
  if (earlier != all.end())
    tell("is in the files twice; as with kubectl apply, the later one counts");
  all.erase(earlier, all.end());

  const bool is_suspended =
      root["spec.suspend"].text() == "true" || root["spec.runPolicy.suspend"].text() == "true";
  if (is_suspended) tell("is suspended, so it makes no pods");
  const KnownController* controller = ControllerOf(workload.type);
  for (const kube::CountedWorkload::Part& part : workload.parts) {
    v1::ReleasedWorkload& released = *all.Add();
    released.set_kind(kind);
    *released.mutable_workload() = part.workload;
    released.mutable_workload()->set_name(workload.parts.size() == 1 ? name
                                                                     : name + "/" + part.role);
    const int64_t pods = is_suspended ? 0 : int64_t{part.workload.replicas()} * workload.replicas;
    released.set_replicas(static_cast<int32_t>(std::min<int64_t>(pods, INT32_MAX)));
    if (controller == nullptr) continue;
    PLIMSOLL_RETURN_IF_ERROR(ReadUpdate(object, *controller, part, released));
    if (released.paused()) tell("is paused, so its pods are not replaced");
  }
  return absl::OkStatus();
}

}  // namespace plimsoll::internal

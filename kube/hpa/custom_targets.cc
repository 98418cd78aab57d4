#include "kube/hpa/custom_targets.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"
#include "kube/convert/pod_template.h"
#include "kube/convert/workloads.h"
#include "kube/hpa/spec.h"
#include "kube/kinds/read_workload.h"

namespace plimsoll::kube {
namespace {

using ScaledPart = CountedWorkload::Part;

// A dump's Deployments and the like, which are kept only as targets.
class TargetsAsObjects final : public ObjectSource {
 public:
  explicit TargetsAsObjects(const HpaObjects& objects) : objects_(objects) {}

  absl::StatusOr<std::vector<KeptObject>> List(const ObjectQuery& query) override {
    std::vector<KeptObject> found;
    const auto target =
        objects_.targets.find({query.name_space, query.type.group, query.type.kind, query.name});
    if (query.type.group != "apps" || target == objects_.targets.end()) return found;
    ApiJson object = ToManifest(target->second);
    object["metadata"] = {{"namespace", query.name_space}, {"name", query.name}};
    found.push_back(KeptObject::From(query.type, object));
    return found;
  }

 private:
  const HpaObjects& objects_;
};

bool HasAutoscaler(const CountedWorkload& scaler, const HpaObjects& objects) {
  const CountedWorkload::Steering& steers = *scaler.steers;
  const HpaObjects::TargetKey target = {scaler.name_space, steers.type.group, steers.type.kind,
                                        steers.name};
  return std::ranges::any_of(objects.autoscalers, [&](const auto& each) {
    return HpaObjects::KeyOf(each.first.first, each.second.spec().scale_target_ref()) == target;
  });
}

void AddScaler(const KeptObject& object, ObjectSource& source, HpaObjects& objects) {
  const bool is_job = object.type.kind == "ScaledJob";
  const HpaObjects::Key usual = {object.name_space, (is_job ? "" : "keda-hpa-") + object.name};
  if (!is_job && (objects.autoscalers.contains(usual) || objects.set_aside.contains(usual))) return;
  Remarks remarks;
  absl::StatusOr<CountedWorkload> scaler =
      ReadCustomWorkload(object, *objects.kinds, source, remarks);
  if (!scaler.ok()) {
    objects.unread_scalers[usual] =
        absl::StrCat(object.type.kind, " ", Quoted(object.name_space + "/" + object.name),
                     " cannot be read (", scaler.status().message(), ")");
  } else if (scaler->steers && !HasAutoscaler(*scaler, objects)) {
    objects.scalers.push_back(*std::move(scaler));
  }
}

// The parts of one replica.
std::vector<ScaledPart> ScaledPartsOf(const CountedWorkload& workload, int32_t& replicas) {
  replicas = workload.replicas;
  if (!workload.is_whole) return workload.parts;
  const auto scaled = std::ranges::find(workload.parts, workload.scaled_role, &ScaledPart::role);
  if (workload.scaled_role.empty() || scaled == workload.parts.end()) return {};
  ScaledPart part = *scaled;
  replicas = part.workload.replicas();
  part.workload.set_replicas(1);
  return {part};
}

absl::Status ConvertReplica(const CountedWorkload& workload, std::vector<ScaledPart> parts,
                            std::vector<FitWorkload>& out) {
  if (parts.empty())
    return absl::NotFoundError(
        absl::StrCat(workload.Title(), " has no pods that its replicas count"));
  for (ScaledPart& part : parts) {
    v1::Workload& pods = part.workload;
    if (!workload.estimate.empty()) pods.add_not_modelled(workload.estimate + " (an estimate)");
    if (HasPodSetAnnotations(pods)) pods.add_not_modelled("Kueue's topology annotations");
    DropPodSetAnnotations(pods);
    FitWorkload& added = out.emplace_back();
    added.name_space = workload.name_space;
    added.replicas = pods.replicas();
    PLIMSOLL_RETURN_IF_ERROR(ConvertWorkload(pods, added.pod));
  }
  return absl::OkStatus();
}

}  // namespace

void AddScalers(ObjectSource& source, const std::string& name_space, HpaObjects& objects) {
  for (const char* kind : {"ScaledObject", "ScaledJob"}) {
    const absl::StatusOr<std::vector<KeptObject>> found =
        source.List({{"keda.sh", kind}, name_space});
    if (!found.ok()) {
      objects.warnings.push_back(
          absl::StrCat("KEDA's ", kind, "s are left out: ", found.status().message()));
      continue;
    }
    for (const KeptObject& object : *found) AddScaler(object, source, objects);
  }
}

void ReadKeptObjects(const std::string& name_space, HpaObjects& objects) {
  TargetsAsObjects targets(objects);
  ObjectChain source(objects.kept, targets);
  for (const auto& [key, autoscaler] : objects.autoscalers) {
    const k8s::ObjectName& name = autoscaler.spec().scale_target_ref();
    const absl::StatusOr<KeptObject> object =
        objects.kept.Get({GroupOf(name.api_version()), name.kind()}, key.first, name.name());
    if (object.ok()) objects.AddCustomTarget(*object, source);
  }
  AddScalers(source, name_space, objects);
}

absl::StatusOr<hpa::ScaleTarget> ConvertCustomTarget(const CountedWorkload& workload,
                                                     const k8s::ScaleTarget* known) {
  int32_t replicas = 0;
  const std::vector<ScaledPart> parts = ScaledPartsOf(workload, replicas);
  k8s::ScaleTarget stated;
  stated.mutable_spec()->set_replicas(replicas);
  stated.mutable_status()->set_replicas(replicas);
  if (known != nullptr) stated = *known;
  k8s::ScaleTarget::Spec& spec = *stated.mutable_spec();
  if (!parts.empty()) {
    *spec.mutable_template_() = parts[0].workload.pod_template();
    spec.mutable_selector()->mutable_match_labels()->insert(parts[0].identity.begin(),
                                                            parts[0].identity.end());
  }
  PLIMSOLL_ASSIGN_OR_RETURN(hpa::ScaleTarget target, ConvertTarget(stated, workload.name));
  const absl::Status status = ConvertReplica(workload, parts, target.replica.pods);
  target.pod = status.ok() ? absl::StatusOr<PodTemplate>(target.replica.pods[0].pod) : status;
  // A LeaderWorkerSet's selector is of its leaders, whose label a template for all pods lacks.
  int64_t selected = 0;
  for (const ScaledPart& part : parts) {
    if (PackedLabels::From(part.workload.pod_template().metadata().labels()).Match(target.selector))
      selected += part.workload.replicas();
  }
  target.replica.selected = std::max<int64_t>(selected, 1);
  return target;
}

hpa::Autoscaler AutoscalerFor(const CountedWorkload& scaler) {
  const CountedWorkload::Steering& steers = *scaler.steers;
  hpa::Autoscaler autoscaler{.name_space = scaler.name_space,
                             .name = steers.autoscaler,
                             .target_name = absl::StrCat(steers.type.kind, "/", steers.name),
                             .target = ConvertCustomTarget(scaler, nullptr),
                             .min_replicas = steers.min,
                             .max_replicas = steers.max};
  if (autoscaler.target.ok()) autoscaler.target->replica.has_no_count = !scaler.is_proxy();
  return autoscaler;
}

}  // namespace plimsoll::kube

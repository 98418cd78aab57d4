// Argo's and KEDA's kinds, which may take their pods from another workload and set its replicas.
#include <algorithm>

#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"
#include "kube/convert/workloads.h"
#include "kube/kinds/arithmetic.h"
#include "kube/kinds/read_workload.h"

namespace plimsoll::kube {
namespace {

GroupKind TypeIn(ObjectReader& reader, const Field& reference) {
  const std::string version = reader.Text(reference["apiVersion"]);
  const std::string kind = reader.Text(reference["kind"]);
  if (kind == "PodTemplate") return {"", kind};
  return {version.empty() ? "apps" : GroupOf(version), kind.empty() ? "Deployment" : kind};
}

// A Deployment, a ReplicaSet, a StatefulSet or a PodTemplate.
CountedWorkload ReadReferred(ObjectReader& reader, const KeptObject& object) {
  const bool is_bare = object.type.kind == "PodTemplate";
  KindEntry entry{.type = object.type,
                  .replicas = CountRule{{.path = "replicas", .by_default = 1}},
                  .pods = {{.templates = {"template"}, .claim_templates = "volumeClaimTemplates"}}};
  ObjectReader other(object, entry, reader.table(), reader.others());
  if (is_bare) {
    CountedWorkload::Part& part = other.out.parts.emplace_back();
    other.ReadTemplate(other.root()["template"], part);
    part.workload.set_replicas(1);
  } else {
    other.ReadParts();
  }
  reader.TakeFrom(other);
  return std::move(other.out);
}

CountedWorkload::Steering KedaRange(ObjectReader& reader) {
  const int64_t most = reader.Count(reader.Follow(reader.spec(), "maxReplicaCount"), 100);
  return {.min = static_cast<int32_t>(std::min<int64_t>(reader.out.replicas, most)),
          .max = static_cast<int32_t>(most)};
}

}  // namespace

void ReadArgoRollout(ObjectReader& reader) {
  const Field reference = reader.Follow(reader.spec(), "workloadRef");
  if (!reference.is_set()) {
    reader.ReadParts();
    return;
  }
  const GroupKind type = TypeIn(reader, reference);
  if (type.kind != "PodTemplate" && type != GroupKind{"apps", "Deployment"} &&
      type != GroupKind{"apps", "ReplicaSet"})
    reader.Fail(reference, "must be a Deployment, a ReplicaSet or a PodTemplate");
  const std::optional<KeptObject> source = reader.Referred(reference, type);
  if (!source) return;
  reader.out.parts = ReadReferred(reader, *source).parts;
  const std::string scale_down = reader.Text(reference["scaleDown"]);
  if (scale_down == "onsuccess" || scale_down == "progressively")
    reader.out.steers = {.type = type, .name = source->name};
}

void ReadScaledObject(ObjectReader& reader) {
  const Field reference = reader.Required(reader.Follow(reader.spec(), "scaleTargetRef"));
  CountedWorkload::Steering steering = KedaRange(reader);
  steering.type = TypeIn(reader, reference);
  steering.autoscaler = reader.Text(reader.spec()["advanced.horizontalPodAutoscalerConfig.name"]);
  if (steering.autoscaler.empty()) steering.autoscaler = "keda-hpa-" + reader.out.name;
  if (steering.type.group == "keda.sh") reader.Fail(reference, "cannot be one of KEDA's own kinds");
  const std::optional<KeptObject> object = reader.Referred(reference, steering.type);
  if (!object) return;
  steering.name = object->name;

  // Its remarks are made where it is read for its own sake.
  Remarks remarks;
  const absl::StatusOr<CountedWorkload> target =
      steering.type.group == "apps"
          ? ReadReferred(reader, *object)
          : ReadCustomWorkload(*object, reader.table(), reader.others(), remarks);
  if (!target.ok()) return reader.FailToFollow(reference, target.status().message());
  if (target->is_whole)
    return reader.FailToFollow(reference, target->Title() + " has no replicas of its own to scale");
  CountedWorkload& out = reader.out;
  out.unit = target->unit;
  out.estimate = target->estimate;
  out.parts = target->parts;
  out.replicas = target->replicas;
  // A StatefulSet's claims are named after it.
  if (out.parts.size() == 1) out.parts[0].workload.set_name(target->name);
  if (steering.type.kind == "Deployment" && !out.parts.empty())
    DropPodSetAnnotations(out.parts[0].workload);
  out.steers = std::move(steering);
}

void ReadScaledJob(ObjectReader& reader) {
  reader.ReadParts();
  CountedWorkload::Steering& steering = reader.out.steers.emplace(KedaRange(reader));
  steering.type = reader.out.type;
  steering.name = steering.autoscaler = reader.out.name;
  reader.out.replicas = steering.min;
}

}  // namespace plimsoll::kube

#include "client/descheduler/binding.h"

#include <algorithm>

#include "estimator_core/base/errors.h"
#include "kube/convert/cluster_objects.h"
#include "kube/convert/field_error.h"

namespace plimsoll::descheduler {
namespace {

using kube::ApiJson;
using kube::At;
using kube::CountAt;
using kube::ItemsAt;
using kube::TextAt;

constexpr const char* kPlacement = "policy.karmada.io/applied-placement";

// Null if Karmada has not scheduled the binding yet.
absl::StatusOr<ApiJson> PlacementOf(const ApiJson& object) {
  const std::string text = TextAt(object, {"metadata", "annotations", kPlacement});
  return text.empty() ? ApiJson() : kube::ParseJson(text);
}

bool IsOfKind(const ApiJson& object, absl::Span<const kube::GroupKind> kinds) {
  const ApiJson& resource = At(object, {"spec", "resource"});
  const kube::GroupKind kind{kube::GroupOf(TextAt(resource, {"apiVersion"})),
                             TextAt(resource, {"kind"})};
  return std::ranges::find(kinds, kind) != kinds.end();
}

absl::Status CheckForm(const ApiJson& object, const absl::StatusOr<ApiJson>& placement) {
  if (!placement.ok())
    return WithContext(absl::StrCat("annotation ", kPlacement), placement.status());
  // A cut writes the whole binding back.
  if (kube::IsNestedToLimit(object)) return absl::InvalidArgumentError("it is nested too deeply");
  return kube::ForEachItem(
      "spec.clusters", ItemsAt(object, {"spec", "clusters"}), [](const ApiJson& target) {
        if (TextAt(target, {"name"}).empty()) return kube::FieldError("name", "is missing");
        if (At(target, {"replicas"}).is_null() || CountAt(target, {"replicas"}))
          return absl::OkStatus();
        return kube::FieldError("replicas", "is not a count");
      });
}

bool IsDividedByRoom(const ApiJson& placement) {
  const ApiJson& strategy = At(placement, {"replicaScheduling"});
  const std::string preference = TextAt(strategy, {"replicaDivisionPreference"});
  const bool weighs_room = !TextAt(strategy, {"weightPreference", "dynamicWeight"}).empty();
  return TextAt(strategy, {"replicaSchedulingType"}) == "Divided" &&
         (preference == "Aggregated" || (preference == "Weighted" && weighs_room));
}

Share ShareIn(const ApiJson& target, const ApiJson& object) {
  Share share{TextAt(target, {"name"}), CountAt(target, {"replicas"}).value_or(0)};
  for (const ApiJson& report : ItemsAt(object, {"status", "aggregatedStatus"})) {
    if (At(report, {"clusterName"}) != At(target, {"name"})) continue;
    share.ready = CountAt(report, {"status", "readyReplicas"});
    share.pods = CountAt(report, {"status", "replicas"});
    share.generation = CountAt<int64_t>(report, {"status", "generation"});
    const std::optional<int32_t> updated = CountAt(report, {"status", "updatedReplicas"});
    share.is_rolling = updated && updated < share.pods;
  }
  return share;
}

kube::ObjectReference ReferenceTo(const ApiJson& type, const ApiJson& names) {
  return {TextAt(type, {"apiVersion"}), TextAt(type, {"kind"}), TextAt(names, {"namespace"}),
          TextAt(names, {"name"}), TextAt(names, {"uid"})};
}

}  // namespace

std::optional<Binding> ReadBinding(const ApiJson& object, absl::Span<const kube::GroupKind> kinds) {
  const ApiJson& metadata = At(object, {"metadata"});
  const ApiJson& resource = At(object, {"spec", "resource"});
  Binding binding{.self = ReferenceTo(object, metadata),
                  .resource_version = TextAt(metadata, {"resourceVersion"}),
                  .workload = ReferenceTo(resource, resource),
                  .replicas = CountAt(object, {"spec", "replicas"}).value_or(0)};
  if (!At(metadata, {"deletionTimestamp"}).is_null() || !IsOfKind(object, kinds))
    return std::nullopt;
  const absl::StatusOr<ApiJson> placement = PlacementOf(object);
  if (!CheckForm(object, placement).ok() || !IsDividedByRoom(*placement)) return std::nullopt;
  for (const ApiJson& target : ItemsAt(object, {"spec", "clusters"}))
    binding.shares.push_back(ShareIn(target, object));
  return binding;
}

absl::Status CheckBinding(const ApiJson& object, absl::Span<const kube::GroupKind> kinds) {
  return IsOfKind(object, kinds) ? CheckForm(object, PlacementOf(object)) : absl::OkStatus();
}

}  // namespace plimsoll::descheduler

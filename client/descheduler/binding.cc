#include "client/descheduler/binding.h"

#include <algorithm>

#include "kube/convert/cluster_objects.h"

namespace plimsoll::descheduler {
namespace {

using kube::ApiJson;
using kube::At;
using kube::CountAt;
using kube::ItemsAt;
using kube::TextAt;

bool IsDividedByRoom(const ApiJson& object) {
  const ApiJson placement = kube::ParseJson(TextAt(object, {"metadata", "annotations",
                                                            "policy.karmada.io/applied-placement"}))
                                .value_or(ApiJson());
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
  const kube::GroupKind kind{kube::GroupOf(binding.workload.api_version), binding.workload.kind};
  if (!At(metadata, {"deletionTimestamp"}).is_null() ||
      std::ranges::find(kinds, kind) == kinds.end() || !IsDividedByRoom(object)) {
    return std::nullopt;
  }
  for (const ApiJson& target : ItemsAt(object, {"spec", "clusters"}))
    binding.shares.push_back(ShareIn(target, object));
  return binding;
}

}  // namespace plimsoll::descheduler

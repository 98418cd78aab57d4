#include "server/handlers/karmada_request.h"

#include <utility>

#include "estimator_core/base/errors.h"
#include "estimator_core/rules/admission/defaults.h"
#include "kube/convert/cluster_objects.h"
#include "kube/convert/field_error.h"
#include "kube/convert/node_constraints.h"
#include "kube/convert/request_limits.h"
#include "kube/convert/resources.h"

namespace plimsoll::server {
namespace {

using kube::CheckLimit;
using kube::FieldError;
using kube::ForEachItem;
using kube::Within;

absl::Status ConvertAffinity(const karmada::NodeClaim& claim, std::optional<NodeAffinity>& out) {
  if (!claim.nodeaffinitybytes().empty()) {
    k8s::NodeSelector selector;
    if (!selector.ParseFromString(claim.nodeaffinitybytes())) {
      return FieldError("nodeAffinityBytes", "is not a serialized NodeSelector");
    }
    return Within("nodeAffinityBytes", kube::ConvertNodeAffinity(selector, out.emplace()));
  }
  if (!claim.has_nodeaffinity()) return absl::OkStatus();
  return Within("nodeAffinity", kube::ConvertNodeAffinity(claim.nodeaffinity(), out.emplace()));
}

absl::Status ConvertTolerations(const karmada::NodeClaim& claim, std::vector<Toleration>& out) {
  const auto convert = [&](absl::string_view field, const auto& tolerations) {
    PLIMSOLL_RETURN_IF_ERROR(CheckLimit(field, tolerations.size(), kube::kMaxTolerations));
    return ForEachItem(field, tolerations,
                       [&](const auto& each) { return kube::ConvertToleration(each, out); });
  };
  if (claim.tolerationsbytes().empty()) return convert("tolerations", claim.tolerations());
  std::vector<k8s::Toleration> decoded;
  for (const std::string& bytes : claim.tolerationsbytes()) {
    if (!decoded.emplace_back().ParseFromString(bytes)) {
      return FieldError(absl::StrCat("tolerationsBytes[", decoded.size() - 1, "]"),
                        "is not a serialized Toleration");
    }
  }
  return convert("tolerationsBytes", decoded);
}

template <typename Requirements>
absl::Status ConvertRequests(const Requirements& requirements, ResourceList& out) {
  if (requirements.resourcerequestbytes().empty()) {
    PLIMSOLL_RETURN_IF_ERROR(CheckLimit("resourceRequest", requirements.resourcerequest().size(),
                                        kube::kMaxResourcesPerList));
    return kube::ConvertResources("resourceRequest", requirements.resourcerequest(), out);
  }
  constexpr absl::string_view kField = "resourceRequestBytes";
  PLIMSOLL_RETURN_IF_ERROR(
      CheckLimit(kField, requirements.resourcerequestbytes().size(), kube::kMaxResourcesPerList));
  for (const auto& [resource, bytes] : requirements.resourcerequestbytes()) {
    k8s::Quantity quantity;
    // Bare text such as "10" can parse as a message with some other field.
    if (!quantity.ParseFromString(bytes) || (!bytes.empty() && !quantity.has_string())) {
      return FieldError(absl::StrCat(kField, "[", Quoted(resource), "]"),
                        "is not a serialized Quantity");
    }
    PLIMSOLL_RETURN_IF_ERROR(kube::ConvertResource(kField, resource, quantity, out));
  }
  return absl::OkStatus();
}

template <typename Requirements>
absl::Status ConvertShape(const Requirements& requirements, PodShape& out) {
  const karmada::NodeClaim& claim = requirements.nodeclaim();
  ResourceList requests;
  NodeConstraints constraints{
      .node_selector = {claim.nodeselector().begin(), claim.nodeselector().end()}};
  PLIMSOLL_RETURN_IF_ERROR(ConvertRequests(requirements, requests));
  PLIMSOLL_RETURN_IF_ERROR(Within("nodeClaim", ConvertAffinity(claim, constraints.affinity)));
  PLIMSOLL_RETURN_IF_ERROR(Within("nodeClaim", ConvertTolerations(claim, constraints.tolerations)));
  out = AdmitFromRequests(std::move(requests), std::move(constraints),
                          requirements.priorityclassname());
  return absl::OkStatus();
}

// For a request for sets, or an assumed workload.
template <typename Message>
absl::Status ConvertSet(const Message& message, PodSet& out) {
  out.name_space = message.namespace_();
  PLIMSOLL_RETURN_IF_ERROR(
      CheckLimit("components", message.components_size(), kube::kMaxComponents));
  return ForEachItem("components", message.components(), [&](const karmada::Component& component) {
    if (component.replicas() < 0) return FieldError("replicas", "must not be negative");
    Component& added = out.components.emplace_back();
    added.replicas = component.replicas();
    return Within("replicaRequirements",
                  ConvertShape(component.replicarequirements(), added.shape));
  });
}

}  // namespace

absl::StatusOr<PodSet> WantedBy(const karmada::MaxAvailableReplicasRequest& request) {
  PodSet wanted{.name_space = request.replicarequirements().namespace_()};
  PLIMSOLL_RETURN_IF_ERROR(
      Within("replicaRequirements",
             ConvertShape(request.replicarequirements(), wanted.components.emplace_back().shape)));
  return wanted;
}

absl::StatusOr<PodSet> WantedBy(const karmada::MaxAvailableComponentSetsRequest& request) {
  PodSet wanted;
  PLIMSOLL_RETURN_IF_ERROR(ConvertSet(request, wanted));
  return wanted;
}

absl::StatusOr<std::vector<PodSet>> ConvertAssumed(
    const google::protobuf::RepeatedPtrField<karmada::AssumedWorkload>& workloads) {
  size_t components = 0;
  for (const auto& workload : workloads) components += std::max(workload.components_size(), 1);
  PLIMSOLL_RETURN_IF_ERROR(CheckLimit("assumedWorkloads", components, kube::kMaxAssumedComponents));
  std::vector<PodSet> assumed;
  assumed.reserve(workloads.size());
  PLIMSOLL_RETURN_IF_ERROR(ForEachItem("assumedWorkloads", workloads, [&](const auto& workload) {
    return ConvertSet(workload, assumed.emplace_back());
  }));
  return assumed;
}

absl::StatusOr<WorkloadName> WorkloadOf(const karmada::UnschedulableReplicasRequest& request) {
  if (!request.has_resource()) return FieldError("resource", "is missing");
  const karmada::ObjectReference& resource = request.resource();
  for (const auto& [field, value] : {std::pair("resource.apiVersion", &resource.apiversion()),
                                     std::pair("resource.kind", &resource.kind()),
                                     std::pair("resource.namespace", &resource.namespace_()),
                                     std::pair("resource.name", &resource.name())}) {
    if (value->empty()) return FieldError(field, "is missing");
  }
  return WorkloadName{kube::GroupOf(resource.apiversion()), resource.kind(), resource.namespace_(),
                      resource.name()};
}

}  // namespace plimsoll::server

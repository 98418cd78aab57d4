// The half of device_objects.h that is about asking for devices.

#include "absl/strings/match.h"
#include "estimator_core/base/errors.h"
#include "estimator_core/devices/selector.h"
#include "kube/convert/device_objects.h"
#include "kube/convert/metadata.h"
#include "kube/convert/node_constraints.h"
#include "kube/convert/request_limits.h"
#include "kube/convert/resources.h"

namespace plimsoll::internal {
namespace {

using kube::CheckLimit;
using kube::FieldError;
using kube::ForEachItem;
using kube::Within;

// As the API server has them.
constexpr size_t kMostInClaim = 32;
constexpr size_t kMostAlternatives = 8;

absl::Status ConvertQuantities(absl::string_view field, const kube::QuantityMap& quantities,
                               NamedQuantities& out) {
  ResourceList list;
  absl::Status status = kube::ConvertResources(field, quantities, list);
  out.assign(list.begin(), list.end());
  return status;
}

absl::Status ConvertSelectors(const google::protobuf::RepeatedPtrField<k8s::DeviceSelector>& all,
                              bool is_new, std::vector<std::string>& out) {
  PLIMSOLL_RETURN_IF_ERROR(CheckLimit("selectors", all.size(), kMostInClaim));
  return ForEachItem("selectors", all, [&](const k8s::DeviceSelector& selector) {
    const std::string& expression = out.emplace_back(selector.cel().expression());
    if (expression.empty()) return FieldError("cel.expression", "is missing");
    const absl::Status status =
        is_new ? DeviceSelector::Compile(expression).status() : absl::OkStatus();
    return absl::IsInvalidArgument(status) ? FieldError("cel.expression", status.message())
                                           : absl::OkStatus();
  });
}

// For `exactly`, and for an entry of `firstAvailable`.
absl::Status ConvertAlternative(const auto& option, bool is_new, DeviceRequest::Alternative& out) {
  out.device_class = option.device_class_name();
  if (out.device_class.empty()) return FieldError("deviceClassName", "is missing");
  const std::string& mode = option.allocation_mode();
  if (mode == "All") {
    out.count.reset();
  } else if (!mode.empty() && mode != "ExactCount") {
    return FieldError("allocationMode", Quoted(mode) + " is not one of ExactCount, All");
  } else if (option.count() < 0) {
    return FieldError("count", "must be positive");
  } else {
    out.count = std::max<int64_t>(option.count(), 1);
  }
  PLIMSOLL_RETURN_IF_ERROR(ConvertSelectors(option.selectors(), is_new, out.selectors));
  PLIMSOLL_RETURN_IF_ERROR(CheckLimit("tolerations", option.tolerations_size(), kMostInClaim));
  PLIMSOLL_RETURN_IF_ERROR(ForEachItem("tolerations", option.tolerations(), [&](const auto& each) {
    return each.effect() == "None" ? absl::OkStatus()
                                   : kube::ConvertToleration(each, out.tolerations);
  }));
  PLIMSOLL_RETURN_IF_ERROR(
      CheckLimit("capacity.requests", option.capacity().requests_size(), kMostInClaim));
  return ConvertQuantities("capacity.requests", option.capacity().requests(), out.capacity);
}

absl::Status ConvertRequest(const k8s::DeviceRequest& request, bool is_new, DeviceRequest& out) {
  out.name = request.name();
  if (request.has_exactly() != request.first_available().empty()) {
    return FieldError("exactly", "or else firstAvailable must be set, as in resource.k8s.io/v1");
  }
  if (request.has_exactly()) {
    out.alternatives.push_back({.admin_access = request.exactly().admin_access()});
    return Within("exactly", ConvertAlternative(request.exactly(), is_new, out.alternatives[0]));
  }
  PLIMSOLL_RETURN_IF_ERROR(
      CheckLimit("firstAvailable", request.first_available_size(), kMostAlternatives));
  return ForEachItem("firstAvailable", request.first_available(), [&](const auto& each) {
    out.alternatives.push_back({.name = each.name()});
    return ConvertAlternative(each, is_new, out.alternatives.back());
  });
}

absl::Status ConvertConstraint(const k8s::ResourceClaimSpec::Constraint& constraint,
                               DeviceClaim& claim) {
  const bool is_distinct = constraint.has_distinct_attribute();
  const std::string& attribute =
      is_distinct ? constraint.distinct_attribute() : constraint.match_attribute();
  if (!absl::StrContains(attribute, '/'))
    return FieldError(is_distinct ? "distinctAttribute" : "matchAttribute", "must be DOMAIN/NAME");
  PLIMSOLL_RETURN_IF_ERROR(CheckLimit("requests", constraint.requests_size(), kMostInClaim));
  for (const std::string& name : constraint.requests()) {
    if (std::ranges::count(claim.requests, name.substr(0, name.find('/')), &DeviceRequest::name) ==
        0)
      return FieldError("requests", Quoted(name) + " is no request of the claim");
  }
  claim.constraints.push_back(
      {{constraint.requests().begin(), constraint.requests().end()}, attribute, is_distinct});
  return absl::OkStatus();
}

absl::Status ConvertDevices(const k8s::ResourceClaimSpec& spec, bool is_new, DeviceClaim& out) {
  const k8s::ResourceClaimSpec::Devices& devices = spec.devices();
  PLIMSOLL_RETURN_IF_ERROR(CheckLimit("devices.requests", devices.requests_size(), kMostInClaim));
  PLIMSOLL_RETURN_IF_ERROR(
      CheckLimit("devices.constraints", devices.constraints_size(), kMostInClaim));
  PLIMSOLL_RETURN_IF_ERROR(ForEachItem(
      "devices.requests", devices.requests(),
      [&](const auto& each) { return ConvertRequest(each, is_new, out.requests.emplace_back()); }));
  return ForEachItem("devices.constraints", devices.constraints(),
                     [&](const auto& each) { return ConvertConstraint(each, out); });
}

absl::Status ConvertResults(const k8s::ResourceClaim::Allocation& allocation, ResourceClaim& out) {
  absl::Status status;
  out.results.reserve(allocation.devices().results_size());
  for (const k8s::ResourceClaim::Result& result : allocation.devices().results()) {
    if (result.admin_access()) continue;
    out.results.push_back({absl::StrCat(result.driver(), "/", result.pool()), result.device()});
    if (!result.has_share_id()) continue;
    NamedQuantities& share = out.results.back().share.emplace();
    status.Update(ConvertQuantities("consumedCapacity", result.consumed_capacity(), share));
    for (auto& [name, amount] : share) name = std::string(NameWithin(result.driver(), name));
  }
  return Within("status.allocation.devices.results", status);
}

}  // namespace

absl::Status Convert(const k8s::DeviceClass& device_class, DeviceClass& out) {
  out = {.name = device_class.metadata().name(),
         .extended_resource = device_class.spec().extended_resource_name(),
         .created = device_class.metadata().creation_timestamp().seconds()};
  return Within("spec", ConvertSelectors(device_class.spec().selectors(), false, out.selectors));
}

absl::Status Convert(const k8s::ResourceClaim& claim, ResourceClaim& out) {
  const k8s::ResourceClaim::Allocation& allocation = claim.status().allocation();
  out = {.name_space = kube::NamespaceOf(claim.metadata()),
         .name = claim.metadata().name(),
         .is_terminating = claim.metadata().has_deletion_timestamp(),
         .is_allocated = claim.status().has_allocation()};
  for (const k8s::ResourceClaim::Consumer& consumer : claim.status().reserved_for())
    out.reserved_for.push_back(consumer.resource() == "pods" ? consumer.name() : "");
  PLIMSOLL_RETURN_IF_ERROR(ConvertResults(allocation, out));
  if (out.is_allocated && claim.metadata().annotations().count(kube::kPodClaimAnnotation) > 0)
    return absl::OkStatus();
  if (allocation.has_node_selector()) {
    PLIMSOLL_RETURN_IF_ERROR(
        Within("status.allocation.nodeSelector",
               kube::ConvertNodeAffinity(allocation.node_selector(), out.node_selector.emplace())));
  }
  const absl::Status status = ConvertDevices(claim.spec(), false, out.devices);
  // No pod may count on a claim of which only a part is known.
  if (!status.ok()) out.devices = {};
  out.is_unreadable = !status.ok();
  return Within("spec", status);
}

absl::Status Convert(const k8s::ResourceClaimTemplate& claim, ResourceClaimTemplate& out) {
  out = {kube::NamespaceOf(claim.metadata()), claim.metadata().name()};
  return Within("spec.spec", ConvertDevices(claim.spec().spec(), false, out.devices));
}

absl::Status ConvertResourceClaims(const k8s::PodSpec& spec, std::vector<PodResourceClaim>& out) {
  PLIMSOLL_RETURN_IF_ERROR(
      CheckLimit("resourceClaims", spec.resource_claims_size(), kube::kMaxDeviceClaims));
  return ForEachItem("resourceClaims", spec.resource_claims(), [&](const auto& entry) {
    const std::string& shared = entry.resource_claim_name();
    const std::string& own = entry.resource_claim_template_name();
    // A client that was built for an earlier schema sends neither.
    if (!shared.empty() && !own.empty())
      return FieldError("resourceClaimName", "must not be set beside resourceClaimTemplateName");
    out.push_back({shared + own, shared.empty()});
    return absl::OkStatus();
  });
}

absl::Status ConvertNew(const k8s::ResourceClaim& claim, ResourceClaim& out) {
  out = {kube::NamespaceOf(claim.metadata()), claim.metadata().name()};
  return Within("spec", ConvertDevices(claim.spec(), true, out.devices));
}

absl::Status ConvertNew(const k8s::ResourceClaimTemplate& claim, ResourceClaimTemplate& out) {
  out = {kube::NamespaceOf(claim.metadata()), claim.metadata().name()};
  return Within("spec.spec", ConvertDevices(claim.spec().spec(), true, out.devices));
}

}  // namespace plimsoll::internal

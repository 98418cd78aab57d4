#include "kube/convert/resources.h"

#include <algorithm>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "estimator_core/base/errors.h"
#include "kube/convert/field_error.h"
#include "kube/convert/request_limits.h"

namespace plimsoll::kube {
namespace {

absl::Status ConvertRequirements(const k8s::ResourceRequirements& requirements,
                                 ResourceList& requests, ResourceList& limits) {
  PLIMSOLL_RETURN_IF_ERROR(
      ConvertResources("resources.requests", requirements.requests(), requests));
  return ConvertResources("resources.limits", requirements.limits(), limits);
}

absl::Status AddContainer(const k8s::Container& container, std::vector<ContainerResources>& out) {
  ContainerResources& added = out.emplace_back();
  added.name = container.name();
  added.sidecar = container.restart_policy() == "Always";
  return ConvertRequirements(container.resources(), added.requests, added.limits);
}

// From the status of a container or of a pod.
absl::Status ConvertGranted(const auto& status, ResourceList& granted) {
  ResourceList applied;
  absl::Status read =
      ConvertResources("resources.requests", status.resources().requests(), applied);
  read.Update(ConvertResources("allocatedResources", status.allocated_resources(), granted));
  granted.RaiseTo(applied);
  return read;
}

absl::Status AddGranted(const k8s::PodStatus::OfContainer& status,
                        std::vector<ContainerResources>& containers) {
  const auto container = std::ranges::find(containers, status.name(), &ContainerResources::name);
  if (!status.has_resources() || container == containers.end()) return absl::OkStatus();
  return ConvertGranted(status, container->granted.emplace());
}

}  // namespace

absl::Status ConvertResource(absl::string_view field, const std::string& resource,
                             const k8s::Quantity& quantity, ResourceList& out) {
  // As in Go, a quantity with no text at all is zero.
  const absl::StatusOr<Quantity> parsed =
      quantity.has_string() ? Quantity::Parse(quantity.string()) : Quantity();
  if (!parsed.ok() || parsed->negative()) {
    return FieldError(absl::StrCat(field, "[", Quoted(resource), "]"),
                      parsed.ok() ? "must not be negative" : parsed.status().message());
  }
  out[resource] = *parsed;
  return absl::OkStatus();
}

absl::Status ConvertResources(absl::string_view field, const QuantityMap& resources,
                              ResourceList& out) {
  PLIMSOLL_RETURN_IF_ERROR(CheckLimit(field, resources.size(), kMaxStoredResources));
  absl::Status first;
  for (const auto& [resource, quantity] : resources) {
    const absl::Status status = ConvertResource(field, resource, quantity, out);
    // A protobuf map has no fixed order, and one object must always give the same error.
    if (!status.ok() && (first.ok() || status.message() < first.message())) first = status;
  }
  return first;
}

absl::Status CheckResourceCount(const k8s::PodSpec& spec, const k8s::PodStatus& status) {
  const auto for_each_list = [&](auto visit) {
    for (const auto* containers : {&spec.init_containers(), &spec.containers()}) {
      for (const k8s::Container& each : *containers) {
        visit(each.resources().requests());
        visit(each.resources().limits());
      }
    }
    for (const auto* containers :
         {&status.init_container_statuses(), &status.container_statuses()}) {
      for (const k8s::PodStatus::OfContainer& each : *containers) {
        visit(each.resources().requests());
        visit(each.allocated_resources());
      }
    }
  };
  size_t entries = 0;
  for_each_list([&](const QuantityMap& list) { entries += list.size(); });
  if (entries <= kMaxResourcesPerPod) return absl::OkStatus();
  absl::flat_hash_set<absl::string_view> names;
  for_each_list([&](const QuantityMap& list) {
    for (const auto& entry : list) names.insert(entry.first);
  });
  return CheckLimit("containers.resources", names.size(), kMaxResourcesPerPod);
}

absl::Status ConvertPodResources(const k8s::PodSpec& spec, PodResources& out) {
  PLIMSOLL_RETURN_IF_ERROR(
      ForEachItem("initContainers", spec.init_containers(),
                  [&](const auto& each) { return AddContainer(each, out.init_containers); }));
  PLIMSOLL_RETURN_IF_ERROR(ForEachItem("containers", spec.containers(), [&](const auto& each) {
    return AddContainer(each, out.containers);
  }));
  PLIMSOLL_RETURN_IF_ERROR(
      ConvertRequirements(spec.resources(), out.pod_level_requests, out.pod_level_limits));
  return ConvertResources("overhead", spec.overhead(), out.overhead);
}

absl::Status ConvertResizeStatus(const k8s::PodStatus& status, PodResources& out) {
  const auto* pending = FindCondition(status, "PodResizePending");
  out.resize_infeasible = pending != nullptr && pending->reason() == "Infeasible";
  if (status.has_resources() && !out.pod_level_requests.empty())
    PLIMSOLL_RETURN_IF_ERROR(ConvertGranted(status, out.pod_level_granted.emplace()));
  PLIMSOLL_RETURN_IF_ERROR(
      ForEachItem("initContainerStatuses", status.init_container_statuses(),
                  [&](const auto& each) { return AddGranted(each, out.init_containers); }));
  return ForEachItem("containerStatuses", status.container_statuses(),
                     [&](const auto& each) { return AddGranted(each, out.containers); });
}

const k8s::PodStatus::Condition* FindCondition(const k8s::PodStatus& status,
                                               absl::string_view type) {
  for (const auto& condition : status.conditions()) {
    if (condition.type() == type) return &condition;
  }
  return nullptr;
}

}  // namespace plimsoll::kube

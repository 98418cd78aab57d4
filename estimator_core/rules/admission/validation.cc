#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"
#include "estimator_core/resources/format.h"
#include "estimator_core/rules/admission/steps.h"

namespace plimsoll {
namespace {

Reason Invalid(const std::string& resource, const std::string& why) {
  return {"validation", resource, "the API server would refuse the pod: " + why};
}

Refusal CheckAtMost(const ResourceList& lower, const ResourceList& upper,
                    const std::string& lower_name, absl::string_view upper_name) {
  for (const auto& [resource, quantity] : lower) {
    const Quantity* bound = upper.Find(resource);
    if (bound == nullptr || quantity <= *bound) continue;
    return Invalid(resource,
                   absl::StrCat(lower_name, " ", FormatQuantity(quantity), " ", resource,
                                ", more than ", upper_name, " of ", FormatQuantity(*bound)));
  }
  return std::nullopt;
}

Refusal CheckContainer(const ContainerResources& container) {
  const std::string who = "container " + Quoted(container.name);
  for (const auto& [resource, request] : container.requests) {
    if (!IsExtendedResource(resource) && !IsHugePages(resource)) continue;
    if (!container.limits.Has(resource) || container.limits.Get(resource) != request) {
      return Invalid(resource,
                     absl::StrCat(who, " needs a ", resource, " limit equal to its request"));
    }
    if (IsHugePages(resource) && !container.requests.Has(kCpu) &&
        !container.requests.Has(kMemory)) {
      return Invalid(resource, absl::StrCat(who, " needs cpu or memory beside its huge pages"));
    }
    if (request.millis() % 1000 != 0) {
      return Invalid(resource, absl::StrCat(who, " requests a fraction of ", resource));
    }
  }
  return CheckAtMost(container.requests, container.limits, who + " requests", "its limit");
}

}  // namespace

Refusal CheckResources(const PodResources& pod) {
  for (const auto* containers : {&pod.containers, &pod.init_containers}) {
    for (const ContainerResources& container : *containers) {
      if (Refusal refusal = CheckContainer(container)) return refusal;
    }
  }
  for (const ContainerResources& container : pod.containers) {
    if (Refusal refusal = CheckAtMost(container.limits, pod.pod_level_limits,
                                      "container " + Quoted(container.name) + " is limited to",
                                      "the pod's limit")) {
      return refusal;
    }
  }
  if (Refusal refusal =
          CheckAtMost(pod.pod_level_requests, pod.pod_level_limits, "it requests", "its limit")) {
    return refusal;
  }
  return CheckAtMost(ContainerRequests(pod), pod.pod_level_requests, "its containers request",
                     "the pod's request");
}

}  // namespace plimsoll

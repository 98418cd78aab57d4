#include "estimator_core/rules/admission/device_claims.h"

#include <algorithm>
#include <tuple>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "estimator_core/base/errors.h"
#include "estimator_core/devices/demand.h"
#include "estimator_core/resources/saturating.h"

namespace plimsoll::internal {
namespace {

// Before a class's name, it makes the extended resource that every class has.
constexpr absl::string_view kResourceOfClass = "deviceclass.resource.kubernetes.io/";

constexpr absl::string_view kClaimCount = "count/resourceclaims.resource.k8s.io";
constexpr absl::string_view kDevicesOfClass = ".deviceclass.resource.k8s.io/devices";

void ChargeFor(const Snapshot& snapshot, const DeviceRequest& request, ResourceList& charges) {
  ResourceList by_class;
  for (const DeviceRequest::Alternative& option : request.alternatives) {
    Quantity& most = by_class[option.device_class];
    most = std::max(most, Quantity::FromUnits(option.count.value_or(kMostDevicesPerClaim)));
  }
  for (const auto& [name, devices] : by_class) {
    ResourceList entries;
    entries[absl::StrCat(name, kDevicesOfClass)] = devices;
    // The API server keeps a class's resource only where that feature is on.
    const DeviceClass* known = snapshot.All<DeviceClass>().Find(name);
    if (known != nullptr && !known->extended_resource.empty()) {
      entries[absl::StrCat("requests.", kResourceOfClass, name)] = devices;
      if (ClassForExtendedResource(snapshot, known->extended_resource) == known)
        entries["requests." + known->extended_resource] = devices;
    }
    charges.Add(entries);
  }
}

}  // namespace

bool SeesDevices(const Snapshot& snapshot) {
  constexpr std::array kKinds = {Kind::kDeviceClass, Kind::kResourceSlice, Kind::kResourceClaim,
                                 Kind::kResourceClaimTemplate};
  return std::ranges::none_of(kKinds, [&](Kind kind) { return snapshot.Hides(kind); }) &&
         (snapshot.Lists(Kind::kDeviceClass) || snapshot.Lists(Kind::kResourceSlice));
}

const ResourceClaimTemplate* FindClaimTemplate(const Snapshot& snapshot,
                                               const std::string& name_space,
                                               const PodTemplate& pod, const std::string& name) {
  const auto coming =
      std::ranges::find(pod.new_resource_claim_templates, name, &ResourceClaimTemplate::name);
  return coming != pod.new_resource_claim_templates.end()
             ? &*coming
             : snapshot.All<ResourceClaimTemplate>().Find(absl::StrCat(name_space, "/", name));
}

const ResourceClaim* FindResourceClaim(const Snapshot& snapshot, const std::string& name_space,
                                       const PodTemplate& pod, const std::string& name) {
  const ResourceClaim* claim =
      snapshot.All<ResourceClaim>().Find(absl::StrCat(name_space, "/", name));
  const auto coming = std::ranges::find(pod.new_resource_claims, name, &ResourceClaim::name);
  return claim != nullptr || coming == pod.new_resource_claims.end() ? claim : &*coming;
}

// Of two with one name the newer wins, and then the first by name.
const DeviceClass* ClassForExtendedResource(const Snapshot& snapshot, absl::string_view resource) {
  const Catalog<DeviceClass>& classes = snapshot.All<DeviceClass>();
  if (classes.empty() || !absl::StrContains(resource, '/')) return nullptr;
  if (absl::ConsumePrefix(&resource, kResourceOfClass)) return classes.Find(resource);
  const DeviceClass* chosen = nullptr;
  classes.ForEach([&](const DeviceClass& each) {
    if (each.extended_resource == resource &&
        (chosen == nullptr ||
         std::tie(each.created, chosen->name) > std::tie(chosen->created, each.name))) {
      chosen = &each;
    }
  });
  return chosen;
}

int64_t DevicesOfContainers(const PodResources& pod, const std::string& resource) {
  Quantity sum;
  for (const auto* containers : {&pod.init_containers, &pod.containers}) {
    for (const ContainerResources& each : *containers) sum = sum + each.requests.Get(resource);
  }
  return ClampToCount(sum.millis() / 1000);
}

ResourceList StandInCharges(const Snapshot& snapshot, const std::string& name_space,
                            PodTemplate& pod) {
  ResourceList charges;
  const auto quotas = snapshot.All<ResourceQuota>().Under(name_space);
  if (quotas.empty() || snapshot.All<ResourceSlice>().empty()) return charges;
  bool is_listed = false;
  for (const auto& [resource, amount] : ContainerRequests(pod.resources)) {
    const DeviceClass* device_class = ClassForExtendedResource(snapshot, resource);
    if (device_class == nullptr || !amount.positive()) continue;
    const Quantity devices = Quantity::FromUnits(DevicesOfContainers(pod.resources, resource));
    charges[kClaimCount] = Quantity::FromUnits(1);
    charges[absl::StrCat(device_class->name, kDevicesOfClass)] = devices;
    charges[absl::StrCat("requests.", kResourceOfClass, device_class->name)] = devices;
    is_listed |= snapshot.resources.contains(resource);
  }
  for (const auto& quota : quotas) {
    if (is_listed &&
        std::ranges::any_of(charges, [&](const auto& each) { return quota->hard.Has(each.first); }))
      pod.not_modelled.push_back(
          absl::StrCat("that ResourceQuota ", Quoted(quota->name),
                       " is charged no device claim for pods on nodes with a device plugin"));
  }
  return charges;
}

ResourceList DeviceCharges(const Snapshot& snapshot, const std::string& name_space,
                           const PodTemplate& pod) {
  ResourceList charges;
  for (const auto& [name, is_template] : pod.resource_claims) {
    const ResourceClaimTemplate* claim =
        is_template ? FindClaimTemplate(snapshot, name_space, pod, name) : nullptr;
    if (claim == nullptr) continue;
    Quantity& claims = charges[kClaimCount];
    claims = claims + Quantity::FromUnits(1);
    for (const DeviceRequest& request : claim->devices.requests)
      ChargeFor(snapshot, request, charges);
  }
  return charges;
}

bool IsAboutDevices(absl::string_view entry) {
  return absl::StrContains(entry, ".resource.k8s.io") ||
         (absl::StartsWith(entry, "requests.") && absl::StrContains(entry, '/'));
}

}  // namespace plimsoll::internal

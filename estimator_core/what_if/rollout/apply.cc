#include "estimator_core/what_if/rollout/apply.h"

#include <algorithm>

#include "estimator_core/base/errors.h"
#include "estimator_core/rules/admission/admit.h"
#include "estimator_core/rules/admission/quota.h"
#include "estimator_core/rules/admission/steps.h"
#include "estimator_core/what_if/rollout/object_admission.h"

namespace plimsoll::internal {
namespace {

// Gives the claim the default class if it names none, and returns what it adds to quotas.
ResourceList AdmitClaim(const Snapshot& snapshot, Claim& claim) {
  PodTemplate holder{.own_claims = {claim}};
  ResourceList charges = ApplyStorageClasses(snapshot, claim.name_space, holder);
  claim = holder.own_claims.front();
  return charges;
}

PodSet PodsIn(const Snapshot& snapshot, const std::string& name_space) {
  absl::flat_hash_map<const StoredSpec*, int64_t> counts;
  const auto count = [&](const StoredPod& pod) {
    if (pod.identity->name_space == name_space && !pod.identity->terminating)
      ++counts[pod.spec.get()];
  };
  snapshot.pods_by_slot.ForEach([&](const auto& pods) { std::ranges::for_each(*pods, count); });
  snapshot.stuck_pods.ForEach([&](const auto& pod) { count(*pod); });
  PodSet pods{name_space};
  for (const auto& [spec, replicas] : counts)
    pods.components.push_back({ShapeOfStored(snapshot, name_space, *spec), replicas});
  return pods;
}

// As the quota controller would count it. Where the cluster has done so, its figure stands.
ResourceList UseOf(const Snapshot& before, ResourceQuota quota) {
  quota.used = {};
  for (const auto& [entry, hard] : quota.hard) quota.used[entry] = Quantity();
  AmendedSnapshot unused(before);
  unused.Put(quota);
  ResourceList used = quota.used;
  for (const QuotaRoom& room : QuotaRooms(*unused, PodsIn(before, quota.name_space), {})) {
    if (room.quota == quota.name) used[room.entry] = room.per_set;
  }
  before.All<Claim>().ForEach([&](const Claim& stored) {
    if (stored.name_space != quota.name_space || !quota.scopes.empty()) return;
    Claim claim = stored;
    used.Add(AdmitClaim(before, claim));
  });
  const auto count = [&](Kind kind, const std::string& name_space) {
    if (name_space != quota.name_space) return;
    const std::string entry = CountEntryOf(kind);
    if (used.Has(entry)) used[entry] = used.Get(entry) + Quantity::FromUnits(1);
  };
  before.workloads.ForEach([&](const auto& each) { count(each->kind, each->name_space); });
  before.All<DaemonSet>().ForEach(
      [&](const DaemonSet& each) { count(Kind::kDaemonSet, each.name_space); });
  for (const auto& old : before.All<ResourceQuota>().Under(quota.name_space)) {
    if (old->name != quota.name || old->scopes != quota.scopes) continue;
    for (const auto& [entry, amount] : old->used) used[entry] = amount;
  }
  return used;
}

// False if a quota refuses the claim.
bool ChargeClaim(const Claim& claim, const ResourceList& charges, AmendedSnapshot& cluster,
                 std::set<std::string>& warnings) {
  std::vector<ResourceQuota> charged;
  for (const auto& stored : (*cluster).All<ResourceQuota>().Under(claim.name_space)) {
    if (!stored->scopes.empty()) continue;
    ResourceQuota& quota = charged.emplace_back(*stored);
    for (const auto& [entry, amount] : charges) {
      if (!quota.hard.Has(entry)) continue;
      quota.used[entry] = quota.used.Get(entry) + amount;
      if (quota.used.Get(entry) <= quota.hard.Get(entry)) continue;
      warnings.insert(absl::StrCat("ResourceQuota ", Quoted(quota.name), " would refuse claim ",
                                   Quoted(claim.name), ", on ", entry));
      return false;
    }
  }
  for (ResourceQuota& quota : charged) cluster.Put(std::move(quota));
  return true;
}

void ApplyClaim(Claim claim, Release& release, AmendedSnapshot& cluster,
                std::set<std::string>& warnings) {
  if ((*cluster).All<Claim>().Find(absl::StrCat(claim.name_space, "/", claim.name)) != nullptr)
    return;
  const ResourceList charges = AdmitClaim(*cluster, claim);
  if (!ChargeClaim(claim, charges, cluster, warnings)) return;
  const std::string class_name = claim.storage_class.value_or("");
  const StorageClass* storage = (*cluster).All<StorageClass>().Find(class_name);
  const bool stays_unbound = storage != nullptr
                                 ? storage->waits_for_pod
                                 : !class_name.empty() && (*cluster).Lists(Kind::kStorageClass);
  if (stays_unbound && claim.volume.empty()) {
    cluster.Put(std::move(claim));
    return;
  }
  for (ReleasedWorkload& workload : release.workloads) {
    if (workload.name_space == claim.name_space &&
        std::ranges::count(workload.pod.shared_claims, claim.name) > 0)
      workload.pod.new_claims.push_back(claim);
  }
}

}  // namespace

void ApplyRelease(const Snapshot& before, Release& release, AmendedSnapshot& cluster,
                  std::set<std::string>& warnings) {
  for (const LimitRange& range : release.limit_ranges) cluster.Put(range);
  for (const PriorityClass& priority : release.priority_classes) cluster.Put(priority);
  for (const RuntimeClass& runtime : release.runtime_classes) cluster.Put(runtime);
  for (StorageClass storage : release.storage_classes) {
    const StorageClass* old = before.All<StorageClass>().Find(storage.name);
    storage.created = old != nullptr ? old->created : INT64_MAX;
    cluster.Put(std::move(storage));
  }
  for (DeviceClass devices : release.device_classes) {
    const DeviceClass* old = before.All<DeviceClass>().Find(devices.name);
    devices.created = old != nullptr ? old->created : INT64_MAX;
    cluster.Put(std::move(devices));
  }
  for (const ResourceClaimTemplate& each : release.resource_claim_templates) cluster.Put(each);
  for (const ResourceClaim& claim : release.resource_claims) {
    if (before.All<ResourceClaim>().Find(absl::StrCat(claim.name_space, "/", claim.name)) ==
        nullptr)
      cluster.Put(ResourceClaim{claim.name_space, claim.name, claim.devices});
  }
  for (ResourceQuota quota : release.quotas) {
    quota.used = UseOf(before, quota);
    cluster.Put(std::move(quota));
  }
  for (const Claim& claim : release.claims) ApplyClaim(claim, release, cluster, warnings);
}

}  // namespace plimsoll::internal

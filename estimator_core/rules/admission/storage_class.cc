#include <algorithm>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"
#include "estimator_core/rules/admission/steps.h"
#include "estimator_core/snapshot/volume_use.h"

namespace plimsoll {
namespace {

// The newest, and then the first by name. Null if there is none.
const StorageClass* DefaultClass(const Snapshot& snapshot) {
  const StorageClass* chosen = nullptr;
  snapshot.All<StorageClass>().ForEach([&](const StorageClass& each) {
    if (each.is_default && (chosen == nullptr || std::tie(each.created, chosen->name) >
                                                     std::tie(chosen->created, each.name))) {
      chosen = &each;
    }
  });
  return chosen;
}

}  // namespace

ResourceList ApplyStorageClasses(const Snapshot& snapshot, const std::string& name_space,
                                 PodTemplate& pod) {
  ResourceList charges;
  const auto charge = [&](const std::string& entry, Quantity amount) {
    charges[entry] = charges.Get(entry) + amount;
  };
  for (auto* claims : {&pod.own_claims, &pod.new_claims}) {
    for (Claim& claim : *claims) {
      const StorageClass* by_default = claim.storage_class ? nullptr : DefaultClass(snapshot);
      if (by_default != nullptr) claim.storage_class = by_default->name;
    }
  }
  for (const Claim& claim : pod.own_claims) {
    charge("count/persistentvolumeclaims", Quantity::FromUnits(1));
    for (const std::string& prefix :
         {std::string(), claim.storage_class.value_or("") + ".storageclass.storage.k8s.io/"}) {
      charge(prefix + "persistentvolumeclaims", Quantity::FromUnits(1));
      charge(prefix + "requests.storage", claim.size);
    }
  }
  for (const auto& quota : snapshot.All<ResourceQuota>().Under(name_space)) {
    if (!pod.own_claims.empty() &&
        std::ranges::count(quota->scopes, QuotaScope::kOther, &QuotaScopeRequirement::scope) > 0) {
      pod.not_modelled.push_back("the VolumeAttributesClass scope of ResourceQuota " +
                                 Quoted(quota->name));
    }
  }
  return charges;
}

// The controller makes replicas in order of ordinal, so this stops at the first that lacks a claim.
int64_t internal::ReplicasWithClaims(const Snapshot& snapshot, const std::string& name_space,
                                     const PodTemplate& pod) {
  const std::vector<std::string>& prefixes = pod.reusable_claim_prefixes;
  if (prefixes.empty() || prefixes.size() < pod.own_claims.size()) return 0;
  for (int64_t ordinal = 0, replicas = 0;; ++ordinal) {
    bool is_running = false;
    for (const std::string& prefix : prefixes) {
      const std::string key = absl::StrCat(name_space, "/", prefix, ordinal);
      const Claim* claim = snapshot.All<Claim>().Find(key);
      if (claim == nullptr || claim->unusable) return replicas;
      is_running |= !UnusedClaims(snapshot).contains(key);
    }
    if (!is_running) ++replicas;
  }
}

}  // namespace plimsoll

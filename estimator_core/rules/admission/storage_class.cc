#include <algorithm>
#include <tuple>

#include "estimator_core/base/errors.h"
#include "estimator_core/rules/admission/steps.h"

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

}  // namespace plimsoll

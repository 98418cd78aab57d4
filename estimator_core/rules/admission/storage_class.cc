#include <tuple>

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

ResourceList ApplyStorageClasses(const Snapshot& snapshot, PodTemplate& pod) {
  ResourceList charges;
  const auto charge = [&](const std::string& entry, Quantity amount) {
    charges[entry] = charges.Get(entry) + amount;
  };
  for (Claim& claim : pod.own_claims) {
    if (!claim.storage_class) {
      if (const StorageClass* by_default = DefaultClass(snapshot))
        claim.storage_class = by_default->name;
    }
    charge("count/persistentvolumeclaims", Quantity::FromUnits(1));
    for (const std::string& prefix :
         {std::string(), claim.storage_class.value_or("") + ".storageclass.storage.k8s.io/"}) {
      charge(prefix + "persistentvolumeclaims", Quantity::FromUnits(1));
      charge(prefix + "requests.storage", claim.size);
    }
  }
  return charges;
}

}  // namespace plimsoll

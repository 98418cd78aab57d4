#include "estimator_core/snapshot/bound_pods.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace plimsoll::internal {

// A Deployment's ReplicaSet has its name, a hyphen, and the hash that is also on its pods.
absl::string_view WorkloadNameOf(const Owner& controller, const PodProfile& identity) {
  if (controller.kind != "ReplicaSet") return controller.name;
  const std::optional<absl::string_view> hash = identity.labels.Find("pod-template-hash");
  absl::string_view name = controller.name;
  return hash && absl::ConsumeSuffix(&name, *hash) && absl::ConsumeSuffix(&name, "-")
             ? name
             : absl::string_view(controller.name);
}

void BoundPods::Count(Epoch now, const std::shared_ptr<const StoredSpec>& spec,
                      const PodProfile& identity, int change) {
  if (!spec->provisioning_request.empty()) consumers_ += change;
  std::map<int32_t, int64_t>& by_priority = by_priority_.Edit(now);
  by_priority[spec->priority] += change;
  if (by_priority[spec->priority] == 0) by_priority.erase(spec->priority);

  if (!spec->controller || spec->role != StoredSpec::Role::kOrdinary || identity.terminating)
    return;
  const std::string key =
      absl::StrCat(identity.name_space, "/", WorkloadNameOf(*spec->controller, identity));
  std::vector<Replicas>& all = by_workload_.Edit(now, key);
  auto same = std::ranges::find(all, spec, &Replicas::spec);
  if (same == all.end()) same = all.insert(same, {spec});
  same->count += change;
  if (same->count == 0) all.erase(same);
  if (all.empty()) by_workload_.Erase(now, key);
}

int64_t BoundPods::CountOf(absl::string_view name_space, absl::string_view workload,
                           const ResourceList& requests) const {
  const std::vector<Replicas>* all = by_workload_.Find(absl::StrCat(name_space, "/", workload));
  if (all == nullptr) return 0;
  const Amounts wanted = ToAmounts(requests);
  int64_t count = 0;
  for (const Replicas& each : *all) {
    if (each.spec->controller->kind != all->front().spec->controller->kind) return 0;
    const bool covers = std::ranges::all_of(wanted, [&](const auto& need) {
      return AmountOf(each.spec->footprint, need.first) >= need.second;
    });
    if (covers) count += each.count;
  }
  return count;
}

}  // namespace plimsoll::internal

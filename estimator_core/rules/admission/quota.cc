#include "estimator_core/rules/admission/quota.h"

#include <algorithm>
#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "estimator_core/base/errors.h"
#include "estimator_core/resources/format.h"
#include "estimator_core/resources/saturating.h"
#include "estimator_core/rules/admission/device_claims.h"

namespace plimsoll {
namespace {

bool MatchesPriorityClass(const QuotaScopeRequirement& requirement, const std::string& name) {
  const bool listed =
      !name.empty() && std::ranges::find(requirement.values, name) != requirement.values.end();
  switch (requirement.op) {
    case SelectorOperator::kIn:
      return listed;
    case SelectorOperator::kNotIn:
      return !listed;
    case SelectorOperator::kDoesNotExist:
      return name.empty();
    default:
      return !name.empty();
  }
}

bool InScope(const QuotaScopeRequirement& requirement, const PodShape& pod) {
  switch (requirement.scope) {
    case QuotaScope::kTerminating:
      return pod.traits.has_deadline;
    case QuotaScope::kNotTerminating:
      return !pod.traits.has_deadline;
    case QuotaScope::kBestEffort:
      return pod.best_effort;
    case QuotaScope::kNotBestEffort:
      return !pod.best_effort;
    case QuotaScope::kPriorityClass:
      return MatchesPriorityClass(requirement, pod.traits.priority_class);
    case QuotaScope::kCrossNamespacePodAffinity:
      return pod.traits.cross_namespace_affinity;
    case QuotaScope::kOther:
      break;
  }
  return false;
}

bool Covers(const ResourceQuota& quota, const PodShape& pod) {
  return std::ranges::all_of(quota.scopes, [&](const auto& scope) { return InScope(scope, pod); });
}

// What one pod adds to a quota's entry. Unset if that entry is not about pods.
std::optional<Quantity> ChargeFor(absl::string_view entry, const PodShape& pod) {
  if (entry == kPods || entry == "count/pods") return Quantity::FromUnits(1);
  const auto is_standard = [&] {
    return entry == kCpu || entry == kMemory || entry == kEphemeralStorage;
  };
  if (absl::ConsumePrefix(&entry, "limits.")) {
    return is_standard() ? std::optional(pod.limits.Get(entry)) : std::nullopt;
  }
  const bool says_requests = absl::ConsumePrefix(&entry, "requests.");
  if (is_standard() || IsHugePages(entry) || (says_requests && IsExtendedResource(entry))) {
    return pod.requests.Get(entry);
  }
  return std::nullopt;
}

// Unset if the entry has nothing to do with any pod of the set.
std::optional<Quantity> ChargeFor(const ResourceQuota& quota, absl::string_view entry,
                                  const PodSet& pods) {
  std::optional<Quantity> total;
  for (const Component& component : pods.components) {
    if (component.replicas == 0) continue;
    const PodShape& pod = component.shape;
    std::optional<Quantity> each = Covers(quota, pod) ? ChargeFor(entry, pod) : std::nullopt;
    // A pod's scopes are none of its claims'.
    if (quota.scopes.empty() && pod.claim_charges.Has(entry))
      each = each.value_or(Quantity()) + pod.claim_charges.Get(entry);
    if (each) total = total.value_or(Quantity()) + *each * component.replicas;
  }
  return total;
}

// A quota on CPU or memory admits only pods whose containers all state it.
bool LeavesUnspecified(const ResourceQuota& quota, const std::string& entry, const PodSet& pods) {
  return std::ranges::any_of(pods.components, [&](const Component& component) {
    return component.replicas > 0 && Covers(quota, component.shape) &&
           std::ranges::any_of(component.shape.unspecified, [&](const std::string& missing) {
             return missing == entry || missing == "requests." + entry;
           });
  });
}

// The first sets, whose claims exist, add nothing to an entry that is about volumes.
int64_t SetsAlreadyCharged(const std::string& entry, const PodSet& pods) {
  if (internal::IsAboutDevices(entry)) return 0;
  std::optional<int64_t> sets;
  for (const auto& [shape, replicas] : pods.components) {
    if (replicas > 0 && shape.claim_charges.Has(entry))
      sets = std::min(sets.value_or(kMaxCount), shape.replicas_with_claims / replicas);
  }
  return sets.value_or(0);
}

void AddRooms(const ResourceQuota& quota, const PodSet& wanted, absl::Span<const PodSet> assumed,
              const PodSet& gone, std::vector<QuotaRoom>& rooms) {
  for (const auto& [entry, hard] : quota.hard) {
    const std::optional<Quantity> per_set = ChargeFor(quota, entry, wanted);
    if (!per_set) continue;
    const Quantity freed = ChargeFor(quota, entry, gone).value_or(Quantity());
    Quantity left = hard - std::max(quota.used.Get(entry) - freed, Quantity());
    for (const PodSet& pods : assumed) {
      if (pods.name_space != wanted.name_space) continue;
      left = left - ChargeFor(quota, entry, pods).value_or(Quantity());
    }
    QuotaRoom room{quota.name, entry, hard, std::max(left, Quantity()), *per_set};
    if (LeavesUnspecified(quota, entry, wanted)) {
      room.refusal = "every container must set it";
    } else if (!quota.used.Has(entry)) {
      room.refusal = "the quota controller has not counted its use yet";
    } else if (per_set->positive()) {
      room.sets =
          ClampToCount(room.left.millis() / per_set->millis() + SetsAlreadyCharged(entry, wanted));
    } else {
      // Even an overdrawn entry stops only the pods that add to it.
      continue;
    }
    rooms.push_back(std::move(room));
  }
}

}  // namespace

std::vector<QuotaRoom> QuotaRooms(const Snapshot& snapshot, const PodSet& wanted,
                                  absl::Span<const PodSet> assumed) {
  return internal::QuotaRoomsWithout(snapshot, wanted, assumed, {});
}

std::vector<QuotaRoom> internal::QuotaRoomsWithout(const Snapshot& snapshot, const PodSet& wanted,
                                                   absl::Span<const PodSet> assumed,
                                                   const PodSet& gone) {
  std::vector<QuotaRoom> rooms;
  for (const auto& quota : snapshot.All<ResourceQuota>().Under(wanted.name_space)) {
    AddRooms(*quota, wanted, assumed, gone, rooms);
  }
  return rooms;
}

Reason ReasonFor(const QuotaRoom& quota) {
  return {"quota", quota.quota,
          absl::StrCat("ResourceQuota ", Quoted(quota.quota), " on ", quota.entry, ": ",
                       !quota.refusal.empty() ? quota.refusal
                                              : absl::StrCat(FormatQuantity(quota.left), " of ",
                                                             FormatQuantity(quota.hard), " left"))};
}

int32_t SetsAllowedByQuotas(const Snapshot& snapshot, const PodSet& wanted,
                            absl::Span<const PodSet> assumed) {
  int32_t allowed = kMaxCount;
  for (const QuotaRoom& room : QuotaRooms(snapshot, wanted, assumed))
    allowed = std::min(allowed, room.sets);
  return allowed;
}

}  // namespace plimsoll

#include "estimator_core/rules/admission/limit_range.h"

#include "estimator_core/resources/format.h"
#include "estimator_core/rules/admission/defaults.h"
#include "estimator_core/rules/admission/steps.h"
#include "estimator_core/rules/missing.h"

namespace plimsoll {
namespace {

using Target = LimitRange::Target;

// What a container, pod or claim asks for.
struct Asked {
  std::string who;
  ResourceList requests;
  ResourceList limits;
};

std::vector<Asked> AskedOf(Target target, const PodTemplate& pod) {
  std::vector<Asked> asked;
  if (target == Target::kPod) {
    PodResources without_overhead = pod.resources;
    without_overhead.overhead = {};
    asked.push_back({"the pod", PodRequests(without_overhead), PodLimits(without_overhead)});
  } else if (target == Target::kClaim) {
    for (const Claim& claim : pod.own_claims) {
      ResourceList size;
      size["storage"] = claim.size;
      asked.push_back({"claim " + Quoted(claim.name), size, size});
    }
  } else {
    for (const auto* containers : {&pod.resources.containers, &pod.resources.init_containers}) {
      for (const ContainerResources& each : *containers) {
        asked.push_back({"container " + Quoted(each.name), each.requests, each.limits});
      }
    }
  }
  return asked;
}

// Empty if there is none.
std::string BreachOf(const LimitRange::Item& item, const Asked& asked) {
  for (const auto& [resource, min] : item.min) {
    const Quantity* limit = asked.limits.Find(resource);
    if (!asked.requests.Has(resource) || asked.requests.Get(resource) < min ||
        (limit != nullptr && *limit < min)) {
      return absl::StrCat(" must request at least ", FormatQuantity(min), " ", resource);
    }
  }
  for (const auto& [resource, max] : item.max) {
    const Quantity* limit = asked.limits.Find(resource);
    if (limit == nullptr || *limit > max || asked.requests.Get(resource) > max) {
      return absl::StrCat(" must be limited to at most ", FormatQuantity(max), " ", resource);
    }
  }
  for (const auto& [resource, ratio] : item.max_ratio) {
    const auto request = static_cast<double>(asked.requests.Get(resource).millis());
    const auto limit = static_cast<double>(asked.limits.Get(resource).millis());
    // In doubles and in this order, since that is how the API server rounds.
    if (request == 0 || limit == 0 ||
        limit / request * 1000 > static_cast<double>(ratio.millis())) {
      return absl::StrCat(" must have a ", resource, " request, and a limit of at most ",
                          static_cast<double>(ratio.millis()) / 1000, " times that");
    }
  }
  return "";
}

}  // namespace

void ApplyLimitRangeDefaults(const Snapshot& snapshot, const std::string& name_space,
                             PodTemplate& pod) {
  NoteIfHidden(snapshot, Kind::kLimitRange, pod.not_modelled);
  ResourceList default_limits;
  ResourceList default_requests;
  bool disagree = false;
  for (const auto& range : snapshot.All<LimitRange>().Under(name_space)) {
    for (const LimitRange::Item& item : range->items) {
      if (item.target != Target::kContainer) continue;
      for (const auto& [defaults, so_far] :
           {std::pair(&item.default_limits, &default_limits),
            std::pair(&item.default_requests, &default_requests)}) {
        so_far->FillFrom(*defaults);
        for (const auto& [resource, value] : *defaults) disagree |= so_far->Get(resource) != value;
      }
      for (auto* containers : {&pod.resources.containers, &pod.resources.init_containers}) {
        for (ContainerResources& container : *containers) {
          container.limits.FillFrom(item.default_limits);
          DefaultRequests(item.default_requests, "LimitRange " + Quoted(range->name), container);
        }
      }
    }
  }
  // The API server takes LimitRanges in no fixed order.
  if (disagree) pod.not_modelled.emplace_back("which of several LimitRanges' defaults apply");
}

void internal::ApplyLimitRangeDefaults(const Snapshot& snapshot, const std::string& name_space,
                                       PodShape& pod) {
  if (snapshot.All<LimitRange>().Under(name_space).empty()) return;
  PodTemplate bare{.resources = {.containers = {{}}}};
  plimsoll::ApplyLimitRangeDefaults(snapshot, name_space, bare);
  const ContainerResources& defaults = bare.resources.containers[0];
  for (const auto& [resource, limit] : defaults.limits) {
    if (!pod.requests.Has(resource)) pod.limits[resource] = limit;
  }
  pod.requests.FillFrom(defaults.requests);
  for (const absl::string_view resource : {kCpu, kMemory}) {
    pod.limits[resource] = std::max(pod.limits.Get(resource), pod.requests.Get(resource));
    pod.best_effort &= !pod.limits.Get(resource).positive();
  }
}

Refusal CheckLimitRanges(const Snapshot& snapshot, const std::string& name_space,
                         const PodTemplate& pod) {
  for (const auto& range : snapshot.All<LimitRange>().Under(name_space)) {
    for (const LimitRange::Item& item : range->items) {
      for (const Asked& asked : AskedOf(item.target, pod)) {
        const std::string breach = BreachOf(item, asked);
        if (breach.empty()) continue;
        return Reason{"limitRange", range->name,
                      absl::StrCat("LimitRange ", Quoted(range->name), ": ", asked.who, breach)};
      }
    }
  }
  return std::nullopt;
}

}  // namespace plimsoll

#include "estimator_core/hpa/samples.h"

#include <algorithm>
#include <cmath>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"

namespace plimsoll::hpa {
namespace {

using Phase = ScaledPod::Phase;

bool IsMeasured(const Metric& metric, const std::string& container) {
  return metric.container.empty() || metric.container == container;
}

// The containers, then the sidecars.
template <typename Visitor>
void ForEachLastingContainer(const PodResources& pod, Visitor visit) {
  std::ranges::for_each(pod.containers, visit);
  for (const ContainerResources& container : pod.init_containers) {
    if (container.sidecar) visit(container);
  }
}

// Unset if any container that is measured lacks the resource.
std::optional<Quantity> ResourceUsage(const ScaledPod& pod, const Metric& metric,
                                      const Settings& settings) {
  if (!pod.usage) return std::nullopt;
  std::optional<Quantity> sum;
  for (const auto& [name, usage] : pod.usage->containers) {
    if (!IsMeasured(metric, name)) continue;
    if (!usage.Has(metric.resource)) return std::nullopt;
    sum = sum.value_or(Quantity()) + UnderLoad(usage.Get(metric.resource), settings);
  }
  return sum;
}

// Why its CPU sample may be that of its start-up, or null.
const char* WhyStartingUp(const ScaledPod& pod, const Settings& settings) {
  if (!pod.readiness || !pod.started) return "with no Ready condition or start time";
  const bool is_unready = pod.readiness->is_ready == false;
  if (*pod.started + settings.cpu_initialization_period > settings.now) {
    if (is_unready) return "starting, and not ready";
    const bool is_early = pod.usage->time < pod.readiness->since + pod.usage->window;
    return is_early ? "starting, and sampled before being ready" : nullptr;
  }
  const bool never_was = *pod.started + settings.initial_readiness_delay > pod.readiness->since;
  return is_unready && never_was ? "never ready" : nullptr;
}

void SetAside(const ScaledPod& pod, const char* why, std::vector<PodsSetAside>& groups) {
  constexpr size_t kMostNames = 3;
  auto group = std::ranges::find(groups, why, &PodsSetAside::why);
  if (group == groups.end()) group = groups.insert(groups.end(), {why});
  ++group->count;
  if (group->names.size() < kMostNames) group->names.push_back(pod.name);
}

void Sort(const ScaledPod& pod, std::optional<Quantity> usage, bool is_cpu,
          const Settings& settings, SortedPods& sorted) {
  if (pod.phase == Phase::kGone) {
    if (usage) sorted.counted.push_back({&pod, *usage});
  } else if (pod.is_terminating || pod.phase == Phase::kFailed) {
    SetAside(pod, pod.is_terminating ? "being deleted" : "failed", sorted.set_aside);
  } else if (pod.phase == Phase::kPending) {
    SetAside(pod, "pending", sorted.set_aside);
    sorted.unready.push_back(&pod);
  } else if (!usage) {
    SetAside(pod, "with no sample", sorted.set_aside);
    sorted.missing.push_back(&pod);
  } else if (const char* why = is_cpu ? WhyStartingUp(pod, settings) : nullptr) {
    SetAside(pod, why, sorted.set_aside);
    sorted.unready.push_back(&pod);
  } else {
    sorted.counted.push_back({&pod, *usage});
  }
}

}  // namespace

Quantity UnderLoad(Quantity amount, const Settings& settings) {
  if (settings.load == 1) return amount;
  return Quantity::FromMillis(
      absl::int128(std::round(static_cast<double>(amount.millis()) * settings.load)));
}

SortedPods SortPods(const Metric& metric, Pods pods, const Settings& settings) {
  absl::flat_hash_map<absl::string_view, Quantity> values;
  for (const auto& [name, amount] : *metric.values) values[name] = UnderLoad(amount, settings);
  SortedPods sorted;
  for (const ScaledPod* pod : pods) {
    if (metric.source != Metric::Source::kPods) {
      Sort(*pod, ResourceUsage(*pod, metric, settings), metric.resource == kCpu, settings, sorted);
    } else if (const auto value = values.find(pod->name); value != values.end()) {
      Sort(*pod, value->second, /*is_cpu=*/false, settings, sorted);
    } else {
      Sort(*pod, std::nullopt, /*is_cpu=*/false, settings, sorted);
    }
  }
  return sorted;
}

absl::StatusOr<Quantity> RequestOf(const ScaledPod& pod, const Metric& metric) {
  const auto lacks = [&](absl::string_view who) {
    return absl::NotFoundError(
        absl::StrCat(who, "pod ", Quoted(pod.name), " has no ", metric.resource, " request"));
  };
  if (metric.container.empty() && !pod.resources.pod_level_requests.empty()) {
    const ResourceList requests = PodRequests(pod.resources);
    if (requests.Has(metric.resource)) return requests.Get(metric.resource);
    return lacks("");
  }
  Quantity sum;
  const ContainerResources* without = nullptr;
  ForEachLastingContainer(pod.resources, [&](const ContainerResources& container) {
    if (!IsMeasured(metric, container.name)) return;
    sum = sum + container.requests.Get(metric.resource);
    if (without == nullptr && !container.requests.Has(metric.resource)) without = &container;
  });
  if (without != nullptr) return lacks(absl::StrCat("container ", Quoted(without->name), " of "));
  return sum;
}

bool LacksContainer(const ScaledPod& pod, const Metric& metric) {
  bool has_it = metric.container.empty();
  ForEachLastingContainer(pod.resources, [&](const ContainerResources& container) {
    has_it |= container.name == metric.container;
  });
  return !has_it;
}

std::vector<ContainerUse> UseByContainer(const Metric& metric, const std::vector<Sample>& samples,
                                         const Settings& settings) {
  std::vector<ContainerUse> uses;
  for (const Sample& sample : samples) {
    ForEachLastingContainer(sample.pod->resources, [&](const ContainerResources& container) {
      if (!IsMeasured(metric, container.name)) return;
      auto use = std::ranges::find(uses, container.name, &ContainerUse::name);
      if (use == uses.end()) use = uses.insert(uses.end(), {container.name, container.sidecar});
      const Quantity* request = container.requests.Find(metric.resource);
      use->request = use->request && request != nullptr ? std::optional(*use->request + *request)
                                                        : std::nullopt;
      for (const auto& [name, usage] : sample.pod->usage->containers) {
        if (name == container.name)
          use->usage = use->usage + UnderLoad(usage.Get(metric.resource), settings);
      }
    });
  }
  return uses;
}

}  // namespace plimsoll::hpa

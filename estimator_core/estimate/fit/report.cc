#include "estimator_core/estimate/fit/report.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"
#include "estimator_core/resources/format.h"
#include "estimator_core/resources/saturating.h"

namespace plimsoll {
namespace {

using Parts = std::vector<RequestPart>;

Quantity Sum(const Parts& parts) {
  Quantity sum;
  for (const RequestPart& part : parts) sum = sum + part.amount;
  return sum;
}

void AddPart(const ContainerResources& container, absl::string_view role,
             const std::string& resource, Parts& parts) {
  const Quantity amount = container.requests.Get(resource);
  const auto origin = container.defaulted_by.find(resource);
  if (!amount.positive()) return;
  parts.push_back({absl::StrCat(role, " ", Quoted(container.name)), amount,
                   origin == container.defaulted_by.end() ? "" : origin->second});
}

// The containers that run at the moment when the pod needs most, or its pod-level request.
Parts PartsOf(const PodResources& pod, const std::string& resource) {
  Parts running;
  Parts peak;
  for (const ContainerResources& init : pod.init_containers) {
    if (init.sidecar) {
      AddPart(init, "sidecar", resource, running);
      continue;
    }
    Parts during_init = running;
    AddPart(init, "init container", resource, during_init);
    if (Sum(during_init) > Sum(peak)) peak = during_init;
  }
  for (const ContainerResources& each : pod.containers)
    AddPart(each, "container", resource, running);
  if (Sum(running) >= Sum(peak)) peak = running;

  const Quantity* pod_level = pod.pod_level_requests.Find(resource);
  if (pod_level != nullptr && *pod_level != Sum(peak)) peak = {{"pod-level resources", *pod_level}};
  if (pod.overhead.Has(resource))
    peak.push_back({"RuntimeClass overhead", pod.overhead.Get(resource)});
  return peak;
}

int64_t At(absl::Span<const int64_t> column, Slot slot) {
  return column.empty() ? 0 : column[slot];
}

// Sums the allocatable and the free amounts.
std::pair<absl::int128, absl::int128> TotalsOf(const std::string& resource, const NodeSet& nodes,
                                               const Room& room) {
  const absl::Span<const int64_t> allocatable = room.Allocatable(resource);
  const absl::Span<const int64_t> free = room.Free(resource);
  if (allocatable.empty()) return {};
  absl::int128 all_allocatable = 0;
  absl::int128 all_free = 0;
  nodes.ForEach([&](Slot slot) {
    all_allocatable += static_cast<uint64_t>(allocatable[slot]);
    all_free += static_cast<uint64_t>(free[slot]);
  });
  return {all_allocatable, all_free};
}

// For each resource of the footprint, the eligible nodes without room on which it is the first that
// is short.
std::vector<int32_t> NodesLimitedBy(const PodClass& pods, const Room& room,
                                    const std::vector<int32_t>& fits) {
  std::vector<int32_t> nodes;
  NodeSet unexplained = pods.eligible;
  NodeSet with_room(fits.size());
  with_room.InsertIf(fits.size(), [&](Slot slot) { return fits[slot] > 0; });
  unexplained.Remove(with_room);
  for (const auto& need : pods.footprint) {
    const absl::Span<const int64_t> free = room.Free(need.first);
    NodeSet limited(fits.size());
    unexplained.ForEach([&](Slot slot) {
      if (At(free, slot) < need.second) limited.Insert(slot);
    });
    unexplained.Remove(limited);
    nodes.push_back(static_cast<int32_t>(limited.Count()));
  }
  return nodes;
}

}  // namespace

WorkloadReport internal::ReportOn(const AdmittedPod& pod, const Candidates& candidates,
                                  const Room& room) {
  const PodClass& pods = candidates.pods;
  WorkloadReport report{.excluded_nodes = candidates.excluded_nodes};
  std::vector<int32_t> fits;
  const int64_t total = room.Count(pods, &fits);
  report.usable_nodes =
      static_cast<int32_t>(std::ranges::count_if(fits, [](int32_t n) { return n > 0; }));
  const std::vector<int32_t> full_nodes = NodesLimitedBy(pods, room, fits);

  for (size_t i = 0; i < pods.footprint.size(); ++i) {
    const std::string& resource = pods.footprint[i].first;
    const int64_t amount = pods.footprint[i].second;
    const Reason shortage = room.ShortageOf(resource);
    if (full_nodes[i] > 0) report.excluded_nodes.emplace_back(shortage, full_nodes[i]);
    if (shortage.rule != "resource") continue;

    const auto [allocatable, free] = TotalsOf(resource, pods.eligible, room);
    const absl::int128 taken = absl::int128(amount) * total;
    const auto quantity = [&](absl::int128 value) { return QuantityOf(resource, value); };
    report.resources.push_back(
        {.name = resource,
         .per_pod = quantity(amount),
         .parts = PartsOf(pod.spec.resources, resource),
         .allocatable = quantity(allocatable),
         .free = quantity(free),
         .room_for = ClampToCount(room.Count({{pods.footprint[i]}, pods.eligible})),
         .stranded = quantity(free - taken)});
  }
  return report;
}

Reason ScarcestResource(const PodClass& pods, const Room& room) {
  std::vector<int32_t> fits;
  room.Count(pods, &fits);
  const internal::Obstacles obstacles = internal::FindObstacles(pods, {}, room, fits);
  return room.ShortageOf(obstacles.resources.empty() ? pods.footprint[0].first
                                                     : obstacles.resources[0]);
}

Reason internal::ScarcestResourceOfSet(absl::Span<const Candidates> classes, const Room& room) {
  std::map<std::string, double> shares;
  for (const Candidates& one : classes) {
    for (const auto& need : one.pods.footprint) {
      const auto room_for = static_cast<double>(room.Count({{need}, one.pods.eligible}));
      shares[need.first] += static_cast<double>(one.pods.replicas) / std::max(room_for, 0.001);
    }
  }
  return room.ShortageOf(
      std::ranges::max_element(shares, {}, [](const auto& each) { return each.second; })->first);
}

std::map<std::string, int32_t> internal::SumByLabel(const RuleContext& context,
                                                    const std::string& label,
                                                    const std::vector<int32_t>& per_node) {
  std::map<std::string, int32_t> sums;
  const auto add = [&](const std::string& name, Slot slot) {
    if (context.present().Contains(slot)) sums[name] += per_node[slot];
  };
  if (label.empty()) {
    for (const auto& [name, slot] : *context.index().by_name) add(name, slot);
    return sums;
  }
  const LabelledNodes& labelled = context.index().Labelled(label);
  for (const auto& entry : labelled.by_value)
    entry.second.ForEach([&](Slot slot) { add(entry.first, slot); });
  NodeSet unlabelled = context.present();
  unlabelled.Remove(labelled.all);
  unlabelled.ForEach([&](Slot slot) { add("", slot); });
  return sums;
}

}  // namespace plimsoll

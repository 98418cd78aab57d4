#include "estimator_core/survey/areas.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "estimator_core/rules/admission/defaults.h"
#include "estimator_core/rules/scheduling/eligible_nodes.h"
#include "estimator_core/scaling/inferred_groups.h"
#include "estimator_core/trial/trial.h"

namespace plimsoll::internal {
namespace {

Amounts FootprintOf(PodSize size) {
  ResourceList requests;
  requests[kCpu] = Quantity::FromMillis(size.cpu);
  requests[kMemory] = Quantity::FromUnits(size.memory);
  return PodFootprint(requests);
}

int64_t MedianRequest(const Snapshot& snapshot, absl::string_view resource, int64_t otherwise) {
  std::vector<int64_t> amounts;
  snapshot.nodes->present.ForEach([&](Slot slot) {
    for (const StoredPod& pod : snapshot.PodsOn(slot)) {
      const int64_t amount = AmountOf(pod.spec->footprint, resource);
      if (amount > 0 && pod.spec->role == StoredSpec::Role::kOrdinary) amounts.push_back(amount);
    }
  });
  if (amounts.empty()) return otherwise;
  const auto middle = amounts.begin() + std::ssize(amounts) / 2;
  std::ranges::nth_element(amounts, middle);
  return *middle;
}

class Surveyor {
 public:
  Surveyor(const Snapshot& snapshot, PodSize usual)
      : trial_(snapshot, /*priority=*/0), usual_(FootprintOf(usual)) {
    NodeConstraints plain;
    AddDefaultTolerations(plain.tolerations);
    untainted_ = EligibleNodes(*snapshot.nodes, plain);
    trial_.room().Count({usual_, snapshot.nodes->All()}, &usual_pods_);
    // Some device plugins offer a resource for each node, so only the first few are shown.
    constexpr size_t kMostResources = 11;
    for (const auto& [name, columns] : snapshot.resources) {
      if (IsExtendedResource(name) && resources_.size() < kMostResources)
        resources_.emplace_back(name);
    }
  }

  int64_t Free(absl::string_view resource, Slot slot) const {
    const absl::Span<const int64_t> free = trial_.room().Free(resource);
    return free.empty() ? 0 : free[slot];
  }

  double ShareUsed(absl::string_view resource, const StoredNode& node, Slot slot) const {
    const int64_t all = AmountOf(node.allocatable, resource);
    return all == 0 ? 0 : 1 - static_cast<double>(Free(resource, slot)) / static_cast<double>(all);
  }

  void Add(const NodeUse& use, Slot slot, bool tolerates, Area& area) const {
    ++area.nodes;
    area.resources.resize(resources_.size());
    for (size_t i = 0; i < resources_.size(); ++i) {
      ResourceUse& sum = area.resources[i];
      sum.name = resources_[i];
      sum.allocatable += static_cast<double>(AmountOf(use.node->allocatable, sum.name));
      sum.free += static_cast<double>(Free(sum.name, slot));
      sum.stranded += static_cast<double>(Stranded(sum.name, use, slot));
    }
    if (!use.is_open || Free(kPods, slot) == 0 || (!tolerates && !untainted_.Contains(slot)))
      return;
    const PodSize room = {Free(kCpu, slot), Free(kMemory, slot)};
    if (std::tie(room.cpu, room.memory) > std::tie(area.most_cpu.cpu, area.most_cpu.memory))
      area.most_cpu = room;
    if (std::tie(room.memory, room.cpu) > std::tie(area.most_memory.memory, area.most_memory.cpu))
      area.most_memory = room;
  }

  // Up to the first size of each resource that no node has free.
  std::vector<std::pair<PodSize, int64_t>> CountSizes(const Area& cluster) const {
    const auto doubling = [](int64_t first, int64_t largest) {
      constexpr size_t kMostSteps = 16;
      std::vector<int64_t> steps = {first};
      while (steps.back() <= largest && steps.size() < kMostSteps)
        steps.push_back(2 * steps.back());
      return steps;
    };
    std::vector<std::pair<PodSize, int64_t>> sizes;
    for (const int64_t memory : doubling(int64_t{256} << 20, cluster.most_memory.memory)) {
      for (const int64_t cpu : doubling(125, cluster.most_cpu.cpu))
        sizes.emplace_back(PodSize{cpu, memory},
                           trial_.room().Count({FootprintOf({cpu, memory}), untainted_}));
    }
    return sizes;
  }

 private:
  int64_t Stranded(const std::string& resource, const NodeUse& use, Slot slot) const {
    const int64_t free = Free(resource, slot);
    if (!use.is_open) return free;
    // Each free GPU, say, needs a pod to use it.
    return std::max<int64_t>(
        free - usual_pods_[slot] * std::max<int64_t>(AmountOf(usual_, resource), 1), 0);
  }

  const Trial trial_;
  const Amounts usual_;
  NodeSet untainted_{0};
  // By slot: how many fit.
  std::vector<int32_t> usual_pods_;
  std::vector<std::string> resources_ = {std::string(kCpu), std::string(kMemory),
                                         std::string(kPods)};
};

}  // namespace

AreaSurvey SurveyAreas(const Snapshot& snapshot, const std::string& pool_label) {
  AreaSurvey survey{.areas = {{.scope = "cluster"}},
                    .usual_pod = {MedianRequest(snapshot, kCpu, 250),
                                  MedianRequest(snapshot, kMemory, int64_t{512} << 20)}};
  const Surveyor surveyor(snapshot, survey.usual_pod);
  std::map<std::string, Area> pools;
  std::map<std::string, Area> zones;
  snapshot.nodes->present.ForEach([&](Slot slot) {
    const StoredNode& node = **snapshot.stored_nodes.Find(slot);
    const NodeUse& use = survey.nodes.emplace_back(NodeUse{
        .node = &node,
        .pool = std::string(pool_label.empty() ? node.labels.Find("pool").value_or(PoolOf(node))
                                               : node.labels.Find(pool_label).value_or("")),
        .zone = std::string(node.labels.Find("topology.kubernetes.io/zone").value_or("")),
        .is_open = node.condition.ready && !node.cordoned,
        .pods = snapshot.PodsOn(slot).size(),
        .cpu = surveyor.ShareUsed(kCpu, node, slot),
        .memory = surveyor.ShareUsed(kMemory, node, slot)});
    surveyor.Add(use, slot, /*tolerates=*/false, survey.areas[0]);
    surveyor.Add(use, slot, /*tolerates=*/true,
                 pools.try_emplace(use.pool, Area{"pool", use.pool}).first->second);
    surveyor.Add(use, slot, /*tolerates=*/false,
                 zones.try_emplace(use.zone, Area{"zone", use.zone}).first->second);
  });
  for (auto* areas : {&pools, &zones}) {
    if (areas->size() == 1 && areas->contains("")) continue;
    for (auto& [name, area] : *areas) survey.areas.push_back(std::move(area));
  }
  std::ranges::sort(survey.nodes, {}, [](const NodeUse& use) {
    return std::tie(use.pool, use.zone, use.node->name);
  });
  survey.sizes = surveyor.CountSizes(survey.areas[0]);
  return survey;
}

}  // namespace plimsoll::internal

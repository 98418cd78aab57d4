#include "estimator_core/packing/simulate.h"

#include <algorithm>
#include <map>
#include <optional>
#include <queue>
#include <tuple>
#include <utility>

namespace plimsoll {
namespace {

struct Candidate {
  double emptiness = 0;
  // Pods of this simulation that are on the node.
  int32_t placed = 0;
  Slot slot = 0;

  // The better one is the greater.
  bool operator<(const Candidate& other) const {
    return std::tie(emptiness, other.placed, other.slot) < std::tie(other.emptiness, placed, slot);
  }
};

// A rule with few domains blocks many nodes at once.
bool IsCoarse(const DomainRule& rule) {
  constexpr int32_t kFewDomains = 64;
  return rule.type != DomainRule::Type::kAvoid && rule.topology->domains <= kFewDomains;
}

// Finds the best node for the next pod of one class. Nodes that agree on every coarse rule share a
// heap, so that a blocked zone costs one look and not one for each of its nodes.
class Chooser {
 public:
  Chooser(const RuledClass& ruled, const Room& room, const std::vector<int32_t>& per_node)
      : ruled_(ruled), room_(room), per_node_(per_node) {
    std::map<std::vector<int32_t>, size_t> cells;
    cell_of_.resize(per_node.size());
    ruled.pods.eligible.ForEach([&](Slot slot) {
      std::vector<int32_t> domains;
      for (const DomainRule& rule : ruled.rules) {
        if (IsCoarse(rule)) domains.push_back(rule.topology->domain_of[slot]);
        // Such a node has a heap of its own, under a number that is no domain.
        if (rule.nominated.contains(slot)) domains.push_back(-2 - static_cast<int32_t>(slot));
      }
      cell_of_[slot] = cells.try_emplace(std::move(domains), cells.size()).first->second;
      waiting_.push_back(slot);
    });
    heaps_.resize(cells.size());
    Reconsider();
  }

  std::optional<Slot> Best() {
    const Candidate* best = nullptr;
    for (Heap& heap : heaps_) {
      const Candidate* top = TopOf(heap);
      if (top != nullptr && (best == nullptr || *best < *top)) best = top;
    }
    return best != nullptr ? std::optional(best->slot) : std::nullopt;
  }

  // After a rule that is not coarse has let in more nodes.
  void Reconsider() {
    for (const Slot slot : std::exchange(waiting_, {})) heaps_[cell_of_[slot]].push(Rate(slot));
  }

  std::optional<Reason> MainObstacle() const {
    std::vector<int> blocked(ruled_.rules.size());
    ruled_.pods.eligible.ForEach([&](Slot slot) {
      const DomainRule* rule = Obstacle(slot);
      if (rule != nullptr && HasRoom(slot)) ++blocked[rule - ruled_.rules.data()];
    });
    const auto most = std::ranges::max_element(blocked);
    if (most == blocked.end() || *most == 0) return std::nullopt;
    return ruled_.rules[most - blocked.begin()].reason;
  }

 private:
  using Heap = std::priority_queue<Candidate>;

  // Null if no node of the heap can take a pod now. Ratings are renewed as they come to the top.
  const Candidate* TopOf(Heap& heap) {
    while (!heap.empty()) {
      const Slot slot = heap.top().slot;
      const DomainRule* obstacle = Obstacle(slot);
      if (obstacle != nullptr && (IsCoarse(*obstacle) || obstacle->nominated.contains(slot)))
        return nullptr;
      const bool has_room = HasRoom(slot);
      if (obstacle == nullptr && has_room && heap.top().placed == per_node_[slot])
        return &heap.top();
      heap.pop();
      if (!has_room) continue;
      if (obstacle == nullptr) {
        heap.push(Rate(slot));
      } else if (obstacle->type != DomainRule::Type::kAvoid) {
        waiting_.push_back(slot);
      }
    }
    return nullptr;
  }

  const DomainRule* Obstacle(Slot slot) const {
    const auto rule =
        std::ranges::find_if(ruled_.rules, [&](const auto& each) { return !each.Allows(slot); });
    return rule == ruled_.rules.end() ? nullptr : &*rule;
  }

  bool HasRoom(Slot slot) const {
    return std::ranges::all_of(ruled_.pods.footprint, [&](const auto& need) {
      const absl::Span<const int64_t> free = room_.Free(need.first);
      return !free.empty() && free[slot] >= need.second;
    });
  }

  // The free shares of CPU and memory, added, once the pod is here.
  Candidate Rate(Slot slot) const {
    Candidate candidate{.placed = per_node_[slot], .slot = slot};
    for (const absl::string_view resource : {kCpu, kMemory}) {
      const absl::Span<const int64_t> allocatable = room_.Allocatable(resource);
      if (allocatable.empty() || allocatable[slot] == 0) continue;
      candidate.emptiness += static_cast<double>(room_.Free(resource)[slot] -
                                                 AmountOf(ruled_.pods.footprint, resource)) /
                             static_cast<double>(allocatable[slot]);
    }
    return candidate;
  }

  const RuledClass& ruled_;
  const Room& room_;
  const std::vector<int32_t>& per_node_;
  std::vector<size_t> cell_of_;
  std::vector<Heap> heaps_;
  std::vector<Slot> waiting_;
};

class Simulation {
 public:
  Simulation(std::vector<RuledClass> classes, Room room, ShouldStop should_stop,
             std::vector<int32_t>& per_node)
      : classes_(std::move(classes)),
        room_(std::move(room)),
        should_stop_(should_stop),
        per_node_(per_node) {
    choosers_.reserve(classes_.size());
    for (const RuledClass& ruled : classes_) {
      choosers_.emplace_back(ruled, room_, per_node_);
      hardest_first_.emplace_back(room_.Count(ruled.pods), hardest_first_.size());
    }
    // By footprint among equals, so that the order of the classes makes no difference.
    std::ranges::sort(hardest_first_, {}, [&](const auto& each) {
      return std::tie(each.first, classes_[each.second].pods.footprint,
                      classes_[each.second].pods.replicas);
    });
  }

  // Returns the class that could not be placed, if any. A class may have to wait for another, as
  // with pod affinity, so this goes round for as long as some pod finds a node.
  std::optional<size_t> PlaceSet() {
    std::vector<int64_t> placed(classes_.size());
    while (true) {
      std::optional<size_t> stuck;
      bool progressed = false;
      for (const auto& [capacity, i] : hardest_first_) {
        for (; placed[i] < classes_[i].pods.replicas && PlacePod(i); ++placed[i]) progressed = true;
        if (!stuck && placed[i] < classes_[i].pods.replicas) stuck = i;
      }
      if (!stuck || !progressed) return stuck;
    }
  }

  std::optional<Reason> MainObstacle(size_t i) const { return choosers_[i].MainObstacle(); }

 private:
  bool PlacePod(size_t i) {
    constexpr int64_t kPodsBetweenChecks = 256;
    if (pods_ % kPodsBetweenChecks == 0 && should_stop_()) return false;
    const std::optional<Slot> slot = choosers_[i].Best();
    if (!slot) return false;
    room_.Place(classes_[i].pods, *slot, 1);
    ++per_node_[*slot];
    ++pods_;
    for (size_t other = 0; other < classes_.size(); ++other) {
      for (DomainRule& rule : classes_[other].rules) {
        if (rule.counts_class[i] && rule.CountOn(*slot) && !IsCoarse(rule))
          choosers_[other].Reconsider();
      }
    }
    return true;
  }

  std::vector<RuledClass> classes_;
  Room room_;
  ShouldStop should_stop_;
  std::vector<int32_t>& per_node_;
  std::vector<Chooser> choosers_;
  std::vector<std::pair<int64_t, size_t>> hardest_first_;
  int64_t pods_ = 0;
};

}  // namespace

Filling Simulate(std::vector<RuledClass> classes, Room room, int32_t limit, ShouldStop should_stop,
                 std::vector<int32_t>& per_node) {
  per_node.assign(classes.front().pods.eligible.words().size() * kSlotsPerBlock, 0);
  const bool single_pods = classes.size() == 1 && classes.front().pods.replicas == 1;
  Simulation simulation(std::move(classes), std::move(room), should_stop, per_node);
  Filling filling;
  for (; filling.sets < limit; ++filling.sets) {
    if (const std::optional<size_t> stuck = simulation.PlaceSet()) {
      filling.stopped_by = simulation.MainObstacle(*stuck);
      break;
    }
  }
  // Whether a first pod fits involves no choice.
  filling.exact = limit == 0 || (single_pods && (filling.sets == 0 || limit == 1));
  return filling;
}

}  // namespace plimsoll

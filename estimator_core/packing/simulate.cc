#include "estimator_core/packing/simulate.h"

#include <algorithm>
#include <map>
#include <optional>
#include <queue>
#include <tuple>
#include <utility>

#include "estimator_core/packing/placer.h"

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
  Chooser(const RuledClass& ruled, Room& room, const std::vector<int32_t>& per_node)
      : ruled_(ruled), placer_(ruled.pods.footprint, room), per_node_(per_node) {
    std::map<std::vector<int32_t>, size_t> cells;
    std::vector<int32_t> domains;
    cell_of_.resize(per_node.size());
    ruled.pods.eligible.ForEach([&](Slot slot) {
      domains.clear();
      for (const DomainRule& rule : ruled.rules) {
        if (IsCoarse(rule)) domains.push_back(rule.topology->domain_of[slot]);
        // Such a node has a heap of its own, under a number that is no domain.
        if (rule.nominated.contains(slot)) domains.push_back(-2 - static_cast<int32_t>(slot));
      }
      cell_of_[slot] = cells.try_emplace(domains, cells.size()).first->second;
      waiting_.push_back(slot);
    });
    heaps_.resize(cells.size());
    Reconsider();
  }

  // Takes its room too.
  std::optional<Slot> PlaceOne() {
    const Candidate* best = nullptr;
    for (Heap& heap : heaps_) {
      const Candidate* top = TopOf(heap);
      if (top != nullptr && (best == nullptr || *best < *top)) best = top;
    }
    if (best == nullptr) return std::nullopt;
    placer_.Place(best->slot, 1);
    return best->slot;
  }

  // After a rule that is not coarse has let in more nodes.
  void Reconsider() {
    for (const Slot slot : std::exchange(waiting_, {})) heaps_[cell_of_[slot]].push(Rate(slot));
  }

  std::optional<Reason> MainObstacle() const {
    std::vector<int> blocked(ruled_.rules.size());
    ruled_.pods.eligible.ForEach([&](Slot slot) {
      const DomainRule* rule = Obstacle(slot);
      if (rule != nullptr && placer_.HasRoom(slot)) ++blocked[rule - ruled_.rules.data()];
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
      const bool has_room = placer_.HasRoom(slot);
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

  Candidate Rate(Slot slot) const { return {placer_.EmptinessAfter(slot), per_node_[slot], slot}; }

  const RuledClass& ruled_;
  Placer placer_;
  const std::vector<int32_t>& per_node_;
  std::vector<size_t> cell_of_;
  std::vector<Heap> heaps_;
  std::vector<Slot> waiting_;
};

class Simulation {
 public:
  Simulation(std::vector<RuledClass> classes, Room& room, ShouldStop should_stop,
             std::vector<int32_t>& per_node)
      : classes_(std::move(classes)), room_(room), should_stop_(should_stop), per_node_(per_node) {
    per_node.assign(classes_.front().pods.eligible.words().size() * kSlotsPerBlock, 0);
    choosers_.reserve(classes_.size());
    for (const RuledClass& ruled : classes_) {
      if (should_stop_()) break;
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
    if (choosers_.size() < classes_.size()) return 0;
    std::vector<int64_t>& placed = placed_of_set_;
    placed.assign(classes_.size(), 0);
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

  std::optional<Reason> MainObstacle(size_t i) const {
    return should_stop_() ? std::nullopt : choosers_[i].MainObstacle();
  }
  std::vector<internal::Obstacles> ObstaclesToSet() const {
    std::vector<internal::Obstacles> obstacles;
    for (const auto& [capacity, i] : hardest_first_) {
      if (!should_stop_() && placed_of_set_[i] < classes_[i].pods.replicas)
        obstacles.push_back(internal::FindObstacles(classes_[i].pods, classes_[i].rules, room_));
    }
    return obstacles;
  }

  const PodClass& pods_of(size_t i) const { return classes_[i].pods; }
  int64_t pods_placed() const { return pods_; }

 private:
  bool PlacePod(size_t i) {
    constexpr int64_t kPodsBetweenChecks = 16;
    if (pods_ % kPodsBetweenChecks == 0 && should_stop_()) return false;
    const std::optional<Slot> slot = choosers_[i].PlaceOne();
    if (!slot) return false;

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
  Room& room_;
  ShouldStop should_stop_;
  std::vector<int32_t>& per_node_;
  std::vector<Chooser> choosers_;
  std::vector<std::pair<int64_t, size_t>> hardest_first_;
  std::vector<int64_t> placed_of_set_;
  int64_t pods_ = 0;
};

}  // namespace

Filling Simulate(std::vector<RuledClass> classes, Room room, int32_t limit, ShouldStop should_stop,
                 std::vector<int32_t>& per_node) {
  const bool single_pods = classes.size() == 1 && classes.front().pods.replicas == 1;
  Simulation simulation(std::move(classes), room, should_stop, per_node);
  Filling filling;
  for (; filling.sets < limit; ++filling.sets) {
    if (const std::optional<size_t> stuck = simulation.PlaceSet()) {
      filling.stopped_by = simulation.MainObstacle(*stuck);
      filling.obstacles = simulation.ObstaclesToSet();
      break;
    }
  }
  // Whether a first pod fits involves no choice.
  filling.exact = limit == 0 || (single_pods && (filling.sets == 0 || limit == 1));
  return filling;
}

Leftover PlaceOneSet(std::vector<RuledClass> classes, Room& room, ShouldStop should_stop) {
  int64_t wanted = 0;
  for (const RuledClass& ruled : classes) wanted += ruled.pods.replicas;
  std::vector<int32_t> per_node;
  Simulation simulation(std::move(classes), room, should_stop, per_node);
  const std::optional<size_t> stuck = simulation.PlaceSet();
  if (!stuck) return {};
  return {wanted - simulation.pods_placed(), simulation.pods_of(*stuck),
          simulation.MainObstacle(*stuck)};
}

}  // namespace plimsoll

#include "estimator_core/search/emptiest_first.h"

#include <algorithm>
#include <map>
#include <optional>
#include <queue>
#include <tuple>
#include <utility>

#include "estimator_core/search/shared_order.h"

namespace plimsoll::internal {
namespace {

struct RatedNode {
  double emptiness = 0;
  // Pods of this search that are on the node.
  int32_t placed = 0;
  Slot slot = 0;

  // The better one is the greater.
  bool operator<(const RatedNode& other) const {
    return std::tie(emptiness, other.placed, other.slot) < std::tie(other.emptiness, placed, slot);
  }
};

// A rule with few domains blocks many nodes at once.
bool IsCoarse(const DomainRule& rule) {
  constexpr int32_t kFewDomains = 64;
  return rule.type != DomainRule::Type::kAvoid && rule.topology->domains <= kFewDomains;
}

const DomainRule* RuleThatBars(const Candidates& pods, Slot slot) {
  for (const DomainRule* rule : pods.rules) {
    if (!rule->Allows(slot)) return rule;
  }
  return nullptr;
}

// The rule that keeps a pod off the most nodes with room.
std::optional<Reason> MainObstacleTo(const Trial& trial, const Candidates& pods) {
  const std::vector<const DomainRule*>& rules = pods.rules;
  std::vector<int> blocked(rules.size());
  pods.pods.eligible.ForEach([&](Slot slot) {
    const auto rule = std::ranges::find(rules, RuleThatBars(pods, slot));
    if (rule != rules.end() && trial.HasResources(trial[pods.id], slot))
      ++blocked[rule - rules.begin()];
  });
  const auto most = std::ranges::max_element(blocked);
  if (most == blocked.end() || *most == 0) return std::nullopt;
  return rules[most - blocked.begin()]->reason;
}

// Finds the best node for the next pod of one class. Nodes that agree on every coarse rule share a
// heap, so that a blocked zone costs one look and not one for each of its nodes.
class NodeChooser {
 public:
  // A node keeps its rating until it is fuller by more than `slack`.
  NodeChooser(Trial& trial, const Candidates& candidates, const std::vector<int32_t>& per_node,
              double slack)
      : slack_(slack),
        trial_(trial),
        class_(trial[candidates.id]),
        candidates_(candidates),
        rater_(trial.RaterFor(candidates.id)),
        per_node_(per_node),
        heap_of_(per_node.size()) {
    std::map<std::vector<int32_t>, size_t> heaps;
    std::vector<int32_t> domains;
    candidates.pods.eligible.ForEach([&](Slot slot) {
      domains.clear();
      for (const DomainRule* rule : candidates.rules) {
        if (IsCoarse(*rule)) domains.push_back(rule->topology->domain_of[slot]);
        // Such a node has a heap of its own, under a number that is no domain.
        if (rule->nominated.contains(slot)) domains.push_back(-2 - static_cast<int32_t>(slot));
      }
      heap_of_[slot] = heaps.try_emplace(domains, heaps.size()).first->second;
      waiting_.push_back(slot);
    });
    heaps_.resize(heaps.size());
  }

  std::optional<Slot> Best() {
    // The waiting nodes get another look whenever a rule that is not coarse has let in more.
    uint64_t times_relaxed = 0;
    for (const DomainRule* rule : candidates_.rules)
      times_relaxed += IsCoarse(*rule) ? 0 : rule->times_relaxed;
    if (std::exchange(times_relaxed_, times_relaxed) != times_relaxed) {
      for (const Slot slot : std::exchange(waiting_, {})) heaps_[heap_of_[slot]].push(Rate(slot));
    }
    const RatedNode* best = nullptr;
    for (Heap& heap : heaps_) {
      const RatedNode* top = TopOf(heap);
      if (top != nullptr && (best == nullptr || *best < *top)) best = top;
    }
    return best == nullptr ? std::nullopt : std::optional(best->slot);
  }

 private:
  using Heap = std::priority_queue<RatedNode>;

  // Null if no node of the heap can take a pod now. Ratings are renewed as they come to the top.
  const RatedNode* TopOf(Heap& heap) {
    while (!heap.empty()) {
      const Slot slot = heap.top().slot;
      const DomainRule* obstacle = RuleThatBars(candidates_, slot);
      if (obstacle != nullptr && (IsCoarse(*obstacle) || obstacle->nominated.contains(slot)))
        return nullptr;
      const bool has_room = trial_.HasResources(class_, slot);
      if (obstacle == nullptr && has_room && IsStillRight(heap.top())) return &heap.top();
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

  bool IsStillRight(const RatedNode& node) const {
    return node.placed == per_node_[node.slot] ||
           (slack_ > 0 && node.emptiness - rater_->EmptinessAfter(node.slot) <= slack_);
  }

  RatedNode Rate(Slot slot) const { return {rater_->EmptinessAfter(slot), per_node_[slot], slot}; }

  const double slack_;
  const Trial& trial_;
  const Trial::Class& class_;
  const Candidates& candidates_;
  std::unique_ptr<const Placer> rater_;
  const std::vector<int32_t>& per_node_;
  std::vector<size_t> heap_of_;
  std::vector<Heap> heaps_;
  // Nodes that are in no heap, but that a rule may yet let in.
  std::vector<Slot> waiting_;
  uint64_t times_relaxed_ = UINT64_MAX;
};

// Five of the hundred points of kube-scheduler's score for free resources.
constexpr double kSlackAmongMany = 0.1;

class SetPlacer {
 public:
  SetPlacer(Trial& trial, absl::Span<const Candidates> classes, ShouldStop should_stop,
            std::vector<Placement>* log, bool shares_order)
      : trial_(trial),
        classes_(classes),
        should_stop_(should_stop),
        log_(log),
        per_node_(trial.room().slots()) {
    if (shares_order) shared_.emplace(trial, classes);
    choosers_.resize(classes.size());
    for (const Candidates& each : classes) {
      if (should_stop_()) break;
      const auto is_coarse = [](const DomainRule* rule) { return IsCoarse(*rule); };
      if (!shared_ || !std::ranges::all_of(each.rules, is_coarse))
        choosers_[hardest_first_.size()].emplace(trial, each, per_node_,
                                                 shared_ ? kSlackAmongMany : 0);
      hardest_first_.emplace_back(trial.room().Count(each.pods), hardest_first_.size());
    }
    // The order of `classes` must make no difference.
    std::ranges::sort(hardest_first_, {}, [&](const auto& each) {
      const Candidates& pods = classes_[each.second];
      return std::tie(each.first, pods.pods.footprint, pods.pods.replicas, pods.id);
    });
  }

  // Returns the class that could not be placed, if any. A class may have to wait for another, as
  // with pod affinity, so this goes round for as long as some pod finds a node.
  std::optional<size_t> PlaceSet() {
    if (hardest_first_.size() < classes_.size()) return 0;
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
    return should_stop_() ? std::nullopt : MainObstacleTo(trial_, classes_[i]);
  }
  std::vector<Obstacles> ObstaclesToSet() const {
    const Room room = trial_.RoomSeenBy(classes_);
    std::vector<Obstacles> obstacles;
    for (const auto& [capacity, i] : hardest_first_) {
      if (!should_stop_() && placed_of_set_[i] < classes_[i].pods.replicas)
        obstacles.push_back(FindObstacles(classes_[i].pods, classes_[i].rules, room));
    }
    return obstacles;
  }
  int64_t pods_placed() const { return pods_; }
  std::vector<int32_t> TakePerNode() && { return std::move(per_node_); }

 private:
  bool PlacePod(size_t i) {
    constexpr int64_t kPodsBetweenChecks = 16;
    if (pods_ % kPodsBetweenChecks == 0 && should_stop_()) return false;
    const std::optional<Slot> slot = choosers_[i] ? choosers_[i]->Best() : shared_->NodeFor(i);
    if (!slot) return false;
    trial_.Place(classes_[i].id, *slot, 1);
    if (shared_) shared_->Refresh(*slot);
    if (log_ != nullptr) log_->push_back({classes_[i].id, *slot, 1});
    ++per_node_[*slot];
    ++pods_;
    return true;
  }

  Trial& trial_;
  absl::Span<const Candidates> classes_;
  ShouldStop should_stop_;
  std::vector<Placement>* log_;
  std::vector<int32_t> per_node_;
  // By class. One that has none uses the shared order.
  std::vector<std::optional<NodeChooser>> choosers_;
  std::optional<SharedOrder> shared_;
  // How many of each class fit by themselves, and its position.
  std::vector<std::pair<int64_t, size_t>> hardest_first_;
  std::vector<int64_t> placed_of_set_;
  int64_t pods_ = 0;
};

}  // namespace

Filling PlaceEmptiestFirst(Trial& trial, absl::Span<const Candidates> classes, int32_t limit,
                           ShouldStop should_stop, std::vector<Placement>* log) {
  constexpr size_t kManyClasses = 8;
  constexpr size_t kManyNodes = 256;
  SetPlacer placer(trial, classes, should_stop, log,
                   classes.size() >= kManyClasses && trial.room().slots() > kManyNodes);
  Filling filling;
  for (; filling.sets < limit; ++filling.sets) {
    if (const std::optional<size_t> stuck = placer.PlaceSet()) {
      filling.stopped_by = placer.MainObstacle(*stuck);
      filling.obstacles = placer.ObstaclesToSet();
      break;
    }
  }
  // Whether a first pod fits involves no choice.
  const bool single_pods = classes.size() == 1 && classes.front().pods.replicas == 1;
  filling.exact = limit == 0 || (single_pods && (filling.sets == 0 || limit == 1));
  filling.per_node = std::move(placer).TakePerNode();
  return filling;
}

Shortfall PlaceOneSetEmptiestFirst(Trial& trial, absl::Span<const Candidates> classes,
                                   ShouldStop should_stop) {
  int64_t wanted = 0;
  for (const Candidates& each : classes) wanted += each.pods.replicas;
  SetPlacer placer(trial, classes, should_stop, nullptr, /*shares_order=*/false);
  const std::optional<size_t> stuck = placer.PlaceSet();
  if (!stuck) return {};
  return {wanted - placer.pods_placed(), &classes[*stuck], placer.MainObstacle(*stuck)};
}

}  // namespace plimsoll::internal

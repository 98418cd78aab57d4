#include "estimator_core/search/shared_order.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

namespace plimsoll::internal {
namespace {

constexpr float kFull = std::numeric_limits<float>::lowest();

// Numbers the nodes' sizes in steps of a fifth. Past a limit, all further sizes share a number.
std::vector<uint8_t> SizesIn(const Room& room) {
  constexpr size_t kMostSizes = 16;
  constexpr double kStepsInDoubling = 4;
  std::map<std::array<int64_t, 2>, size_t> numbers;
  std::vector<uint8_t> sizes(room.slots());
  const std::array all = {room.Allocatable(kScoredResources[0]),
                          room.Allocatable(kScoredResources[1])};
  for (Slot slot = 0; slot < sizes.size(); ++slot) {
    std::array<int64_t, 2> steps{};
    for (size_t i = 0; i < all.size(); ++i) {
      if (!all[i].empty())
        steps[i] = std::lround(kStepsInDoubling * std::log2(static_cast<double>(all[i][slot]) + 1));
    }
    sizes[slot] = static_cast<uint8_t>(
        std::min(numbers.try_emplace(steps, numbers.size()).first->second, kMostSizes - 1));
  }
  return sizes;
}

}  // namespace

SharedOrder::SharedOrder(Trial& trial, absl::Span<const Candidates> classes)
    : trial_(trial),
      classes_(classes),
      rater_(trial.RaterOfNodes()),
      least_(trial[classes[0].id].needs),
      size_of_(SizesIn(trial.room())) {
  absl::flat_hash_map<absl::Span<const uint64_t>, size_t> by_nodes;
  for (const Candidates& each : classes) {
    const Trial::Needs& needs = trial[each.id].needs;
    for (Trial::Need& least : least_) {
      const auto* const own = std::ranges::find(needs, least.column, &Trial::Need::column);
      least.amount = own == needs.end() ? 0 : std::min(least.amount, own->amount);
    }
    order_of_.push_back(
        by_nodes.try_emplace(each.pods.eligible.words(), by_nodes.size()).first->second);
  }
  for (size_t i = 0; i < classes.size(); ++i) {
    raters_.push_back(trial.RaterFor(classes[i].id));
    if (order_of_[i] == orders_.size()) orders_.push_back(OrderOf(classes[i].pods.eligible));
  }
}

SharedOrder::Order SharedOrder::OrderOf(const NodeSet& nodes) const {
  Order order{.by_size = std::vector<Heap>(std::ranges::max(size_of_) + 1),
              .place = std::vector<int32_t>(size_of_.size(), -1)};
  nodes.ForEach(
      [&](Slot slot) { order.by_size[size_of_[slot]].push_back({EmptinessOf(slot), slot}); });
  for (Heap& heap : order.by_size) {
    std::ranges::sort(heap, {},
                      [](const Entry& each) { return std::pair(-each.emptiness, each.slot); });
    for (size_t at = 0; at < heap.size(); ++at)
      order.place[heap[at].slot] = static_cast<int32_t>(at);
  }
  return order;
}

float SharedOrder::EmptinessOf(Slot slot) const {
  const bool is_full = std::ranges::any_of(least_, [&](const Trial::Need& need) {
    return trial_.Free(need.column, slot) < need.amount;
  });
  return is_full ? kFull : static_cast<float>(rater_->EmptinessAfter(slot));
}

std::optional<Slot> SharedOrder::NodeFor(size_t position) const {
  std::optional<Slot> best;
  double best_emptiness = 0;
  for (const Heap& heap : orders_[order_of_[position]].by_size) {
    const Entry* found = nullptr;
    Search(classes_[position], heap, 0, found);
    if (found == nullptr) continue;
    const double emptiness = raters_[position]->EmptinessAfter(found->slot);
    if (best && emptiness <= best_emptiness) continue;
    best = found->slot;
    best_emptiness = emptiness;
  }
  return best;
}

void SharedOrder::Search(const Candidates& pods, const Heap& heap, size_t at,
                         const Entry*& best) const {
  if (at >= heap.size() || heap[at].emptiness <= (best != nullptr ? best->emptiness : kFull))
    return;
  const Slot slot = heap[at].slot;
  const auto allows = [&](const DomainRule* rule) { return rule->Allows(slot); };
  if (std::ranges::all_of(pods.rules, allows) && trial_.HasResources(trial_[pods.id], slot)) {
    best = &heap[at];
    return;
  }
  Search(pods, heap, 2 * at + 1, best);
  Search(pods, heap, 2 * at + 2, best);
}

void SharedOrder::Refresh(Slot slot) {
  const Entry entry = {EmptinessOf(slot), slot};
  for (auto& [by_size, place] : orders_) {
    if (place[slot] < 0) continue;
    Heap& heap = by_size[size_of_[slot]];
    size_t at = place[slot];
    for (size_t child = 2 * at + 1; child < heap.size(); child = 2 * at + 1) {
      child += child + 1 < heap.size() && heap[child + 1].emptiness > heap[child].emptiness ? 1 : 0;
      // Of equally empty nodes, the one that has just had a pod comes last.
      if (heap[child].emptiness < entry.emptiness) break;
      heap[at] = heap[child];
      place[heap[at].slot] = static_cast<int32_t>(at);
      at = child;
    }
    heap[at] = entry;
    place[slot] = static_cast<int32_t>(at);
  }
}

}  // namespace plimsoll::internal

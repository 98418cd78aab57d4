#include "estimator_core/scaling/down/mover.h"

#include <numeric>
#include <utility>

namespace plimsoll::scaling {

Mover::Mover(Board& board, std::vector<Slot> staying, std::vector<Slot> in_doubt)
    : board_(board),
      staying_(std::move(staying)),
      in_doubt_(std::move(in_doubt)),
      is_in_doubt_(board.new_nodes().first()),
      first_with_room_(board.batches().size()) {
  for (const Slot slot : in_doubt_) is_in_doubt_[slot] = true;
}

void Mover::Keep(Slot slot) {
  if (!is_in_doubt_[slot]) return;
  is_in_doubt_[slot] = false;
  staying_.push_back(slot);
}

void Mover::Count(Slot slot, const std::vector<size_t>& lots, int change) {
  for (const size_t lot : lots) board_.Count(board_.lots()[lot].pod_class, slot, change);
}

std::optional<Slot> Mover::FindNode(size_t batch, const LiveRule*& obstacle) {
  const Batch& pods = board_.batches()[batch];
  const std::vector<LiveRule>& rules = board_.RulesOf(pods);
  obstacle = nullptr;
  const auto takes_it = [&](Slot slot) {
    if (!board_.HasRoom(pods, slot)) return false;
    obstacle = ObstacleOn(rules, slot);
    return obstacle == nullptr;
  };
  for (size_t i = first_with_room_[batch]; i < staying_.size(); ++i) {
    if (takes_it(staying_[i])) return staying_[i];
  }
  for (const Slot slot : in_doubt_) {
    if (is_in_doubt_[slot] && takes_it(slot)) return slot;
  }
  return std::nullopt;
}

Reason Mover::WhyNoRoom(size_t batch) {
  const auto [entry, is_new] = shortages_.try_emplace(batch);
  if (is_new) {
    std::vector<Slot> nodes = staying_;
    std::ranges::copy_if(in_doubt_, std::back_inserter(nodes),
                         [&](Slot slot) { return is_in_doubt_[slot]; });
    entry->second = board_.WhyNoRoom(board_.batches()[batch], nodes);
  }
  return entry->second;
}

std::optional<Slot> Mover::PlacePending(size_t lot) {
  const size_t batch = board_.BatchOf(lot);
  SkipFullNodes(batch);
  const LiveRule* obstacle = nullptr;
  const std::optional<Slot> to = FindNode(batch, obstacle);
  if (!to) return std::nullopt;
  board_.Place(board_.batches()[batch], *to, 1);
  Keep(*to);
  return to;
}

void Mover::SkipFullNodes(size_t batch) {
  size_t& first = first_with_room_[batch];
  while (first < staying_.size() && !board_.HasRoom(board_.batches()[batch], staying_[first]))
    ++first;
}

// As while it is being drained, the emptied node stays a domain for a spread that ignores taints.
Mover::Outcome Mover::Empty(Slot slot, const std::vector<size_t>& pods,
                            const std::vector<size_t>& left_behind) {
  const auto batch_of = [&](size_t pod) -> const Batch& {
    return board_.batches()[board_.BatchOf(pods[pod])];
  };
  // Before any pod is placed on trial, since that room may come back.
  for (const size_t lot : pods) SkipFullNodes(board_.BatchOf(lot));
  const bool was_in_doubt = is_in_doubt_[slot];
  is_in_doubt_[slot] = false;
  Count(slot, pods, -1);
  const std::vector<LiveRule*> overlooking = board_.MarkLeaving(slot, left_behind);

  // A pod that a rule holds back gets another turn once others have moved.
  Outcome outcome;
  std::vector<size_t> waiting(pods.size());
  std::iota(waiting.begin(), waiting.end(), 0);
  for (bool may_go_on = true; may_go_on && !waiting.empty();) {
    may_go_on = false;
    for (const size_t pod : std::exchange(waiting, {})) {
      const LiveRule* obstacle = nullptr;
      if (const std::optional<Slot> to = FindNode(board_.BatchOf(pods[pod]), obstacle)) {
        board_.Place(batch_of(pod), *to, 1);
        outcome.moves.emplace_back(pod, *to);
        may_go_on = true;
        continue;
      }
      waiting.push_back(pod);
      outcome.stuck = pod;
      outcome.obstacle =
          obstacle != nullptr ? obstacle->reason() : WhyNoRoom(board_.BatchOf(pods[pod]));
      if (obstacle != nullptr) continue;
      may_go_on = false;
      break;
    }
  }

  if (waiting.empty()) {
    outcome.obstacle.reset();
    Count(slot, left_behind, -1);
    for (const auto& [pod, to] : outcome.moves) Keep(to);
    return outcome;
  }
  for (const auto& [pod, to] : std::exchange(outcome.moves, {}))
    board_.Unplace(batch_of(pod), to, 1);
  board_.MarkStaying(slot, left_behind, overlooking);
  Count(slot, pods, 1);
  is_in_doubt_[slot] = was_in_doubt;
  return outcome;
}

}  // namespace plimsoll::scaling

#include "estimator_core/scaling/up/first_fit.h"

namespace plimsoll::scaling {

int64_t FirstFit::Place(int64_t wanted, std::vector<Placed>& log, ShouldStop should_stop) {
  const Batch& batch = board_->batches()[batch_];
  const std::vector<LiveRule>& rules = board_->RulesOf(batch);
  int64_t placed = 0;
  constexpr size_t kStepsBetweenChecks = 64;
  while (placed < wanted && (log.size() % kStepsBetweenChecks != 0 || !should_stop())) {
    std::optional<Slot> slot = FromQueues(rules);
    if (!slot) slot = FromUnseen(rules);
    if (!slot) break;
    log.push_back({batch_, *slot, board_->Place(batch, *slot, wanted - placed)});
    placed += log.back().count;
  }
  return placed;
}

bool FirstFit::Takes(const std::vector<LiveRule>& rules, Slot slot) {
  if (!board_->HasRoom(board_->batches()[batch_], slot)) return false;
  const LiveRule* spread = nullptr;
  for (const LiveRule& rule : rules) {
    if (rule.Allows(slot)) continue;
    if (!rule.is_spread()) return false;
    spread = &rule;
  }
  if (spread == nullptr) return true;
  const int64_t key = spread->KeyOf(slot);
  const auto queue = std::ranges::find_if(
      waiting_, [&](const Queue& each) { return each.rule == spread && each.key == key; });
  (queue != waiting_.end() ? *queue : waiting_.emplace_back(Queue{spread, key}))
      .nodes.push_back(slot);
  return false;
}

std::optional<Slot> FirstFit::FromUnseen(const std::vector<LiveRule>& rules) {
  const Batch& batch = board_->batches()[batch_];
  for (; next_ < nodes_->size(); ++next_) {
    const Slot slot = (*nodes_)[next_];
    if (board_->HasRoom(batch, slot) && Takes(rules, slot)) return slot;
  }
  return std::nullopt;
}

std::optional<Slot> FirstFit::FromQueues(const std::vector<LiveRule>& rules) {
  std::optional<Slot> first;
  // By index, since Takes may add queues. A node that it moves to another is not allowed there.
  for (size_t i = 0; i < waiting_.size(); ++i) {  // NOLINT(modernize-loop-convert)
    while (!waiting_[i].nodes.empty()) {
      const Slot slot = waiting_[i].nodes.front();
      const LiveRule& rule = *waiting_[i].rule;
      if (!rule.Allows(slot) && rule.KeyOf(slot) == waiting_[i].key) break;
      if (Takes(rules, slot)) {
        first = std::min(slot, first.value_or(slot));
        break;
      }
      waiting_[i].nodes.pop_front();
    }
  }
  constexpr size_t kFewQueues = 8;
  if (waiting_.size() > kFewQueues)
    std::erase_if(waiting_, [](const Queue& each) { return each.nodes.empty(); });
  return first;
}

}  // namespace plimsoll::scaling

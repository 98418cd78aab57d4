#include "estimator_core/search/first_fit.h"

namespace plimsoll::internal {

int64_t FirstFit::Place(int64_t wanted, std::vector<Placement>& log, ShouldStop should_stop) {
  const std::vector<DomainRule>& rules = trial_->RulesOf(id_);
  int64_t placed = 0;
  constexpr size_t kStepsBetweenChecks = 64;
  while (placed < wanted && (log.size() % kStepsBetweenChecks != 0 || !should_stop())) {
    std::optional<Slot> slot = FromQueues(rules);
    if (!slot) slot = FromUnseen(rules);
    if (!slot) break;
    log.push_back({id_, *slot, trial_->Place(id_, *slot, wanted - placed)});
    placed += log.back().count;
  }
  return placed;
}

bool FirstFit::Takes(const std::vector<DomainRule>& rules, Slot slot) {
  if (!trial_->HasRoom((*trial_)[id_], slot)) return false;
  const DomainRule* spread = nullptr;
  for (const DomainRule& rule : rules) {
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

std::optional<Slot> FirstFit::FromUnseen(const std::vector<DomainRule>& rules) {
  const Trial::Class& pods = (*trial_)[id_];
  for (; next_ < nodes_->size(); ++next_) {
    const Slot slot = (*nodes_)[next_];
    if (trial_->HasRoom(pods, slot) && Takes(rules, slot)) return slot;
  }
  return std::nullopt;
}

std::optional<Slot> FirstFit::FromQueues(const std::vector<DomainRule>& rules) {
  std::optional<Slot> first;
  // By index, since Takes may add queues. A node that it moves to another is not allowed there.
  for (size_t i = 0; i < waiting_.size(); ++i) {  // NOLINT(modernize-loop-convert)
    while (!waiting_[i].nodes.empty()) {
      const Slot slot = waiting_[i].nodes.front();
      const DomainRule& rule = *waiting_[i].rule;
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

}  // namespace plimsoll::internal

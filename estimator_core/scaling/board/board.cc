#include "estimator_core/scaling/board/board.h"

#include "estimator_core/rules/scheduling/shortage.h"

namespace plimsoll::scaling {

std::vector<LiveRule>& Board::RulesOf(const Batch& batch) {
  std::vector<LiveRule>& rules = classes_[batch.pod_class].rules;
  for (LiveRule& rule : rules) rule.CatchUp();
  return rules;
}

void Board::ForEachRule(absl::FunctionRef<void(LiveRule&)> visit) {
  for (ClassState& state : classes_) {
    std::ranges::for_each(state.rules, visit);
  }
}

const Reason* Board::BarrierAt(const Batch& batch, Slot slot) const {
  for (const auto* barriers : {&classes_[batch.pod_class].conditions.barriers, &batch.barriers}) {
    for (const Conditions::Barrier& barrier : *barriers) {
      if (barrier.nodes.Contains(new_nodes_.OriginOf(slot))) return &barrier.reason;
    }
  }
  return nullptr;
}

Reason Board::WhyNoRoom(const Batch& batch, Slot slot) const {
  if (batch.impossible) return *batch.impossible;
  if (const Reason* barrier = BarrierAt(batch, slot)) return *barrier;
  const auto* lacking = std::ranges::find_if(
      batch.needs, [&](const Batch::Need& need) { return Free(need.column, slot) < need.amount; });
  return ShortageOf(batch.footprint.at(lacking - batch.needs.begin()).first);
}

Reason Board::WhyNoRoom(const Batch& batch, const std::vector<Slot>& nodes) const {
  if (batch.impossible) return *batch.impossible;
  std::vector<int> short_of(batch.needs.size());
  for (const Slot slot : nodes) {
    if (!batch.eligible.Contains(new_nodes_.OriginOf(slot))) continue;
    for (size_t i = 0; i < short_of.size(); ++i)
      short_of[i] += Free(batch.needs[i].column, slot) < batch.needs[i].amount ? 1 : 0;
  }
  if (const auto most = std::ranges::max_element(short_of); *most > 0)
    return ShortageOf(batch.footprint[most - short_of.begin()].first);

  absl::flat_hash_map<const Reason*, int> barred;
  const Reason* main = nullptr;
  for (const Slot slot : nodes) {
    const Reason* barrier = BarrierAt(batch, slot);
    if (barrier == nullptr) continue;
    const int count = ++barred[barrier];
    if (main == nullptr || count > barred[main]) main = barrier;
  }
  return main != nullptr ? *main : Reason{"noNodes", "", "a lack of nodes"};
}

int64_t Board::Place(const Batch& batch, Slot slot, int64_t wanted) {
  int64_t count = batch.limits_itself ? 1 : wanted;
  for (const Batch::Need& need : batch.needs) {
    if (count > 1) count = std::min(count, Free(need.column, slot) / need.amount);
  }
  for (const Batch::Need& need : batch.needs) free_[need.column][slot] -= need.amount * count;
  for (LiveRule& rule : classes_[batch.pod_class].rules) rule.NoteUse(slot);
  Count(batch.pod_class, slot, count);
  return count;
}

void Board::Unplace(const Batch& batch, Slot slot, int64_t count) {
  for (const Batch::Need& need : batch.needs) free_[need.column][slot] += need.amount * count;
  Count(batch.pod_class, slot, -count);
}

void Board::Count(size_t pod_class, Slot slot, int64_t change) {
  for (LiveRule* rule : classes_[pod_class].counted_by) {
    rule->CatchUp();
    rule->Count(slot, change);
  }
}

void Board::CountWhereOverlooked(Slot slot, const std::vector<size_t>& lots, int64_t change) {
  if (overlooking_.empty()) return;
  for (const size_t lot : lots) {
    for (LiveRule* rule : classes_[lots_[lot].pod_class].counted_by) {
      if (rule->overlooks_leaving()) rule->Count(slot, change);
    }
  }
}

std::vector<LiveRule*> Board::MarkLeaving(Slot slot, const std::vector<size_t>& lots) {
  CountWhereOverlooked(slot, lots, -1);
  std::vector<LiveRule*> changed = overlooking_;
  std::erase_if(changed, [&](LiveRule* rule) { return !rule->SetCounted(slot, false); });
  return changed;
}

void Board::MarkStaying(Slot slot, const std::vector<size_t>& lots,
                        const std::vector<LiveRule*>& changed) {
  for (LiveRule* rule : changed) rule->SetCounted(slot, true);
  CountWhereOverlooked(slot, lots, 1);
}

bool Board::WithdrawDaemons(Slot slot) {
  bool were_counted = false;
  for (const size_t lot : prototypes_[new_nodes_.PoolOf(slot)].daemon_lots) {
    were_counted |= !classes_[lots_[lot].pod_class].counted_by.empty();
    Count(lots_[lot].pod_class, slot, -1);
  }
  return were_counted;
}

Slot Board::AddNode(size_t pool) {
  for (Column& column : free_) column.push_back(column[new_nodes_.PrototypeOf(pool)]);
  return new_nodes_.Add(pool);
}

}  // namespace plimsoll::scaling

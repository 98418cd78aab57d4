// The changes that can be tried, and how each is undone.

#include "estimator_core/trial/trial.h"

#include <utility>

#include "estimator_core/resources/saturating.h"
#include "estimator_core/rules/scheduling/taints.h"

namespace plimsoll::internal {

void Trial::EndCheckpoint(size_t changes) {
  // Undoing a change must not be recorded as another.
  const int outer = std::exchange(checkpoints_, 0) - 1;
  for (; undo_.size() > changes; undo_.pop_back()) undo_.back()(*this);
  checkpoints_ = outer;
  if (outer == 0) undo_.clear();
}

void Trial::OwnColumns() {
  for (size_t column = editable_.size(); column < free_.size(); ++column) {
    editable_.push_back(room_.Editable(column_names_[column]).data());
    if (editable_.back() != nullptr) free_[column] = editable_.back();
  }
}

std::unique_ptr<const Placer> Trial::RaterFor(ClassId id) {
  OwnColumns();
  return std::make_unique<const Placer>(classes_[id].footprint, room_);
}

std::unique_ptr<const Placer> Trial::RaterOfNodes() {
  OwnColumns();
  return std::make_unique<const Placer>(Amounts(), room_);
}

void Trial::ChangeRoom(absl::FunctionRef<void(Room&)> change) {
  if (checkpoints_ > 0) {
    OnRollBack([before = room_](Trial& trial) {
      const size_t slots = std::exchange(trial.room_, before).slots();
      if (slots > before.slots()) trial.room_.Grow(slots);
      trial.FindColumns();
    });
  }
  change(room_);
  if (!classes_.empty()) FindColumns();
}

int64_t Trial::Place(ClassId id, Slot slot, int64_t wanted) {
  if (editable_.empty()) OwnColumns();
  const Class& pods = classes_[id];
  PodState& state = pods_[pods.pod];
  for (size_t i = 0; i < state.shared_columns.size(); ++i) {
    const SharedUse& use = state.constraints.shared_uses[i];
    const SharedUse::State before = StateOf(use, slot);
    if (before == SharedUse::State::kInUse) continue;
    const int64_t units = before == SharedUse::State::kAbsent ? 1 : 0;
    const SharedKey key = {use.resource, use.name, slot};
    shared_uses_added_.insert(key);
    editable_[state.shared_columns[i]][slot] -= units;
    OnRollBack([key, slot, units, column = state.shared_columns[i]](Trial& trial) {
      trial.shared_uses_added_.erase(key);
      trial.OwnColumns();
      trial.editable_[column][slot] += units;
    });
  }
  int64_t count = pods.limits_itself ? 1 : wanted;
  for (const Need& need : pods.needs) {
    if (count > 1) count = std::min(count, Free(need.column, slot) / need.amount);
  }
  if (pods.devices) count = TakeDevices(*pods.devices, slot, count);
  if (!templates_.empty()) {
    for (DomainRule& rule : RulesOf(id)) rule.NotePlacement(slot);
  }
  Apply(id, slot, count);
  return count;
}

PodId Trial::Bind(ClassId id, Slot slot) {
  Place(id, slot, 1);
  if (const std::optional<DemandId>& devices = classes_[id].devices) {
    grants_of_tracked_[tracked_.size()] = grants_[{*devices, slot}].back();
  }
  tracked_.push_back({classes_[id].pod, &classes_[id].needs, slot});
  OnRollBack([pod = tracked_.size() - 1](Trial& trial) {
    trial.grants_of_tracked_.erase(pod);
    // Pods that were named after it keep their ids.
    if (trial.tracked_.size() == pod + 1) trial.tracked_.pop_back();
  });
  return tracked_.size() - 1;
}

void Trial::Unplace(const Placement& placed) {
  if (const std::optional<DemandId>& devices = classes_[placed.pod_class].devices)
    GiveDevicesBack(*devices, placed.slot, placed.count);
  Apply(placed.pod_class, placed.slot, -placed.count);
}

void Trial::Apply(ClassId id, Slot slot, int64_t count) {
  if (editable_.empty()) OwnColumns();
  for (const Need& need : classes_[id].needs) editable_[need.column][slot] -= need.amount * count;
  if (classes_[id].devices) RecountDevices(slot);
  CountInRules(classes_[id].pod, slot, count);
  // With a narrow id this fits into a std::function without an allocation.
  OnRollBack([id = static_cast<uint32_t>(id), slot, count](Trial& trial) {
    trial.Apply(id, slot, -count);
  });
}

void Trial::CountInRules(size_t pod, Slot slot, int64_t change) {
  for (DomainRule* rule : pods_[pod].counted_by) {
    rule->CatchUp(added_);
    rule->Count(slot, change);
  }
}

absl::int128& Trial::DebtOn(const std::string& resource, Slot slot) {
  const auto [entry, is_new] = debts_.try_emplace({resource, slot});
  if (!is_new) return entry->second;
  absl::int128 debt = -room_.Allocatable(resource)[slot];
  for (const StoredPod& pod : snapshot_->PodsOn(slot))
    debt += AmountOf(pod.spec->footprint, resource);
  return entry->second = std::max<absl::int128>(debt, 0);
}

// Only a full node can be, and only on a resource that nodes list.
absl::int128* Trial::DebtIn(size_t column, Slot slot) {
  const std::string& resource = column_names_[column];
  return Free(column, slot) > 0 || room_.Allocatable(resource).empty() ? nullptr
                                                                       : &DebtOn(resource, slot);
}

// Takes a nominated pod's room, whether or not it fits.
void Trial::Reserve(const Amounts& footprint, Slot slot) {
  for (const auto& [resource, amount] : footprint) {
    const absl::Span<int64_t> free = room_.Editable(resource);
    if (free.empty()) continue;
    if (amount > free[slot] && context_ != nullptr) DebtOn(resource, slot) += amount - free[slot];
    free[slot] -= std::min(free[slot], amount);
  }
}

// Gives a bound pod's room back for good, before there are any classes.
void Trial::ReleaseAtStart(const Amounts& footprint, Slot slot) {
  for (const auto& [resource, amount] : footprint) {
    const absl::Span<int64_t> free = room_.Editable(resource);
    if (free.empty()) continue;
    // Only a full node can be overcommitted.
    absl::int128* debt = free[slot] == 0 ? &DebtOn(resource, slot) : nullptr;
    const int64_t paid = debt == nullptr ? 0 : std::min(ClampToAmount(*debt), amount);
    if (debt != nullptr) *debt -= paid;
    free[slot] += amount - paid;
  }
}

PodId Trial::TrackPods(Slot slot, absl::Span<const size_t> groups) {
  const PodId first = tracked_.size();
  for (const size_t number : groups) {
    const ReplicaGroup& group = groups_[number];
    tracked_.push_back(
        {group.pod, group.is_placed ? &classes_[class_of_[number]].needs : &pods_[group.pod].held,
         slot});
  }
  tracked_on_[slot] = {first, tracked_.size()};
  if (devices_ != nullptr) TrackDevices(slot, first, groups);
  return first;
}

std::pair<PodId, PodId> Trial::PodsOn(Slot slot) {
  if (slot >= added_.first() && !tracked_on_.contains(slot))
    TrackPods(slot, templates_[added_.TemplateOf(slot)].daemon_groups);
  return tracked_on_[slot];
}

void Trial::Shift(const Needs& held, Slot slot, int64_t sign) {
  // No pod can have the room of a closed node.
  if (closed_.Contains(slot)) return;
  if (editable_.empty()) OwnColumns();
  for (const Need& need : held) {
    if (editable_[need.column] != nullptr) editable_[need.column][slot] += sign * need.amount;
  }
  if (devices_ != nullptr) RecountDevices(slot);
}

void Trial::Evict(PodId pod) {
  TrackedPod& bound = tracked_[pod];
  if (std::exchange(bound.is_evicted, true)) return;
  Needs paid;
  for (const Need& need : *bound.held) {
    absl::int128* debt = closed_.Contains(bound.slot) ? nullptr : DebtIn(need.column, bound.slot);
    if (debt == nullptr || *debt == 0) continue;
    const int64_t amount = std::min(ClampToAmount(*debt), need.amount);
    paid.push_back({need.column, amount});
    *debt -= amount;
    OnRollBack([debt, amount](Trial& /*trial*/) { *debt += amount; });
  }
  if (!paid.empty()) {
    Shift(paid, bound.slot, -1);
    OnRollBack([paid, slot = bound.slot](Trial& trial) { trial.Shift(paid, slot, 1); });
  }
  if (const auto grant = grants_of_tracked_.find(pod); grant != grants_of_tracked_.end())
    UseDevices(grant->second, bound.slot, -1);
  Shift(*bound.held, bound.slot, 1);
  CountInRules(bound.pod, bound.slot, -1);
  OnRollBack([pod](Trial& trial) {
    TrackedPod& evicted = trial.tracked_[pod];
    evicted.is_evicted = false;
    trial.Shift(*evicted.held, evicted.slot, -1);
    trial.CountInRules(evicted.pod, evicted.slot, 1);
  });
}

void Trial::LeaveTerminating(PodId pod) {
  const TrackedPod& bound = tracked_[pod];
  for (DomainRule* rule : pods_[bound.pod].counted_by) {
    if (!rule->is_spread()) continue;
    rule->CatchUp(added_);
    rule->Count(bound.slot, -1);
    OnRollBack([rule, slot = bound.slot](Trial& /*trial*/) { rule->Count(slot, 1); });
  }
}

void Trial::SetClosed(Slot slot) {
  if (closed_.Contains(slot)) return;
  closed_.Insert(slot);
  OnRollBack([slot](Trial& trial) { trial.closed_.Erase(slot); });
}

void Trial::StopCounting(DomainRule& spread, Slot slot) {
  spread.CatchUp(added_);
  if (!spread.SetCounted(slot, false, added_)) return;
  OnRollBack([&spread, slot](Trial& trial) {
    spread.CatchUp(trial.added_);
    spread.SetCounted(slot, true, trial.added_);
  });
}

const absl::flat_hash_set<DomainRule*>& Trial::SpreadsHonoring(const Taint& taint) {
  const auto [entry, is_new] = spreads_honoring_.try_emplace(taint);
  for (size_t pod = 0; is_new && pod < pods_.size(); ++pod) {
    if (Tolerates(context_->new_pods()[pod].spec.constraints.tolerations, taint)) continue;
    for (DomainRule& rule : pods_[pod].constraints.rules) {
      if (rule.honors_taints) entry->second.insert(&rule);
    }
  }
  return entry->second;
}

void Trial::Close(Slot slot, const Taint& taint) {
  SetClosed(slot);
  const absl::flat_hash_set<DomainRule*>& spreads = SpreadsHonoring(taint);
  if (spreads.empty()) return;
  for (auto [pod, end] = PodsOn(slot); pod < end; ++pod) {
    if (tracked_[pod].is_evicted) continue;
    for (DomainRule* rule : pods_[tracked_[pod].pod].counted_by) {
      if (!spreads.contains(rule)) continue;
      rule->CatchUp(added_);
      rule->Count(slot, -1);
      OnRollBack([rule, slot](Trial& /*trial*/) { rule->Count(slot, 1); });
    }
  }
  for (DomainRule* spread : spreads) StopCounting(*spread, slot);
}

void Trial::RemoveNode(Slot slot) {
  SetClosed(slot);
  for (auto [pod, end] = PodsOn(slot); pod < end; ++pod) Evict(pod);
  ForEachRule([&](DomainRule& rule) {
    if (rule.is_spread()) StopCounting(rule, slot);
  });
}

Slot Trial::AddNode(size_t node_template) {
  const Slot slot = added_.Add(node_template);
  if (slot == room_.slots()) {
    room_.Grow(slot + kSlotsPerBlock);
    FindColumns();
  }
  if (devices_ != nullptr) devices_->AddNode(slot, added_.SlotOfTemplate(node_template));
  room_.CopyNode(added_.SlotOfTemplate(node_template), slot);
  OnRollBack([slot](Trial& trial) { trial.RemoveNode(slot); });
  return slot;
}

}  // namespace plimsoll::internal

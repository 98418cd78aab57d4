#include "estimator_core/snapshot/node_ledger.h"

#include <algorithm>

#include "estimator_core/resources/saturating.h"

namespace plimsoll {
namespace {

template <typename Held>
auto FindHeld(Held& held, const std::string& resource) {
  return std::ranges::find_if(held, [&](const auto& entry) { return entry.first == resource; });
}

}  // namespace

void NodeLedger::ChangeNode(const std::string& name, const StoredNode* before,
                            const std::shared_ptr<const StoredNode>& after) {
  Account& account = Open(name);
  const Slot slot = account.slot;
  account.has_node = after != nullptr;
  NodeIndex& index = draft_.nodes.Edit(epoch_);
  if (before == nullptr) {
    index.present.Insert(slot);
    index.by_name.Edit(epoch_)[name] = slot;
  }

  const StoredNode nothing;
  const StoredNode& from = before != nullptr ? *before : nothing;
  const StoredNode& to = after != nullptr ? *after : nothing;
  Reindex(slot, from, to);
  ChangeAllocatable(account, from.allocatable, to.allocatable);

  if (after == nullptr) {
    index.present.Erase(slot);
    index.by_name.Edit(epoch_).erase(name);
    draft_.stored_nodes.Erase(epoch_, slot);
  } else {
    draft_.stored_nodes.Edit(epoch_, slot) = after;
  }
  CloseIfUnused(name, account);
}

NodeLedger::Account& NodeLedger::Open(const std::string& node) {
  const auto [account, is_new] = accounts_.try_emplace(node);
  if (is_new) account->second.slot = TakeSlot();
  return account->second;
}

void NodeLedger::CloseIfUnused(const std::string& node, const Account& account) {
  if (account.has_node || !account.held.empty()) return;
  free_slots_.push_back(account.slot);
  accounts_.erase(node);
}

Slot NodeLedger::TakeSlot() {
  if (free_slots_.empty()) {
    size_t& slots = draft_.nodes.Edit(epoch_).slots;
    slots += kSlotsPerBlock;
    for (size_t i = 1; i <= kSlotsPerBlock; ++i)
      free_slots_.push_back(static_cast<Slot>(slots - i));
    for (auto& [resource, columns] : draft_.resources) {
      columns.allocatable.Edit(epoch_).resize(slots);
      columns.free.Edit(epoch_).resize(slots);
    }
  }
  const Slot slot = free_slots_.back();
  free_slots_.pop_back();
  return slot;
}

void NodeLedger::Reindex(Slot slot, const StoredNode& before, const StoredNode& after) {
  NodeIndex& index = draft_.nodes.Edit(epoch_);
  // Unchanged labels are left alone, so that their sets stay shared with older snapshots.
  if (before.labels != after.labels) {
    for (const auto& [key, value] : before.labels.Unpacked()) {
      if (after.labels.Find(key) != value) index.RemoveLabel(epoch_, slot, key, value);
    }
    for (const auto& [key, value] : after.labels.Unpacked()) {
      if (before.labels.Find(key) != value) index.AddLabel(epoch_, slot, key, value);
    }
  }
  for (const Taint& taint : before.taints) index.RemoveTaint(slot, taint);
  for (const Taint& taint : after.taints) index.by_taint[taint].Insert(slot);
  if (after.cordoned) {
    index.cordoned.Insert(slot);
  } else {
    index.cordoned.Erase(slot);
  }
}

void NodeLedger::ChangeAllocatable(const Account& account, const Amounts& before,
                                   const Amounts& after) {
  if (before == after) return;
  for (const auto& [resource, amount] : after) {
    ResourceColumns& columns = draft_.resources[resource];
    if (nodes_offering_[resource]++ == 0) {
      columns.allocatable.Edit(epoch_).resize(draft_.nodes->slots);
      columns.free.Edit(epoch_).resize(draft_.nodes->slots);
    }
    columns.allocatable.Edit(epoch_)[account.slot] = amount;
    UpdateFree(account, resource);
  }
  for (const auto& [resource, amount] : before) {
    if (--nodes_offering_[resource] == 0) {
      nodes_offering_.erase(resource);
      draft_.resources.erase(resource);
    } else if (AmountOf(after, resource) == 0) {
      draft_.resources[resource].allocatable.Edit(epoch_)[account.slot] = 0;
      UpdateFree(account, resource);
    }
  }
}

Slot NodeLedger::Book(const std::string& node, const Amounts& footprint, int sign) {
  Account& account = Open(node);
  const Slot slot = account.slot;
  for (const auto& [resource, amount] : footprint) {
    auto held = FindHeld(account.held, resource);
    if (held == account.held.end()) held = account.held.emplace(held, resource, 0);
    held->second += absl::int128(amount) * sign;
    if (held->second == 0) account.held.erase(held);
    UpdateFree(account, resource);
  }
  draft_.bound_pods += sign;
  CloseIfUnused(node, account);
  return slot;
}

void NodeLedger::UpdateFree(const Account& account, const std::string& resource) {
  const auto columns = draft_.resources.find(resource);
  if (columns == draft_.resources.end()) return;
  const auto held = FindHeld(account.held, resource);
  columns->second.free.Edit(epoch_)[account.slot] =
      ClampToAmount((*columns->second.allocatable)[account.slot] -
                    (held == account.held.end() ? absl::int128(0) : held->second));
}

}  // namespace plimsoll

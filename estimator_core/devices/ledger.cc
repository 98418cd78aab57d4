#include "estimator_core/devices/ledger.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "estimator_core/resources/saturating.h"

namespace plimsoll::internal {
namespace {

std::shared_ptr<DeviceInventory> InventoryFor(const Snapshot& snapshot, const NodeIndex& nodes,
                                              const std::vector<DeviceLedger::NodeTemplate>& more,
                                              MatchNodes match) {
  if (more.empty()) return DeviceInventory::Of(snapshot, match);
  std::vector<DeviceIndex::Template> templates;
  templates.reserve(more.size());
  for (const DeviceLedger::NodeTemplate& each : more) templates.push_back(each.devices);
  return std::make_shared<DeviceInventory>(
      DeviceIndex(snapshot, nodes, std::move(templates), match));
}

bool IsHeld(const std::shared_ptr<DeviceLedger::Allocation>& claim) {
  return claim != nullptr && claim->users > 0;
}

}  // namespace

DeviceLedger::DeviceLedger(const Snapshot& snapshot, const NodeIndex& nodes,
                           std::vector<NodeTemplate> templates,
                           std::function<NodeSet(const NodeAffinity&)> match)
    : snapshot_(snapshot),
      slots_(nodes.slots),
      match_(std::move(match)),
      inventory_(InventoryFor(snapshot, nodes, templates, match_)),
      cells_(inventory_->CellsUnder(snapshot.All<ResourceClaim>())),
      allocator_(index(), cells_),
      with_skipped_pool_(slots_) {
  for (NodeTemplate& each : templates)
    allocatable_of_templates_[each.devices.slot] = std::move(each.allocatable);
  for (const DeviceIndex::SkippedPool& pool : index().skipped_pools())
    with_skipped_pool_.Add(pool.nodes);
}

std::string DeviceLedger::ResourceOf(DemandId id) { return absl::StrCat("devices for ", id); }

DemandId DeviceLedger::Add(std::vector<WantedClaim> claims, ShouldStop should_stop) {
  const auto [known, is_new] = ids_.try_emplace(std::move(claims), demands_.size());
  if (!is_new) return known->second;
  Entry& entry =
      demands_.emplace_back(Entry{DeviceDemand(known->first, snapshot_, *inventory_, should_stop)});
  for (const WantedClaim& claim : known->first) {
    const uint64_t bit = uint64_t{1} << entry.latest.size();
    entry.shared |= claim.shared.empty() ? 0 : bit;
    entry.extended |= claim.extended_resource.empty() ? 0 : bit;
    entry.latest.push_back(claim.shared.empty() ? nullptr : &AllocationOf(claim.shared));
  }
  return known->second;
}

std::shared_ptr<DeviceLedger::Allocation>& DeviceLedger::AllocationOf(const std::string& key) {
  const auto [entry, is_new] = shared_claims_.try_emplace(key);
  const ResourceClaim* claim = is_new ? snapshot_.All<ResourceClaim>().Find(key) : nullptr;
  if (claim == nullptr || !claim->is_allocated) return entry->second;
  entry->second = std::make_shared<Allocation>();
  Allocation& allocation = *entry->second;
  for (const AllocatedDevice& result : claim->results) {
    if (std::optional<Holding> holding = index().HoldingFor(result))
      allocation.holdings.push_back(*std::move(holding));
  }
  // With no user it stays allocated for all that a trial can tell, as if it had one.
  allocation.users = std::max<int64_t>(std::ssize(claim->reserved_for), 1);
  allocation.latest = &entry->second;
  if (claim->node_selector)
    allocation.nodes = std::make_unique<NodeSet>(match_(*claim->node_selector));
  return entry->second;
}

bool DeviceLedger::IsInUse(DeviceId id) const {
  const DeviceIndex::Entry& entry = index()[id];
  return cells_[entry.cell] > 0 || (entry.is_shareable && cells_[entry.cell + 1] > 0);
}

bool DeviceLedger::Lists(Slot slot, const std::string& resource) const {
  slot = OriginOf(slot);
  if (const auto own = allocatable_of_templates_.find(slot); own != allocatable_of_templates_.end())
    return AmountOf(own->second, resource) > 0;
  const auto columns = snapshot_.resources.find(resource);
  return columns != snapshot_.resources.end() && slot < columns->second.allocatable->size() &&
         (*columns->second.allocatable)[slot] > 0;
}

uint64_t DeviceLedger::SkippedOn(DemandId id, Slot slot) const {
  const Entry& entry = demands_[id];
  uint64_t skipped = 0;
  for (size_t i = 0; (entry.shared | entry.extended) != 0 && i < entry.latest.size(); ++i) {
    const std::string& resource = (*entry.demand.claims)[i].extended_resource;
    if (entry.latest[i] != nullptr ? IsHeld(*entry.latest[i])
                                   : !resource.empty() && Lists(slot, resource))
      skipped |= uint64_t{1} << i;
  }
  return skipped;
}

DeviceAllocator::Node DeviceLedger::NodeAt(Slot slot) {
  const Slot origin = OriginOf(slot);
  return {index().DevicesOn(origin, buffer_), slot < slots_ ? 0 : copies_[slot - slots_].offset,
          with_skipped_pool_.Contains(origin)};
}

void DeviceLedger::FreePicks() {
  for (const DeviceAllocator::Pick& pick : picks_) {
    if (!pick.is_admin) index().Hold(pick.holding, -1, cells_);
  }
  picks_.clear();
}

DeviceLedger::Count DeviceLedger::CountOn(DemandId id, Slot slot, int64_t limit) {
  const Entry& entry = demands_[id];
  const DeviceAllocator::Node node = NodeAt(slot);
  const auto takes_something = [&](const DeviceAllocator::Pick& pick) {
    return !pick.is_admin && (!pick.holding.share || !pick.holding.share->empty());
  };
  Count count;
  for (uint64_t skipped = SkippedOn(id, slot); count.pods < limit; skipped |= entry.shared) {
    const size_t before = picks_.size();
    count.end = allocator_.Allocate(entry.demand, skipped, node, picks_);
    if (count.end.type != DeviceAllocator::Result::Type::kAllocated) break;
    const bool goes_on =
        std::ranges::none_of(absl::MakeConstSpan(picks_).subspan(before), takes_something);
    count.pods = goes_on ? kMaxCount : count.pods + 1;
  }
  FreePicks();
  return count;
}

int64_t DeviceLedger::RoomOn(DemandId id, Slot slot) {
  // Far more pods than a kubelet runs.
  constexpr int64_t kMostOnNode = 4096;
  const Entry& entry = demands_[id];
  // Whether a shared claim takes this node's devices depends on where its first pod goes.
  const auto may_be_allocated = [&](const DeviceDemand::Request& request) {
    return entry.latest[request.claim] != nullptr;
  };
  return entry.demand.spans_nodes || std::ranges::any_of(entry.demand.requests, may_be_allocated)
             ? kMaxCount
             : CountOn(id, slot, kMostOnNode).pods;
}

bool DeviceLedger::Admits(const Allocation& shared, Slot slot) const {
  return shared.users < kMostUsersOfClaim && shared.only_node.value_or(slot) == slot &&
         (shared.nodes == nullptr || shared.nodes->Contains(OriginOf(slot)));
}

bool DeviceLedger::TryToAllocate(DemandId id, Slot slot) {
  const Entry& entry = demands_[id];
  const auto admits = [&](const std::shared_ptr<Allocation>* latest) {
    return latest == nullptr || !IsHeld(*latest) || Admits(**latest, slot);
  };
  return std::ranges::all_of(entry.latest, admits) &&
         allocator_.Allocate(entry.demand, SkippedOn(id, slot), NodeAt(slot), picks_).type ==
             DeviceAllocator::Result::Type::kAllocated;
}

bool DeviceLedger::Fits(DemandId id, Slot slot) {
  const bool fits = TryToAllocate(id, slot);
  FreePicks();
  return fits;
}

std::optional<int64_t> DeviceLedger::MostOnAll(DemandId id, const NodeSet& nodes) {
  const Entry& entry = demands_[id];
  int64_t most = kMaxCount;
  for (const std::shared_ptr<Allocation>* latest : entry.latest) {
    if (latest == nullptr) continue;
    if (!IsHeld(*latest)) return std::nullopt;
    const Allocation& claim = **latest;
    if (claim.users >= kMostUsersOfClaim) return 0;
    if (nodes.AnyOf([&](Slot slot) { return !Admits(claim, slot); })) return std::nullopt;
    most = std::min(most, kMostUsersOfClaim - claim.users);
  }
  const auto is_shared = [&](const DeviceDemand::Request& request) {
    return entry.latest[request.claim] != nullptr;
  };
  // RoomOn has then not counted the pods' own claims.
  if (std::ranges::any_of(entry.demand.requests, is_shared)) return std::nullopt;
  if (!entry.demand.spans_nodes) return most;
  // It makes no difference where the pods go only if every node has the same devices to offer.
  const auto is_of_use = [&](DeviceId device) {
    return std::ranges::any_of(entry.demand.requests, [&](const DeviceDemand::Request& request) {
      return std::ranges::any_of(request.options, [&](const DeviceDemand::Option& option) {
        return option.matches[device] >= DeviceMatch::kTainted;
      });
    });
  };
  absl::flat_hash_set<const NodeSet*> reaches;
  for (DeviceId device = 0; device < index().size(); ++device) {
    if (is_of_use(device)) reaches.insert(index().NodesReaching(device));
  }
  std::optional<Slot> any;
  const auto lacks_some = [&](Slot slot) {
    any = slot;
    return std::ranges::any_of(
        reaches, [&](const NodeSet* reach) { return !reach->Contains(OriginOf(slot)); });
  };
  if (entry.extended != 0 || reaches.contains(nullptr) || nodes.AnyOf(lacks_some))
    return std::nullopt;
  constexpr int64_t kMostToCount = 100'000;
  const int64_t pods = any ? CountOn(id, *any, std::min(most, kMostToCount)).pods : 0;
  return pods == kMostToCount ? std::nullopt : std::optional(std::min(most, pods));
}

void DeviceLedger::KeepToReach(Allocation& shared, const Holding& holding, Slot slot) const {
  const NodeSet* reach = index().NodesReaching(holding.device);
  if (reach == nullptr || index()[holding.device].device->traits->binds_to_node) {
    shared.only_node = slot;
  } else if (shared.nodes == nullptr) {
    shared.nodes = std::make_unique<NodeSet>(*reach);
  } else {
    shared.nodes->KeepOnly(*reach);
  }
}

std::optional<DeviceLedger::Grant> DeviceLedger::Take(DemandId id, Slot slot) {
  if (!TryToAllocate(id, slot)) return std::nullopt;
  Grant grant;
  for (std::shared_ptr<Allocation>* latest : demands_[id].latest) {
    grant.push_back(latest != nullptr && IsHeld(*latest) ? *latest
                                                         : std::make_shared<Allocation>());
    ++grant.back()->users;
    grant.back()->latest = latest;
    if (latest != nullptr) *latest = grant.back();
  }
  for (DeviceAllocator::Pick& pick : picks_) {
    Allocation& claim = *grant[pick.claim];
    if (claim.latest != nullptr) KeepToReach(claim, pick.holding, slot);
    if (!pick.is_admin) claim.holdings.push_back(std::move(pick.holding));
  }
  picks_.clear();
  return grant;
}

DeviceLedger::Grant DeviceLedger::GrantOf(const std::string& name_space, const std::string& pod) {
  if (!claims_of_pods_) {
    auto& claims = claims_of_pods_.emplace();
    snapshot_.All<ResourceClaim>().ForEach([&](const ResourceClaim& claim) {
      for (const std::string& user : claim.reserved_for)
        claims[{claim.name_space, user}].push_back(&claim);
    });
  }
  Grant grant;
  const auto claims = claims_of_pods_->find({name_space, pod});
  if (claims == claims_of_pods_->end()) return grant;
  for (const ResourceClaim* claim : claims->second) {
    if (claim->is_allocated)
      grant.push_back(AllocationOf(absl::StrCat(name_space, "/", claim->name)));
  }
  return grant;
}

void DeviceLedger::Use(const Grant& grant, int64_t sign) {
  for (const std::shared_ptr<Allocation>& claim : grant) {
    claim->users += sign;
    if (claim->users != (sign > 0 ? 1 : 0)) continue;
    for (const Holding& holding : claim->holdings) index().Hold(holding, sign, cells_);
    if (sign > 0 && claim->latest != nullptr) *claim->latest = claim;
  }
}

void DeviceLedger::AddNode(Slot slot, Slot template_slot) {
  const auto [first, end] = index().CellsOfTemplate(template_slot);
  copies_.resize(slot - slots_ + 1, {template_slot, static_cast<uint32_t>(cells_.size()) - first});
  cells_.insert(cells_.end(), index().cells().begin() + first, index().cells().begin() + end);
}

}  // namespace plimsoll::internal

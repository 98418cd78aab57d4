#include "estimator_core/devices/index.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

#include "absl/container/flat_hash_set.h"

namespace plimsoll::internal {
namespace {

// The slices of a pool's highest generation, in order of name.
using Pool = std::vector<const ResourceSlice*>;

bool AnyDeviceOf(const Pool& pool, const auto& passes) {
  return std::ranges::any_of(pool, [&](const ResourceSlice* slice) {
    return std::ranges::any_of(slice->devices, passes);
  });
}

// In the order of Kubernetes 1.36. Earlier versions have none.
std::vector<Pool> PoolsOf(Pool slices) {
  std::ranges::sort(slices, [](const ResourceSlice* a, const ResourceSlice* b) {
    return std::tie(a->driver, a->pool, b->generation, a->name) <
           std::tie(b->driver, b->pool, a->generation, b->name);
  });
  std::vector<Pool> pools;
  for (const ResourceSlice* slice : slices) {
    const ResourceSlice* first = pools.empty() ? nullptr : pools.back().front();
    if (first == nullptr || first->pool != slice->pool || first->driver != slice->driver) {
      pools.push_back({slice});
    } else if (first->generation == slice->generation) {
      pools.back().push_back(slice);
    }
  }
  std::vector<Pool> ordered;
  for (const bool must_wait : {false, true}) {
    std::ranges::copy_if(pools, std::back_inserter(ordered), [&](const Pool& pool) {
      return must_wait == AnyDeviceOf(pool, [](const Device& device) {
               return device.traits->has_binding_conditions;
             });
    });
  }
  return ordered;
}

bool IsUsable(const Pool& pool) {
  absl::flat_hash_set<absl::string_view> names;
  for (const ResourceSlice* slice : pool) {
    for (const auto& [counter, amount] : slice->shared_counters) {
      if (!names.insert(counter).second) return false;
    }
  }
  // A counter's name has a slash and a device's has none, so one set serves for both.
  const auto is_invalid = [&](const Device& device) {
    return !names.insert(device.name).second ||
           std::ranges::any_of(device.traits->consumes_counters,
                               [&](const auto& draw) { return !names.contains(draw.first); });
  };
  return std::ssize(pool) == pool.front()->slices_in_pool && !AnyDeviceOf(pool, is_invalid);
}

// False if that overdraws the cell. Wrapping is defined here, and giving the amount back undoes it.
bool DrawOn(int64_t& cell, int64_t amount) {
  cell = static_cast<int64_t>(static_cast<uint64_t>(cell) - static_cast<uint64_t>(amount));
  return cell >= 0;
}

}  // namespace

int64_t AsCell(Quantity amount) {
  // Far enough from the ends that no sum of what the API server accepts can overflow.
  constexpr int64_t kLargest = int64_t{1} << 54;
  return static_cast<int64_t>(std::clamp<absl::int128>(amount.millis(), 0, kLargest));
}

class DeviceIndex::Builder {
 public:
  Builder(DeviceIndex& index, const NodeIndex& nodes, MatchNodes match)
      : index_(index), nodes_(nodes), match_(match) {}

  // A template's pool is all on its slot, whatever the slices say.
  void Add(const Pool& pool, std::optional<Slot> template_slot) {
    const std::string name = absl::StrCat(pool.front()->driver, "/", pool.front()->pool);
    if (!template_slot && !IsUsable(pool)) {
      Skip(name, pool);
      return;
    }
    counters_.clear();
    for (const ResourceSlice* slice : pool) {
      for (const auto& [counter, amount] : slice->shared_counters)
        counters_[counter] = AddCell(AsCell(amount));
    }
    const auto first = static_cast<DeviceId>(index_.size());
    absl::flat_hash_set<absl::string_view> node_names;
    for (const ResourceSlice* slice : pool) {
      for (const Device& device : slice->devices) {
        Locate(AddDevice(*slice, device), template_slot);
        if (!counters_.empty()) node_names.insert(device.traits->node_name);
      }
    }
    if (template_slot) return;
    for (Entry& entry : absl::MakeSpan(index_.entries_).subspan(first))
      entry.spans_nodes |= node_names.size() > 1 && entry.first_draw != entry.end_draw;
    index_.pools_[name] = {first, index_.size()};
  }

  void Finish() {
    std::ranges::sort(local_);
    index_.first_local_.resize(nodes_.slots + 1);
    for (const auto& [slot, id] : local_) {
      index_.local_.push_back(id);
      ++index_.first_local_[slot + 1];
    }
    std::partial_sum(index_.first_local_.begin(), index_.first_local_.end(),
                     index_.first_local_.begin());
    index_.entries_.shrink_to_fit();
  }

 private:
  uint32_t AddCell(int64_t amount) {
    index_.cells_.push_back(amount);
    return static_cast<uint32_t>(index_.cells_.size() - 1);
  }

  DeviceId AddDevice(const ResourceSlice& slice, const Device& device) {
    const DeviceTraits& traits = *device.traits;
    Entry entry{.device = &device,
                .slice = &slice,
                .cell = AddCell(0),
                .first_draw = static_cast<uint32_t>(index_.draws_.size()),
                .is_shareable = traits.allows_multiple_allocations,
                .is_tainted = !traits.taints.empty()};
    if (entry.is_shareable) {
      AddCell(0);
      for (const DeviceCapacity& capacity : traits.capacity) AddCell(AsCell(capacity.value));
    }
    for (const auto& [counter, amount] : traits.consumes_counters) {
      // Only a template's pool can lack the counter, and the device is then of no use.
      const auto cell = counters_.find(counter);
      index_.draws_.push_back(
          {cell != counters_.end() ? cell->second : AddCell(-1), AsCell(amount)});
    }
    entry.end_draw = static_cast<uint32_t>(index_.draws_.size());
    index_.entries_.push_back(entry);
    return static_cast<DeviceId>(index_.size() - 1);
  }

  std::optional<Slot> SlotOf(const std::string& node) const {
    const auto found = nodes_.by_name->find(node);
    return found == nodes_.by_name->end() ? std::nullopt : std::optional(found->second);
  }

  int32_t ReachOf(const DeviceTraits& traits) {
    const auto [known, is_new] = reaches_.try_emplace(traits.node_selector, reaches_.size());
    if (is_new)
      index_.reaches_.push_back(
          {traits.node_selector ? match_(*traits.node_selector) : nodes_.All()});
    return known->second;
  }

  void Locate(DeviceId id, std::optional<Slot> slot) {
    Entry& entry = index_.entries_[id];
    const DeviceTraits& traits = *entry.device->traits;
    if (!slot && traits.node_name.empty()) {
      entry.reach = ReachOf(traits);
      entry.spans_nodes = true;
      index_.reaches_[entry.reach].devices.push_back(id);
      return;
    }
    if (!slot) slot = SlotOf(traits.node_name);
    if (slot) local_.emplace_back(*slot, id);
  }

  void Skip(const std::string& name, const Pool& pool) {
    NodeSet nodes = nodes_.None();
    for (const ResourceSlice* slice : pool) {
      if (const std::optional<Slot> slot = SlotOf(slice->node_name)) nodes.Insert(*slot);
      for (const Device& device : slice->devices) {
        if (device.traits->node_name.empty()) {
          const int32_t reach = ReachOf(*device.traits);
          nodes.Add(index_.reaches_[reach].nodes);
        } else if (const std::optional<Slot> slot = SlotOf(device.traits->node_name)) {
          nodes.Insert(*slot);
        }
      }
    }
    index_.skipped_.push_back({name, pool, std::move(nodes)});
  }

  DeviceIndex& index_;
  const NodeIndex& nodes_;
  MatchNodes match_;
  // The cells of the present pool's.
  absl::flat_hash_map<absl::string_view, uint32_t> counters_;
  std::map<std::optional<NodeAffinity>, int32_t> reaches_;
  std::vector<std::pair<Slot, DeviceId>> local_;
};

DeviceIndex::DeviceIndex(const Snapshot& snapshot, const NodeIndex& nodes,
                         std::vector<Template> templates, MatchNodes match)
    : slices_(snapshot.All<ResourceSlice>()), templates_(std::move(templates)) {
  Builder builder(*this, nodes, match);
  Pool all;
  slices_.ForEach([&](const ResourceSlice& slice) { all.push_back(&slice); });
  for (const Pool& pool : PoolsOf(std::move(all))) builder.Add(pool, std::nullopt);
  first_of_templates_ = static_cast<DeviceId>(size());
  for (const auto& [slot, slices] : templates_) {
    Pool own;
    for (const auto& slice : slices) own.push_back(slice.get());
    const size_t first = cells_.size();
    for (const Pool& pool : PoolsOf(std::move(own))) builder.Add(pool, slot);
    template_cells_[slot] = {first, cells_.size()};
  }
  builder.Finish();
}

absl::Span<const DeviceId> DeviceIndex::DevicesOn(Slot slot, std::vector<DeviceId>& buffer) const {
  absl::Span<const DeviceId> devices = absl::MakeConstSpan(local_).subspan(
      first_local_[slot], first_local_[slot + 1] - first_local_[slot]);
  for (const Reach& reach : reaches_) {
    if (!reach.nodes.Contains(slot)) continue;
    if (devices.empty()) {
      devices = reach.devices;
      continue;
    }
    std::vector<DeviceId> merged(devices.size() + reach.devices.size());
    std::ranges::merge(devices, reach.devices, merged.begin());
    buffer = std::move(merged);
    devices = buffer;
  }
  return devices;
}

std::optional<Holding> DeviceIndex::HoldingFor(const AllocatedDevice& result) const {
  const auto pool = pools_.find(result.pool);
  if (pool == pools_.end()) return std::nullopt;
  for (auto [id, end] = pool->second; id < end; ++id) {
    if (entries_[id].device->name != result.device) continue;
    Holding holding{id};
    if (!result.share || !entries_[id].is_shareable) return holding;
    std::vector<int64_t>& share = holding.share.emplace();
    for (const DeviceCapacity& capacity : entries_[id].device->traits->capacity) {
      const auto part =
          std::ranges::find(*result.share, capacity.name, &NamedQuantities::value_type::first);
      share.push_back(part == result.share->end() ? 0 : AsCell(part->second));
    }
    return holding;
  }
  return std::nullopt;
}

bool DeviceIndex::DrawCounters(const Holding& holding, int64_t sign, DeviceCells& cells) const {
  const Entry& entry = entries_[holding.device];
  bool is_covered = true;
  for (uint32_t i = entry.first_draw; i < entry.end_draw; ++i)
    is_covered &= DrawOn(cells[draws_[i].cell + holding.offset], sign * draws_[i].amount);
  return is_covered;
}

bool DeviceIndex::HoldAndDraw(const Holding& holding, int64_t sign, DeviceCells& cells) const {
  const Entry& entry = entries_[holding.device];
  bool is_covered = true;
  int64_t& holders = cells[entry.cell + holding.offset + (holding.share ? 1 : 0)];
  holders += sign;
  if (holding.share) {
    for (uint32_t i = 0; i < holding.share->size(); ++i)
      is_covered &= DrawOn(cells[entry.cell + 2 + i + holding.offset], sign * (*holding.share)[i]);
    // All the shares together consume the counters once.
    if (holders != (sign > 0 ? 1 : 0)) return is_covered;
  }
  return DrawCounters(holding, sign, cells) && is_covered;
}

}  // namespace plimsoll::internal

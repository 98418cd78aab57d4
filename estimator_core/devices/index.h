#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "estimator_core/snapshot/snapshot.h"

namespace plimsoll::internal {

using DeviceId = uint32_t;
using ResourceSlices = std::vector<std::shared_ptr<const ResourceSlice>>;
using MatchNodes = absl::FunctionRef<NodeSet(const NodeAffinity&)>;

// All that changes as devices are allocated is in one array of numbers, the cells: for each device
// how many claims hold it, and what is left of each shareable capacity and each counter.
using DeviceCells = std::vector<int64_t>;

// In thousandths.
int64_t AsCell(Quantity amount);

// A claim's hold on one device.
struct Holding {
  DeviceId device = 0;
  // From a node template's cells to those of the copy on which the device is.
  uint32_t offset = 0;
  // For a share: what it consumes of each of the device's capacities.
  std::optional<std::vector<int64_t>> share;
};

// The devices that kube-scheduler would consider, numbered in the order in which it tries them.
// It follows the slices and the nodes, and knows nothing of claims.
class DeviceIndex {
 public:
  static constexpr int32_t kOneNode = -1;

  struct Entry {
    const Device* device = nullptr;
    const ResourceSlice* slice = nullptr;
    // The number of claims that hold all of it. For a shareable device the number of shares comes
    // next, and then its capacities.
    uint32_t cell = 0;
    // Its part of `draws_`.
    uint32_t first_draw = 0;
    uint32_t end_draw = 0;
    // A position in `reaches_`.
    int32_t reach = kOneNode;
    bool is_shareable = false;
    bool is_tainted = false;
    // Allocating it on one node can change what another node can have.
    bool spans_nodes = false;
  };
  // One that is incomplete or invalid, whose devices are left out.
  struct SkippedPool {
    std::string name;
    std::vector<const ResourceSlice*> slices;
    NodeSet nodes;
  };
  struct Template {
    Slot slot = 0;
    ResourceSlices slices;
  };

  // `nodes` and `match` include the templates.
  DeviceIndex(const Snapshot& snapshot, const NodeIndex& nodes, std::vector<Template> templates,
              MatchNodes match);

  size_t size() const { return entries_.size(); }
  const Entry& operator[](DeviceId id) const { return entries_[id]; }
  // Those of node templates come last, from this one on.
  DeviceId first_of_templates() const { return first_of_templates_; }
  const std::vector<SkippedPool>& skipped_pools() const { return skipped_; }
  // With nothing allocated.
  const DeviceCells& cells() const { return cells_; }
  // From the first up to the second.
  std::pair<uint32_t, uint32_t> CellsOfTemplate(Slot slot) const {
    return template_cells_.at(slot);
  }

  // In order. The result may point into `buffer`.
  absl::Span<const DeviceId> DevicesOn(Slot slot, std::vector<DeviceId>& buffer) const;
  // Null if only one node reaches the device.
  const NodeSet* NodesReaching(DeviceId id) const {
    return entries_[id].reach == kOneNode ? nullptr : &reaches_[entries_[id].reach].nodes;
  }

  // Unset if the device is not here.
  std::optional<Holding> HoldingFor(const AllocatedDevice& result) const;
  // Books the holding, or with a `sign` of -1 frees it. False if that leaves a counter or a
  // capacity overdrawn.
  bool Hold(const Holding& holding, int64_t sign, DeviceCells& cells) const {
    const Entry& entry = entries_[holding.device];
    if (entry.is_shareable || entry.first_draw != entry.end_draw)
      return HoldAndDraw(holding, sign, cells);
    cells[entry.cell + holding.offset] += sign;
    return true;
  }

  // The same for its counters alone.
  bool DrawCounters(const Holding& holding, int64_t sign, DeviceCells& cells) const;
  bool HasCounters(DeviceId id) const { return entries_[id].first_draw != entries_[id].end_draw; }

 private:
  class Builder;
  struct Draw {
    uint32_t cell;
    int64_t amount;
  };
  struct Reach {
    NodeSet nodes;
    std::vector<DeviceId> devices;
  };

  bool HoldAndDraw(const Holding& holding, int64_t sign, DeviceCells& cells) const;

  // These keep the slices alive.
  Catalog<ResourceSlice> slices_;
  std::vector<Template> templates_;

  std::vector<Entry> entries_;
  DeviceId first_of_templates_ = 0;
  std::vector<Draw> draws_;
  DeviceCells cells_;
  // The devices of one node each, by slot: from `first_local_[slot]` up to the next slot's.
  std::vector<DeviceId> local_;
  std::vector<uint32_t> first_local_;
  std::vector<Reach> reaches_;
  // By "DRIVER/POOL": its devices, from the first up to the second.
  absl::flat_hash_map<std::string, std::pair<DeviceId, DeviceId>> pools_;
  absl::flat_hash_map<Slot, std::pair<uint32_t, uint32_t>> template_cells_;
  std::vector<SkippedPool> skipped_;
};

}  // namespace plimsoll::internal

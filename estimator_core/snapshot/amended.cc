#include "estimator_core/snapshot/amended.h"

#include <algorithm>
#include <atomic>

namespace plimsoll::internal {
namespace {

// A part is changed in place only in the epoch that made it, so each needs one that no writer and
// no other amendment has.
Epoch UnusedEpoch() {
  static std::atomic<uint64_t> last = UINT64_MAX;
  return Epoch{--last};
}

}  // namespace

AmendedSnapshot::AmendedSnapshot(const Snapshot& base)
    : snapshot_(base), epoch_(UnusedEpoch()), next_slot_(static_cast<Slot>(base.nodes->slots)) {}

Slot AmendedSnapshot::NewSlot() {
  if (next_slot_ == snapshot_.nodes->slots) snapshot_.nodes.Edit(epoch_).slots += kSlotsPerBlock;
  return next_slot_++;
}

void AmendedSnapshot::AddPod(const StoredPod& pod, Slot slot) {
  const StoredSpec& spec = *pod.spec;
  for (const auto& [resource, amount] : spec.footprint) {
    const auto columns = snapshot_.resources.find(resource);
    if (columns == snapshot_.resources.end()) continue;
    int64_t& free = columns->second.free.Edit(epoch_)[slot];
    free -= std::min(free, amount);
  }
  snapshot_.pods_by_slot.Edit(epoch_, slot).Edit(epoch_).push_back(pod);
  if (!pod.identity->claims.empty() || !pod.identity->disks.empty())
    snapshot_.volume_memo = std::make_shared<VolumeMemo>();
  ++snapshot_.bound_pods;
  snapshot_.bound.Count(epoch_, pod.spec, *pod.identity, 1);
  snapshot_.pods.CountIdentity(epoch_, pod.identity, slot, 1);
  snapshot_.pods.CountDemands(
      epoch_,
      std::make_shared<const PodProfile>(PodProfile{.name_space = pod.identity->name_space,
                                                    .anti_affinity = spec.anti_affinity,
                                                    .host_ports = spec.host_ports}),
      slot, 1);
}

void AmendedSnapshot::AddSlice(ResourceSlice slice, const std::string& node) {
  absl::StrAppend(&slice.pool, " of ", node);
  slice.node_name = node;
  for (Device& device : slice.devices) {
    auto traits = std::make_shared<DeviceTraits>(*device.traits);
    traits->node_name = node;
    device.traits = std::move(traits);
  }
  std::get<Catalog<ResourceSlice>>(snapshot_.catalogs)
      .Add(epoch_, std::make_shared<const ResourceSlice>(std::move(slice)));
  snapshot_.listed.set(static_cast<size_t>(Kind::kResourceSlice));
}

void AmendedSnapshot::AddNodes(const StoredNode& model, absl::Span<const StoredPod> pods,
                               const std::string& like, int64_t count,
                               absl::Span<const std::shared_ptr<const ResourceSlice>> slices) {
  // A resource must not be listed without its columns, which only a node fills in.
  if (count <= 0) return;
  snapshot_.device_memo = std::make_shared<DeviceMemo>();
  for (const auto& [resource, amount] : model.allocatable)
    snapshot_.resources.try_emplace(resource);
  for (; count > 0; --count) {
    const Slot slot = NewSlot();
    StoredNode node = model;
    Labels labels = model.labels.Unpacked();
    // With a space, so that it is no real node's.
    node.name = labels[kHostnameLabel] = absl::StrCat("new node ", slot);
    node.labels = PackedLabels(labels);

    NodeIndex& index = snapshot_.nodes.Edit(epoch_);
    index.present.Insert(slot);
    index.by_name.Edit(epoch_)[node.name] = slot;
    for (const auto& [key, value] : labels) index.AddLabel(epoch_, slot, key, value);
    for (const Taint& taint : node.taints) index.by_taint[taint].Insert(slot);
    for (auto& [resource, columns] : snapshot_.resources) {
      for (Column* column : {&columns.allocatable.Edit(epoch_), &columns.free.Edit(epoch_)}) {
        column->resize(index.slots);
        (*column)[slot] = AmountOf(node.allocatable, resource);
      }
    }
    if (const CsiNode* drivers = snapshot_.All<CsiNode>().Find(like))
      Put(CsiNode{node.name, drivers->attach_limits, drivers->migrated_drivers});
    for (const auto& slice : slices) AddSlice(*slice, node.name);
    snapshot_.stored_nodes.Edit(epoch_, slot) = std::make_shared<const StoredNode>(std::move(node));
    for (const StoredPod& pod : pods) AddPod(pod, slot);
  }
}

}  // namespace plimsoll::internal

#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "estimator_core/devices/allocator.h"

namespace plimsoll::internal {

using DemandId = size_t;

// Which devices are in use on one trial, and by which claims.
class DeviceLedger {
 public:
  // A claim that is or was allocated. It holds its devices while it has users.
  struct Allocation {
    absl::InlinedVector<Holding, 1> holdings;
    int64_t users = 0;
    // For a shared claim: where the ledger keeps its latest allocation, and the nodes that can use
    // this one. With neither of those, all can.
    std::shared_ptr<Allocation>* latest = nullptr;
    std::optional<Slot> only_node;
    std::unique_ptr<NodeSet> nodes;
  };
  // The claims that one pod uses.
  using Grant = absl::InlinedVector<std::shared_ptr<Allocation>, 1>;
  struct Count {
    int64_t pods = 0;
    // Why no more, unless the limit ended it.
    DeviceAllocator::Result end;
  };
  struct NodeTemplate {
    DeviceIndex::Template devices;
    Amounts allocatable;
  };

  // `nodes` and `match` include the templates. The references must outlive the ledger.
  DeviceLedger(const Snapshot& snapshot, const NodeIndex& nodes,
               std::vector<NodeTemplate> templates,
               std::function<NodeSet(const NodeAffinity&)> match);

  const DeviceIndex& index() const { return inventory_->index(); }
  size_t demands() const { return demands_.size(); }
  const DeviceDemand& operator[](DemandId id) const { return demands_[id].demand; }
  // Equal claims get the same id. Requires: no more than 64, whose classes exist.
  DemandId Add(std::vector<WantedClaim> claims, ShouldStop should_stop);
  // The name of the resource that counts how many more of its pods a node has devices for.
  static std::string ResourceOf(DemandId id);
  bool has_given_up() const { return allocator_.has_given_up(); }
  bool has_lost_counters() const { return allocator_.has_lost_counters(); }

  // What fits on one node may change when a pod is placed on another.
  bool ReachesAcrossNodes(DemandId id) const {
    return demands_[id].demand.spans_nodes || demands_[id].shared != 0;
  }
  // Whether any claim has all or a share of the device. Requires: it is not a template's.
  bool IsInUse(DeviceId id) const;
  bool Lists(Slot slot, const std::string& resource) const;
  // Valid until the next call about a node.
  absl::Span<const DeviceId> DevicesOn(Slot slot) { return NodeAt(slot).devices; }
  // The claims that no new pod on the node has to allocate, as bits by position.
  uint64_t SkippedOn(DemandId id, Slot slot) const;

  // How many more pods the node has devices for, one after another, if shared claims are no
  // obstacle. It is kMaxCount if they take nothing, and otherwise stops at `limit`.
  Count CountOn(DemandId id, Slot slot, int64_t limit);
  // For the demand's resource: that count, or kMaxCount if changes on other nodes could raise it.
  int64_t RoomOn(DemandId id, Slot slot);
  bool Fits(DemandId id, Slot slot);
  // How many pods fit on `nodes` together, beside each node's own room. Unset if that depends on
  // where they go.
  std::optional<int64_t> MostOnAll(DemandId id, const NodeSet& nodes);

  // Unset if the pod does not fit.
  std::optional<Grant> Take(DemandId id, Slot slot);
  // What a pod of the snapshot has.
  Grant GrantOf(const std::string& name_space, const std::string& pod);
  // The pod is gone, or with a `sign` of 1 back. Changes must be undone in reverse order.
  void Use(const Grant& grant, int64_t sign);
  // Slots come in order.
  void AddNode(Slot slot, Slot template_slot);

 private:
  struct Entry {
    DeviceDemand demand;
    // Bits by the position of the claim.
    uint64_t shared = 0;
    uint64_t extended = 0;
    // For each claim that is shared, its entry in `shared_claims_`.
    std::vector<std::shared_ptr<Allocation>*> latest;
  };
  struct Copy {
    Slot origin;
    uint32_t offset;
  };

  Slot OriginOf(Slot slot) const { return slot < slots_ ? slot : copies_[slot - slots_].origin; }
  DeviceAllocator::Node NodeAt(Slot slot);
  std::shared_ptr<Allocation>& AllocationOf(const std::string& key);
  bool Admits(const Allocation& shared, Slot slot) const;
  // Leaves the devices booked and in `picks_`.
  bool TryToAllocate(DemandId id, Slot slot);
  void FreePicks();
  void KeepToReach(Allocation& shared, const Holding& holding, Slot slot) const;

  const Snapshot& snapshot_;
  const size_t slots_;
  std::function<NodeSet(const NodeAffinity&)> match_;
  std::map<Slot, Amounts> allocatable_of_templates_;
  std::shared_ptr<DeviceInventory> inventory_;
  DeviceCells cells_;
  DeviceAllocator allocator_;
  NodeSet with_skipped_pool_;
  std::vector<Copy> copies_;

  std::map<std::vector<WantedClaim>, DemandId> ids_;
  std::deque<Entry> demands_;
  // By "NAMESPACE/NAME". Null until the claim is first allocated.
  std::map<std::string, std::shared_ptr<Allocation>> shared_claims_;
  // By the namespace and name of a pod. It is filled when the first pod is asked about.
  std::optional<absl::flat_hash_map<std::pair<absl::string_view, absl::string_view>,
                                    std::vector<const ResourceClaim*>>>
      claims_of_pods_;

  std::vector<DeviceId> buffer_;
  std::vector<DeviceAllocator::Pick> picks_;
};

}  // namespace plimsoll::internal

// The one engine: every question places, counts and evicts pods on a Trial.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/container/inlined_vector.h"
#include "estimator_core/devices/ledger.h"
#include "estimator_core/packing/filling.h"
#include "estimator_core/packing/placer.h"
#include "estimator_core/rules/context.h"
#include "estimator_core/trial/pod_list.h"

namespace plimsoll::internal {

// Names a class: pods that can stand in for each other on any node.
using ClassId = size_t;
// Names a bound pod that can be evicted.
using PodId = size_t;

struct Wanted {
  ClassId pod_class = 0;
  int64_t pods = 0;
};

struct Placement {
  ClassId pod_class = 0;
  Slot slot = 0;
  int64_t count = 0;
};

// What an added node starts as.
struct NodeTemplate {
  // With a host name that no node has.
  StoredNode node;
  // Once its daemons are on it.
  Amounts free;
  // The replica group of each of those daemons.
  std::vector<size_t> daemon_groups;
  // A node whose attach limits it shares, or "".
  std::string like;
  // Its own devices.
  ResourceSlices slices;
};

// One class, for a search that only places pods.
struct Candidates {
  ClassId id = 0;
  // Its `eligible` nodes are those that no constraint excludes for good, whether or not they have
  // room. Its `replicas` are the pods wanted.
  PodClass pods;
  // The rules whose verdict can change as the search places pods.
  std::vector<const DomainRule*> rules;
  // How many nodes each constraint excludes, of those that the ones before it have left.
  std::vector<std::pair<Reason, int32_t>> excluded_nodes;
  // Set if the scheduling rules leave it no node.
  std::optional<Reason> impossible;
};

// A cluster on which changes are tried: a snapshot, with pods placed and evicted and with nodes
// added and removed. It alone knows what is free and what each rule has counted. The snapshot must
// outlive it, and is never changed. Not thread-safe: each call makes its own.
class Trial {
 public:
  struct Options {
    // The snapshot's nodes that exist, with their pods. By default all.
    std::optional<NodeSet> nodes;
    std::vector<NodeTemplate> templates;
    // Bound pods below this priority take no room, provided that all pods to place may preempt.
    int32_t expendable_below = INT32_MIN;
    // Set it if any pod is to be evicted. The nominated pods of `nominees_from` and above then keep
    // their room, whatever the priorities of the pods to place.
    bool evicts = false;
    int32_t nominees_from = INT32_MIN;
    bool claims_may_follow = false;
    bool places_gangs = false;
  };
  struct Need {
    size_t column;
    int64_t amount;
  };
  using Needs = absl::InlinedVector<Need, 4>;
  struct Class {
    // The position in the rule context of the pod that stands for it.
    size_t pod = 0;
    // With the resources that rules supply, and the same by column.
    Amounts footprint;
    Needs needs;
    // The snapshot's nodes and the templates that no barrier excludes. None if it is `impossible`.
    NodeSet eligible{0};
    // Why admission or a rule lets it onto no node at all.
    std::optional<Reason> impossible;
    // Those that come from its unshared claims.
    std::vector<Constraints::Barrier> barriers;
    // Each of its pods may change where the rules allow the next.
    bool limits_itself = false;
    bool has_shared_uses = false;
    // Its claims. One of its needs is then a column that says for how many more such pods each node
    // has devices, which is worked out anew whenever the node changes.
    std::optional<DemandId> devices;
    // Pods on other nodes can take its devices too, so that column is only an upper bound.
    bool shares_devices = false;
  };

  // Undoes all changes made during its life, unless Keep is called. Checkpoints nest, and rolling
  // back costs as much as the changes did.
  class Checkpoint {
   public:
    explicit Checkpoint(Trial& trial) : trial_(trial), changes_(trial.undo_.size()) {
      ++trial_.checkpoints_;
    }
    Checkpoint(const Checkpoint&) = delete;
    Checkpoint& operator=(const Checkpoint&) = delete;
    ~Checkpoint() { trial_.EndCheckpoint(changes_); }
    void Keep() { changes_ = SIZE_MAX; }

   private:
    Trial& trial_;
    size_t changes_;
  };

  // For pods that only resources and node constraints limit, such as Karmada's. It has no classes,
  // and copies nothing. Nominated pods of `priority` and above keep their room.
  Trial(const Snapshot& snapshot, int32_t priority);
  // Runs the scheduling rules for `pods`. Nominated pods keep their room unless all the pods to
  // place outrank them. After `should_stop` the trial is of no use.
  Trial(const Snapshot& snapshot, SortedPods pods, Options options, ShouldStop should_stop);
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;

  // ---- Its classes, nodes and room.

  size_t classes() const { return classes_.size(); }
  const Class& operator[](ClassId id) const { return classes_[id]; }
  // Requires: the group's pods are placed. Pods that do not exist yet have a class for each group.
  ClassId ClassOf(size_t group) const { return class_of_[group]; }
  const ReplicaGroup& group(size_t number) const { return groups_[number]; }
  const AdmittedPod& PodOf(ClassId id) const { return context_->new_pods()[classes_[id].pod]; }
  bool IsStricterThanScheduler(ClassId id) const {
    return pods_[classes_[id].pod].constraints.stricter_than_scheduler;
  }
  // What the rules looked at, and what they could not model.
  RuleContext& context() { return *context_; }
  const RuleContext& context() const { return *context_; }
  const AddedNodes& added() const { return added_; }
  // An added node is its template.
  const StoredNode& NodeAt(Slot slot) const {
    slot = added_.OriginOf(slot);
    return slot < added_.first_template() ? **snapshot_->stored_nodes.Find(slot)
                                          : templates_[slot - added_.first_template()].node;
  }
  const Room& room() const { return room_; }
  // There is a column for each resource that some class needs.
  size_t columns() const { return free_.size(); }
  int64_t Free(size_t column, Slot slot) const { return free_[column][slot]; }
  const std::string& ResourceOf(size_t column) const { return column_names_[column]; }
  // One entry for each shared use of the class.
  absl::Span<const size_t> SharedColumnsOf(ClassId id) const {
    return pods_[classes_[id].pod].shared_columns;
  }
  // The rules, of any class, that count the group's pods.
  absl::Span<DomainRule* const> RulesCounting(size_t group) const {
    return pods_[groups_[group].pod].counted_by;
  }
  bool IsClosed(Slot slot) const { return closed_.Contains(slot); }
  bool IsEvicted(PodId pod) const { return tracked_[pod].is_evicted; }
  // The nodes that are open and behind none of the class's barriers.
  NodeSet OpenNodesFor(ClassId id) const;

  // ---- Whether one pod fits.

  // Whether the node, which may be a template, has the resources for one more pod of the class.
  bool HasResources(const Class& pods, Slot slot) const {
    return std::ranges::all_of(
               pods.needs,
               [&](const Need& need) { return Free(need.column, slot) >= need.amount; }) &&
           (!pods.has_shared_uses || ShortSharedUse(pods, slot) == nullptr) &&
           (!pods.shares_devices || devices_->Fits(*pods.devices, slot));
  }
  // Whether its devices may go to pods in ways that no arithmetic on columns shows.
  bool HasTangledDevices(ClassId id) const {
    return classes_[id].shares_devices || (classes_[id].devices && device_columns_.size() > 1);
  }
  // Whether it would have them if it had no pod at all.
  bool IsLargeEnough(const Class& pods, Slot slot) const;
  // It has the resources, and is open and behind no barrier. That leaves the rules between pods.
  bool HasRoom(const Class& pods, Slot slot) const {
    return HasResources(pods, slot) && pods.eligible.Contains(added_.OriginOf(slot)) &&
           !closed_.Contains(slot);
  }
  // Moves `first` past those of `nodes` that lack room for the class, and would still lack it after
  // evictions on other nodes.
  void SkipFullNodes(ClassId id, absl::Span<const Slot> nodes, size_t& first) const {
    const Class& pods = classes_[id];
    if (pods.shares_devices) return;
    while (first < nodes.size() && !HasRoom(pods, nodes[first])) ++first;
  }
  // The class's rules between pods. They are up to date until the next AddNode.
  std::vector<DomainRule>& RulesOf(ClassId id);
  void ForEachRule(absl::FunctionRef<void(DomainRule&)> visit);
  // Whether nothing keeps one more pod of the class off the node.
  bool Takes(ClassId id, Slot slot);
  // The first constraint that does, if any.
  std::optional<Reason> WhyNot(ClassId id, Slot slot);
  // Requires: no room there. Of several causes, it gives the first.
  Reason WhyNoRoom(ClassId id, Slot slot) const;
  // The cause on most of the nodes that the class may use, or on most of all if it may use none.
  Reason WhyNoRoom(ClassId id, const std::vector<Slot>& nodes) const;

  // ---- How many fit. None of these changes the trial.

  // For a search that places `wanted` and nothing else. It holds until any other change.
  std::vector<Candidates> CandidatesFor(absl::Span<const Wanted> wanted, ShouldStop should_stop);
  // The room that is left for the pods themselves, if their shared uses were on all their nodes.
  Room RoomSeenBy(absl::Span<const Candidates> classes) const;
  // How many more pods fit, up to `limit`. Unset if that depends on where each one goes.
  // Requires: the class is the only one wanted.
  std::optional<Filling> Count(const Candidates& only, int32_t limit) const;
  // The nodes that would take the class if enough other pods were evicted.
  NodeSet NodesThatEvictionMayOpen(ClassId id);
  // Finds the pods that kube-scheduler would delete to let one pod of the class onto the node. It
  // takes off all the `candidates`, which are on that node, and puts back in their order each with
  // which the pod still fits. The others are the `victims`. False if it fits not even without any.
  bool FindVictims(ClassId id, Slot slot, absl::Span<const PodId> candidates,
                   std::vector<PodId>& victims);

  // ---- Changes.

  // Places as many as are surely allowed, up to `wanted`, and returns that number.
  // Requires: nothing keeps one pod off the node.
  int64_t Place(ClassId id, Slot slot, int64_t wanted);
  // Places one pod that can be evicted again. The same is required.
  PodId Bind(ClassId id, Slot slot);
  // Takes placed pods off again. Their shared uses stay on the node.
  void Unplace(const Placement& placed);
  // For placing many pods in bulk that no rule counts, with no shared uses or devices.
  void ChangeRoom(absl::FunctionRef<void(Room&)> change);
  // Rates nodes for the class as pods are placed, until the next ChangeRoom or AddNode.
  std::unique_ptr<const Placer> RaterFor(ClassId id);
  // The same for a pod that needs nothing.
  std::unique_ptr<const Placer> RaterOfNodes();

  // Names all the pods that the snapshot has on the node, by their replica groups. The first gets
  // the returned id, and the others the next ones. Do this before the changes below to that node.
  PodId TrackPods(Slot slot, absl::Span<const size_t> groups);
  // Frees the pod's resources, ports and place in each domain, and the attach slots and devices
  // that only it uses.
  void Evict(PodId pod);
  // The pod is deleted but does not end: spreads no longer count it, and all else still does.
  // Requires: its node is closed, and it is not evicted afterwards.
  void LeaveTerminating(PodId pod);
  // The node gets the taint and takes no more pods, not even those that tolerate it. Spreads that
  // honour the taint no longer count it. Requires: no placed pod is on it.
  void Close(Slot slot, const Taint& taint);
  // The node and its pods are gone. Requires: no placed pod is on it.
  void RemoveNode(Slot slot);
  // Rolling this back removes the node; its slot is not used again.
  Slot AddNode(size_t node_template);

 protected:
  // The steps of the second constructor. `context` may be null, and must outlive the trial.
  Trial(Room room, RuleContext* context, size_t pods);
  void SetConstraints(size_t pod, Constraints constraints);
  // `own` are the constraints from its unshared claims.
  Class ClassFor(size_t pod, Amounts footprint, NodeSet eligible, Constraints own) const;
  void AddClass(Class pods);
  // Adds the resources that the rules have supplied to the room, unless it has them.
  void AddSupplies();
  void FindColumns();

  // `is_dynamic` says which rules count a pod that the search places.
  Candidates Narrow(const Wanted& wanted, bool is_alone,
                    absl::FunctionRef<bool(const DomainRule&)> is_dynamic, ShouldStop should_stop);
  void CountInRules(size_t pod, Slot slot, int64_t change);
  bool IsCounted(size_t pod) const { return !pods_[pod].counted_by.empty(); }
  const std::vector<NodeTemplate>& templates() const { return templates_; }

 private:
  // The state that all classes have in common for which one pod of the rule context stands.
  struct PodState {
    bool is_prepared = false;
    Constraints constraints;
    // The column of each shared use.
    std::vector<size_t> shared_columns;
    std::vector<DomainRule*> counted_by;
    // What such a pod holds on its node, if it is only ever evicted.
    Needs held;
  };
  struct TrackedPod {
    size_t pod;
    const Needs* held;
    Slot slot;
    bool is_evicted = false;
  };
  using SharedUse = Constraints::SharedUse;
  using SharedKey = std::tuple<absl::string_view, absl::string_view, Slot>;

  void AddClasses(ShouldStop should_stop);
  size_t ColumnOf(const std::string& resource);
  void OwnColumns();
  void Reserve(const Amounts& footprint, Slot slot);
  void ReleaseAtStart(const Amounts& footprint, Slot slot);
  void ReleaseRoomBelow(int32_t priority);
  absl::int128& DebtOn(const std::string& resource, Slot slot);
  // Null if the node cannot be overcommitted on the column's resource.
  absl::int128* DebtIn(size_t column, Slot slot);
  // Adds what a pod holds to the node's room, or with a `sign` of -1 takes it.
  void Shift(const Needs& held, Slot slot, int64_t sign);
  void Apply(ClassId id, Slot slot, int64_t count);

  // These keep the device ledger and its columns in step with the pods. Some class must have
  // claims.
  int64_t TakeDevices(DemandId id, Slot slot, int64_t pods);
  void GiveDevicesBack(DemandId id, Slot slot, int64_t pods);
  void UseDevices(const DeviceLedger::Grant& grant, Slot slot, int64_t sign);
  void TrackDevices(Slot slot, PodId first, absl::Span<const size_t> groups);
  void RecountDevices(Slot slot);
  bool IsShortOf(const Class& pods, const Need& need, Slot slot) const;

  SharedUse::State StateOf(const SharedUse& use, Slot slot) const;
  // The first shared use that the node lacks the resource for, beside one pod's own needs.
  const SharedUse* ShortSharedUse(const Class& pods, Slot slot) const;
  void ReplaceTemplatesByCopies(NodeSet& nodes) const;
  const Reason* BarrierAt(const Class& pods, Slot slot) const;
  // The ids of the node's tracked pods, from the first up to the second.
  std::pair<PodId, PodId> PodsOn(Slot slot);
  void SetClosed(Slot slot);
  // The spreads for which a node with the taint does not count.
  const absl::flat_hash_set<DomainRule*>& SpreadsHonoring(const Taint& taint);
  void StopCounting(DomainRule& spread, Slot slot);

  template <typename Undo>
  void OnRollBack(Undo undo) {
    if (checkpoints_ > 0) undo_.emplace_back(std::move(undo));
  }
  void EndCheckpoint(size_t changes);

  std::optional<RuleContext> own_context_;
  RuleContext* context_ = nullptr;
  const Snapshot* snapshot_ = nullptr;
  std::vector<NodeTemplate> templates_;
  AddedNodes added_;

  Room room_;
  std::vector<std::string> column_names_;
  // Into the room. `editable_` is empty until the first change, which copies the columns.
  std::vector<const int64_t*> free_;
  std::vector<int64_t*> editable_;
  // Stands for a resource that no node has.
  Column zeros_;
  // By how much a node is overcommitted. An eviction pays that off before it frees any room.
  std::map<std::pair<std::string, Slot>, absl::int128> debts_;
  absl::flat_hash_set<SharedKey> shared_uses_added_;
  NodeSet closed_{0};

  std::vector<ReplicaGroup> groups_;
  std::vector<ClassId> class_of_;
  std::vector<Class> classes_;
  std::vector<PodState> pods_;
  std::map<Taint, absl::flat_hash_set<DomainRule*>> spreads_honoring_;
  std::vector<TrackedPod> tracked_;
  absl::flat_hash_map<Slot, std::pair<PodId, PodId>> tracked_on_;

  // Null unless some class has claims.
  DeviceLedger* devices_ = nullptr;
  std::map<DemandId, size_t> device_columns_;
  // What the placed pods hold, the latest last, and what the tracked ones do.
  absl::flat_hash_map<std::pair<DemandId, Slot>, std::vector<DeviceLedger::Grant>> grants_;
  absl::flat_hash_map<PodId, DeviceLedger::Grant> grants_of_tracked_;

  int checkpoints_ = 0;
  std::vector<std::function<void(Trial&)>> undo_;
};

// The first of the rules that keeps a pod off the node, or null.
inline const DomainRule* RuleAgainst(const std::vector<DomainRule>& rules, Slot slot) {
  const auto rule =
      std::ranges::find_if(rules, [&](const DomainRule& each) { return !each.Allows(slot); });
  return rule == rules.end() ? nullptr : &*rule;
}

}  // namespace plimsoll::internal

#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "estimator_core/base/should_stop.h"
#include "estimator_core/rules/scheduling/scene.h"
#include "estimator_core/scaling/board/live_rule.h"
#include "estimator_core/scaling/board/new_nodes.h"
#include "estimator_core/scaling/board/pod_classes.h"

namespace plimsoll::scaling {

inline constexpr const char* kHostnameLabel = "kubernetes.io/hostname";

// What a pool's new nodes start as.
struct Prototype {
  // With a host name that no node has.
  StoredNode node;
  // Once its daemons are on it.
  Amounts free;
  std::vector<size_t> daemon_lots;
  // A node whose attach limits it shares, or "".
  std::string like;
};

// Pods that can stand in for each other: of one class, and with volumes that are alike.
struct Batch {
  struct Need {
    size_t column;
    int64_t amount;
  };

  size_t pod_class = 0;
  // With a resource for each driver of its volumes.
  Amounts footprint;
  absl::InlinedVector<Need, 4> needs;
  // Among the real nodes and the prototypes.
  NodeSet eligible{0};
  std::optional<Reason> impossible;
  // Those that its class does not have.
  std::vector<Conditions::Barrier> barriers;
  // Each of its pods may change what the rules allow the next.
  bool limits_itself = false;
};

// A cluster on which a plan is tried out, under the same rules as Fit.
class Board {
 public:
  struct Setting {
    // The real nodes that exist, with their pods.
    NodeSet present{0};
    std::vector<Prototype> prototypes;
    // Bound pods below this priority take no room, provided that all to be placed may preempt.
    int32_t expendable_below = INT32_MIN;
    bool moves_bound_pods = false;
  };

  // `snapshot` must outlive the board. After `should_stop` the board is of no use.
  Board(const Snapshot& snapshot, Classifier::Classes classes, Setting setting,
        ShouldStop should_stop);

  const std::vector<Lot>& lots() const { return lots_; }
  const std::vector<Batch>& batches() const { return batches_; }
  // Requires: the lot is placed.
  size_t BatchOf(size_t lot) const { return batch_of_[lot]; }
  const NewNodes& new_nodes() const { return new_nodes_; }
  size_t columns() const { return free_.size(); }
  int64_t Free(size_t column, Slot slot) const { return free_[column][slot]; }
  std::vector<std::string> NotModelled() const { return scene_.AllNotModelled(); }

  // The rules of the batch, with all nodes taken in. Those hold until the next AddNode.
  std::vector<LiveRule>& RulesOf(const Batch& batch);
  void ForEachRule(absl::FunctionRef<void(LiveRule&)> visit);

  // Whether the batch may use the node, which may be a prototype, and one of its pods fits there.
  bool HasRoom(const Batch& batch, Slot slot) const {
    return std::ranges::all_of(
               batch.needs,
               [&](const Batch::Need& need) { return free_[need.column][slot] >= need.amount; }) &&
           batch.eligible.Contains(new_nodes_.OriginOf(slot));
  }
  // Requires: no room. Of several causes, it gives the first.
  Reason WhyNoRoom(const Batch& batch, Slot slot) const;
  // The cause on most of the nodes that the batch may use, or on most of all if it may use none.
  Reason WhyNoRoom(const Batch& batch, const std::vector<Slot>& nodes) const;

  // Places as many as are surely allowed, up to `wanted`. Requires: room, and the rules allow one.
  int64_t Place(const Batch& batch, Slot slot, int64_t wanted);
  void Unplace(const Batch& batch, Slot slot, int64_t count);
  // For bound pods, whose room is not given back.
  void Count(size_t pod_class, Slot slot, int64_t change);

  // Gives a node the taint of a removal, which takes it and its pods out of some spreads. `lots`
  // are those of its pods that are still counted. The result is for MarkStaying.
  std::vector<LiveRule*> MarkLeaving(Slot slot, const std::vector<size_t>& lots);
  void MarkStaying(Slot slot, const std::vector<size_t>& lots,
                   const std::vector<LiveRule*>& changed);

  Slot AddNode(size_t pool);
  // Takes a new node's daemons out of the counts. False if no rule counted them.
  bool WithdrawDaemons(Slot slot);

 private:
  struct ClassState {
    bool is_prepared = false;
    // Without the rules.
    Conditions conditions;
    NodeSet eligible{0};
    std::vector<LiveRule> rules;
    std::vector<LiveRule*> counted_by;
  };

  void CountWhereOverlooked(Slot slot, const std::vector<size_t>& lots, int64_t change);
  void PrepareClass(size_t pod_class);
  LiveRule::Setting SettingFor(const DomainRule& rule, size_t pod_class);
  Batch BatchFor(const Lot& lot, const Amounts& footprint);
  size_t ColumnOf(const std::string& resource);
  Column AttachColumn(const std::string& driver);
  void ReleaseRoomBelow(int32_t priority);
  void ReserveForNominees();
  const Reason* BarrierAt(const Batch& batch, Slot slot) const;

  const std::vector<Prototype> prototypes_;
  // The snapshot with the prototypes in its index.
  const Snapshot snapshot_;
  Scene scene_;
  NewNodes new_nodes_;
  std::vector<Lot> lots_;
  std::vector<ClassState> classes_;
  std::vector<Batch> batches_;
  std::vector<size_t> batch_of_;
  std::map<std::string, size_t> column_numbers_;
  std::vector<Column> free_;
  std::vector<LiveRule*> overlooking_;
};

// The first of the rules that keeps a pod off the node, or null.
inline const LiveRule* ObstacleOn(const std::vector<LiveRule>& rules, Slot slot) {
  const auto rule =
      std::ranges::find_if(rules, [&](const LiveRule& each) { return !each.Allows(slot); });
  return rule == rules.end() ? nullptr : &*rule;
}

}  // namespace plimsoll::scaling

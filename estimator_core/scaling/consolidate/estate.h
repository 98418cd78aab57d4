#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "estimator_core/scaling/consolidate/consolidate.h"
#include "estimator_core/scaling/down/screen.h"
#include "estimator_core/scaling/up/node_pool.h"
#include "estimator_core/search/covering.h"

namespace plimsoll::internal {

// A cluster in the course of a consolidation: a trial, and for each node what it costs and which
// pods are on it.
class Estate {
 public:
  struct Resident {
    // Null for a pod that only holds room.
    const StoredPod* pod;
    ClassId pod_class;
    PodId id;
  };
  struct Site {
    // Null for a slot without a node, and for a node in no group.
    const scaling::NodeGroup* group = nullptr;
    std::string name;
    bool exists = false;
    bool may_go = false;
    bool takes_pods = false;
    // The pods that need another node if it goes. Of a node that must stay, none unless the
    // question is about surviving.
    std::vector<Resident> residents;

    double price() const { return group != nullptr ? group->hourly_price.value_or(0) : 0; }
    int64_t Evictions() const;
  };

  // The references must outlive it. It adds the kept nodes and its notes to `plan`. After
  // `should_stop` it is of no use.
  Estate(const Snapshot& snapshot, const ConsolidationQuestion& question,
         const std::vector<std::vector<scaling::Member>>& members, ConsolidationPlan& plan,
         ShouldStop should_stop);

  Trial& trial() { return trial_; }
  NodeScreen& screen() { return screen_; }
  const ConsolidationQuestion& question() const { return question_; }
  // By slot.
  std::vector<Site>& sites() { return sites_; }
  const std::vector<NodePool>& pools() const { return pools_; }
  // The pods that must keep their room, which have no node yet.
  const std::vector<Wanted>& room_to_keep() const { return room_to_keep_; }
  // The classes of the pending pods, one for each.
  const std::vector<ClassId>& pending() const { return pending_; }
  // Places the pods for which ProvisioningRequests hold room.
  void TakeHeldRoom(ShouldStop should_stop);
  double Cost() const;

  // What the groups' maximum sizes and the cluster's totals leave.
  std::vector<Covering::Offer> Offers() const;
  // Whether the sizes and totals allow adding nodes of these pools, and then removing those nodes.
  bool Allows(const std::vector<size_t>& added_pools, const std::vector<Slot>& drained) const;
  // Whether the maximum sizes and totals would allow these nodes, which are gone, beside all that
  // exist.
  bool HadRoomFor(const std::vector<size_t>& removed) const;
  // These only keep the books. The caller changes the trial.
  void NoteAdded(Slot slot);
  void NoteRemoved(Slot slot);

 private:
  std::vector<NodePool> FindPools(const std::vector<std::vector<scaling::Member>>& members);
  SortedPods TakeIn(Trial::Options& options, ShouldStop should_stop);
  void Track();

  const Snapshot& snapshot_;
  const ConsolidationQuestion& question_;
  ConsolidationPlan& plan_;
  NodeScreen screen_;
  scaling::Totals totals_;
  std::vector<NodePool> pools_;
  // With the nodes on their way, and without.
  absl::flat_hash_map<const scaling::NodeGroup*, std::pair<int32_t, int32_t>> sizes_;
  std::vector<Site> sites_;
  int nodes_added_ = 0;
  size_t first_held_ = 0;
  // Until the trial is made these hold replica groups, and then classes.
  std::vector<Wanted> room_to_keep_;
  std::vector<ClassId> pending_;
  // By slot: the replica groups of its residents, and then of its other pods.
  std::vector<std::vector<size_t>> groups_on_;
  Trial::Options options_;
  SortedPods sorted_;
  Trial trial_;
};

}  // namespace plimsoll::internal

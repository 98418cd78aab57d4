#pragma once

#include <map>
#include <optional>
#include <random>
#include <vector>

#include "estimator_core/scaling/totals.h"
#include "estimator_core/scaling/up/growth_policy.h"
#include "estimator_core/scaling/up/node_pool.h"
#include "estimator_core/search/covering.h"
#include "estimator_core/search/first_fit.h"
#include "estimator_core/search/gangs.h"

namespace plimsoll::internal {

// Places pods on a trial, and adds the nodes that this takes. Pool i is the trial's template i.
class NodeAdder {
 public:
  // `wanted` is in the order to place the classes. `existing_nodes` are the snapshot's nodes that
  // may take pods, in order of slot. The references must outlive this.
  NodeAdder(Trial& trial, const std::vector<NodePool>& pools, const scaling::GrowthPolicy& policy,
            scaling::Totals totals, std::vector<Slot> existing_nodes,
            const std::vector<Wanted>& wanted, ShouldStop should_stop);

  // Gives other pods what room the existing and upcoming nodes have, and adds no node for them.
  // They are not in the log. Call it before Run.
  void PlaceAhead(const Wanted& pods);
  // With `time_is_up`, it first adds the cheapest mix of all pools that it finds by then. The
  // policy then serves only the pods that are left over. Requires then: every pool has a price.
  void Run(const ShouldStop* time_is_up = nullptr);
  // The problem whose cheapest cover bounds every plan's cost. Call it before Run.
  Covering Relaxed(absl::Span<const Wanted> wanted);

  // With all the nodes there from the start, the rules allow each placement in its turn.
  const std::vector<Placement>& log() const { return log_; }
  // Slots below it are of existing and upcoming nodes. One above may have got no pod.
  Slot first_added() const { return first_added_; }
  // As the expanders first saw them, the best first.
  const std::vector<scaling::Option>& first_options() const { return first_options_; }

  // Why no more of the class fit on the nodes in the plan, or on one more node of the pool.
  Reason WhyNotOnNodes(ClassId id);
  Reason WhyNotOnNew(ClassId id, size_t pool);

 private:
  // The pods of one class that are still to be placed.
  struct Task {
    ClassId id;
    int64_t left;
    FirstFit search;
    // It has affinity, so another task's pods may open nodes to it.
    bool follows_others;
  };

  std::vector<Covering::Offer> Offers() const;
  void AddCheapest(ShouldStop time_is_up);
  void PlaceGangs();
  void GrowForGang(const GangTree& gang, GangPlacer& placer, int64_t& left);
  // Adds the pool's nodes until one group fits, and returns how many. With 0 it has changed
  // nothing.
  int32_t AddForGroup(const GangTree& gang, GangPlacer& placer, size_t pool, bool keeps);
  void PlaceOnExistingNodes();
  int64_t Fill(Task& task);
  void FillNodes();
  void ExpectZones();
  void Grow();
  void PlaceAgain();
  // True if that may have changed what a rule allows.
  bool DropUnusedNodes();

  std::vector<scaling::Option> Options(const std::vector<bool>& is_spent);
  scaling::Option EmptyOptionFor(size_t pool) const;
  std::optional<scaling::Option> OptionFor(size_t pool, const std::vector<int64_t>& least);
  std::vector<size_t> Ranked(std::vector<scaling::Option> options);
  // Returns how many pods it placed.
  int64_t GrowFor(Task& task, const std::vector<size_t>& team, const std::vector<size_t>& helpers);
  std::optional<size_t> Choose(ClassId id, const std::vector<size_t>& team,
                               const std::vector<size_t>& helpers);
  int32_t Headroom(size_t pool) const;
  bool HasRoomOnNew(ClassId id, size_t pool) const;
  const DomainRule* ObstacleOnNew(ClassId id, size_t pool);
  void AddNode(size_t pool);

  Trial& trial_;
  const std::vector<NodePool>& pools_;
  const scaling::GrowthPolicy& policy_;
  scaling::Totals totals_;
  ShouldStop should_stop_;
  std::mt19937_64 random_;
  std::vector<Slot> nodes_;
  std::vector<int32_t> sizes_;
  std::vector<Task> tasks_;
  // The classes that are in gangs have no task, but an entry here.
  std::vector<Wanted> in_gangs_;
  std::map<ClassId, Reason> gangs_left_over_;
  // They come first in the log.
  size_t placements_of_gangs_ = 0;
  // Those that were added for a gang and taken back.
  int32_t tried_nodes_ = 0;
  std::vector<Placement> log_;
  Slot first_added_ = 0;
  std::vector<scaling::Option> first_options_;
};

}  // namespace plimsoll::internal

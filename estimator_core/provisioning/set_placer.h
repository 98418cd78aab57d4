#pragma once

#include <optional>
#include <vector>

#include "estimator_core/search/gangs.h"
#include "estimator_core/search/node_scorer.h"

namespace plimsoll::internal {

// Places the pods of one request after another, each request in full or not at all.
class SetPlacer {
 public:
  struct Placed {
    std::vector<Placement> placements;
    // They do not all fit if each goes to the emptiest node, as kube-scheduler prefers.
    bool is_tight = false;
  };
  struct Miss {
    int64_t room_for = 0;
    Reason reason;
  };

  // The trial must outlive it. `nodes` are always in order of slot.
  SetPlacer(Trial& trial, ShouldStop should_stop) : trial_(trial), should_stop_(should_stop) {}

  // As kube-scheduler would if that works, and otherwise, or if it `packs`, packed.
  std::optional<Placed> Place(const std::vector<Wanted>& wanted, const std::vector<Slot>& nodes,
                              bool packs = false);
  // Call it after the trial has been rolled back past pods that this placed.
  void NoteRollBack() { scorer_.reset(); }
  // These two ignore gangs, and place what they can. The second is quick for any number of pods.
  std::vector<Placement> Spread(std::vector<Wanted> wanted);
  std::vector<Placement> PackSome(const std::vector<Wanted>& wanted,
                                  const std::vector<Slot>& nodes);
  // These two change nothing.
  std::optional<std::vector<Placement>> TryToPack(const std::vector<Wanted>& wanted,
                                                  const std::vector<Slot>& nodes);
  Miss WhyNot(const std::vector<Wanted>& wanted, const std::vector<Slot>& nodes);

 private:
  std::optional<std::vector<Placement>> Pack(const std::vector<Wanted>& wanted,
                                             const std::vector<Slot>& nodes);

  Trial& trial_;
  ShouldStop should_stop_;
  // Made when it is first needed. It is behind on the nodes of `changed_`.
  std::optional<NodeScorer> scorer_;
  std::vector<Slot> changed_;
};

int64_t PodsIn(const std::vector<Placement>& placements);

}  // namespace plimsoll::internal

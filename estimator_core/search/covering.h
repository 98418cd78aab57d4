#pragma once

#include <map>
#include <optional>
#include <vector>

#include "estimator_core/cost/cover.h"
#include "estimator_core/trial/trial.h"

namespace plimsoll::internal {

// States the placing of some pods on a trial as a cover problem, and turns a cover back into
// placements. The problem only guides: the trial has the last word on each pod.
class Covering {
 public:
  // A plan's problem follows the rules between pods as well as it can, and leaves out the classes
  // for which it cannot. A bound's problem forbids nothing that the trial could allow.
  enum class Purpose : uint8_t { kPlan, kBound };
  // Nodes that can be added.
  struct Offer {
    size_t node_template = 0;
    double price = 0;
    int64_t most = 0;
    std::vector<double> shares_of_limits;
  };
  // With more nodes than this that have room, each is not worth a bin of its own.
  static constexpr size_t kFewNodes = 32;

  // The room of `free_nodes` costs nothing. The trial must outlive this.
  Covering(Trial& trial, Purpose purpose, absl::Span<const Wanted> wanted,
           std::vector<Offer> offers, std::vector<Slot> free_nodes = {});

  // Those of `nodes` that have the resources for some pod that is wanted.
  static std::vector<Slot> WithRoom(const Trial& trial, absl::Span<const Wanted> wanted,
                                    const std::vector<Slot>& nodes);

  // For a bound: nodes that may each be kept at the price, as if all had the most room of any.
  void AddPricedNodes(const NodeSet& nodes, double price);

  const CoverProblem& problem() const { return problem_; }
  ClassId ClassOf(size_t item) const { return class_of_[item]; }
  // For a bound, whose items are those of `wanted` in their order.
  void SetDemand(size_t item, int64_t pods) { problem_.items[item].demand = pods; }

  // `add_node` adds a node of a template to the trial, if it may.
  std::vector<Placement> PlacementsOf(
      const Cover& cover, absl::FunctionRef<std::optional<Slot>(size_t)> add_node) const;

 private:
  // The part of a class's pods that a spread sends to one domain.
  struct Share {
    const DomainRule* spread = nullptr;
    int32_t domain = 0;
  };

  void FindColumns(absl::Span<const Wanted> wanted);
  void FindDevicePools(absl::Span<const Wanted> wanted);
  void AddItem(ClassId id, int64_t pods, Share share);
  void AddItemsForPlan(const Wanted& wanted, const std::vector<Slot>& slots);
  void FindConflicts();
  int64_t MostOn(size_t item, Slot slot);
  CoverProblem::Bin BinAt(Slot slot);
  void AddAsOneBin(const std::vector<Slot>& nodes);

  Trial& trial_;
  const Purpose purpose_;
  std::vector<Offer> offers_;
  std::vector<Slot> free_nodes_;
  // The trial's column for each resource of the problem.
  std::vector<size_t> columns_;
  // More resources of a plan's problem: one for each DeviceClass of which several kinds of claim
  // take devices. By the trial's column for each such kind, it has how many devices a pod takes.
  std::vector<std::map<size_t, double>> device_pools_;
  CoverProblem problem_;
  std::vector<ClassId> class_of_;
  std::vector<Share> shares_;
};

// Goes round the planned placements for as long as the rules let one more pod onto its node, since
// a spread takes them only in turns. `place` places some of the pods and returns how many.
void PlaceAsPlanned(Trial& trial, std::vector<Placement> planned,
                    absl::FunctionRef<int64_t(const Placement&)> place, ShouldStop should_stop);

}  // namespace plimsoll::internal

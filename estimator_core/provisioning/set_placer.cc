#include "estimator_core/provisioning/set_placer.h"

#include <algorithm>

#include "estimator_core/search/fill.h"
#include "estimator_core/search/first_fit.h"

namespace plimsoll::internal {

int64_t PodsIn(const std::vector<Placement>& placements) {
  int64_t pods = 0;
  for (const Placement& each : placements) pods += each.count;
  return pods;
}

std::optional<std::vector<Placement>> SetPlacer::Pack(const std::vector<Wanted>& wanted,
                                                      const std::vector<Slot>& nodes) {
  GangTree set = GangsOf(trial_, wanted);
  std::vector<Placement> log;
  GangPlacer placer(trial_, log, should_stop_);
  if (!set.narrower.empty()) {
    // Kueue can only steer all of a request's pods to the same domain.
    set.topology_keys = set.narrower[0].topology_keys;
    if (placer.Place(set, 1, nodes) == 1) return log;
    set.topology_keys.clear();
  }
  if (placer.Place(set, 1, nodes) == 1) return log;
  if (!set.narrower.empty()) return std::nullopt;

  // First fit does not backtrack, so it misses some placements that Fit counts.
  NodeSet allowed(trial_.room().slots());
  for (const Slot slot : nodes) allowed.Insert(slot);
  Trial::Checkpoint checkpoint(trial_);
  PlaceAsCounted(trial_, wanted, allowed, should_stop_, log);
  if (PodsIn(log) < set.Size()) return std::nullopt;
  checkpoint.Keep();
  return log;
}

std::optional<std::vector<Placement>> SetPlacer::TryToPack(const std::vector<Wanted>& wanted,
                                                           const std::vector<Slot>& nodes) {
  const Trial::Checkpoint checkpoint(trial_);
  return Pack(wanted, nodes);
}

std::optional<SetPlacer::Placed> SetPlacer::Place(const std::vector<Wanted>& wanted,
                                                  const std::vector<Slot>& nodes, bool packs) {
  // Spreading takes a look at all nodes for each pod, so many pods must first be known to fit.
  constexpr int64_t kFewPods = 16;
  const GangTree set = GangsOf(trial_, wanted);
  const bool may_spread =
      !packs && set.narrower.empty() && nodes.size() == trial_.context().present().Count();
  if (may_spread && set.Size() > kFewPods && !TryToPack(wanted, nodes)) return std::nullopt;
  if (may_spread) {
    Trial::Checkpoint checkpoint(trial_);
    std::vector<Placement> spread = Spread(wanted);
    if (PodsIn(spread) == set.Size()) {
      checkpoint.Keep();
      return Placed{std::move(spread)};
    }
  }
  std::optional<std::vector<Placement>> packed = Pack(wanted, nodes);
  if (!packed) return std::nullopt;
  for (const Placement& each : *packed) changed_.push_back(each.slot);
  return Placed{*std::move(packed), may_spread};
}

std::vector<Placement> SetPlacer::Spread(std::vector<Wanted> wanted) {
  if (!scorer_) scorer_.emplace(trial_);
  for (const Slot slot : std::exchange(changed_, {})) scorer_->Refresh(slot);
  std::vector<Placement> log;
  // With pod affinity, one class may have to wait for another.
  for (bool progressed = true; std::exchange(progressed, false);) {
    for (auto& [id, left] : wanted) {
      for (; left > 0 && !should_stop_(); --left, progressed = true) {
        const std::optional<Slot> slot = scorer_->Best(id);
        if (!slot) break;
        log.push_back({id, *slot, trial_.Place(id, *slot, 1)});
        scorer_->Refresh(*slot);
        // The caller may roll it back.
        changed_.push_back(*slot);
      }
    }
  }
  return log;
}

std::vector<Placement> SetPlacer::PackSome(const std::vector<Wanted>& wanted,
                                           const std::vector<Slot>& nodes) {
  std::vector<Placement> log;
  for (const auto& [id, pods] : wanted) FirstFit(trial_, id, nodes).Place(pods, log, should_stop_);
  for (const Placement& each : log) changed_.push_back(each.slot);
  return log;
}

SetPlacer::Miss SetPlacer::WhyNot(const std::vector<Wanted>& wanted,
                                  const std::vector<Slot>& nodes) {
  const GangTree set = GangsOf(trial_, wanted);
  std::vector<Placement> log;
  const GangPlacer::Miss miss = GangPlacer(trial_, log, should_stop_).WhyNot(set, nodes);
  if (!set.narrower.empty()) return {miss.closest ? miss.closest->room_for : 0, miss.reason};
  const Trial::Checkpoint checkpoint(trial_);
  return {PodsIn(PackSome(wanted, nodes)), miss.reason};
}

}  // namespace plimsoll::internal

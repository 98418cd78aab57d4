#include "estimator_core/search/drainer.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "estimator_core/scaling/node_taints.h"

namespace plimsoll::internal {

Drainer::Drainer(Trial& trial, std::vector<Slot> staying, std::vector<Slot> in_doubt)
    : trial_(trial),
      staying_(std::move(staying)),
      in_doubt_(std::move(in_doubt)),
      is_in_doubt_(trial.added().end()),
      first_with_room_(trial.classes()) {
  for (const Slot slot : in_doubt_) is_in_doubt_[slot] = true;
}

void Drainer::Keep(Slot slot) {
  if (!is_in_doubt_[slot]) return;
  is_in_doubt_[slot] = false;
  staying_.push_back(slot);
}

std::optional<Slot> Drainer::FindNode(ClassId id, const DomainRule*& obstacle) {
  const Trial::Class& pods = trial_[id];
  const std::vector<DomainRule>& rules = trial_.RulesOf(id);
  obstacle = nullptr;
  const auto takes_it = [&](Slot slot) {
    if (!trial_.HasRoom(pods, slot)) return false;
    obstacle = RuleAgainst(rules, slot);
    return obstacle == nullptr;
  };
  for (size_t i = first_with_room_[id]; i < staying_.size(); ++i) {
    if (takes_it(staying_[i])) return staying_[i];
  }
  for (const Slot slot : in_doubt_) {
    if (is_in_doubt_[slot] && takes_it(slot)) return slot;
  }
  return std::nullopt;
}

Reason Drainer::WhyNoRoom(ClassId id) {
  const auto [entry, is_new] = shortages_.try_emplace(id);
  if (is_new) {
    std::vector<Slot> nodes = staying_;
    std::ranges::copy_if(in_doubt_, std::back_inserter(nodes),
                         [&](Slot slot) { return is_in_doubt_[slot]; });
    entry->second = trial_.WhyNoRoom(id, nodes);
  }
  return entry->second;
}

void Drainer::SkipFullNodes(ClassId id) {
  trial_.SkipFullNodes(id, staying_, first_with_room_[id]);
}

std::optional<Slot> Drainer::PlacePending(size_t group) {
  const ClassId id = trial_.ClassOf(group);
  SkipFullNodes(id);
  const DomainRule* obstacle = nullptr;
  const std::optional<Slot> to = FindNode(id, obstacle);
  if (!to) return std::nullopt;
  trial_.Place(id, *to, 1);
  Keep(*to);
  return to;
}

// A pod that a rule holds back gets another turn once others have moved. One without room does not.
Drainer::Outcome Drainer::PlaceAll(const std::vector<size_t>& pods) {
  Outcome outcome;
  std::vector<size_t> waiting(pods.size());
  std::iota(waiting.begin(), waiting.end(), 0);
  while (!waiting.empty()) {
    const size_t before = waiting.size();
    const DomainRule* last_obstacle = nullptr;
    for (const size_t pod : std::exchange(waiting, {})) {
      const ClassId id = trial_.ClassOf(pods[pod]);
      const DomainRule* obstacle = nullptr;
      if (const std::optional<Slot> to = FindNode(id, obstacle)) {
        trial_.Place(id, *to, 1);
        outcome.moves.emplace_back(pod, *to);
        continue;
      }
      if (obstacle == nullptr) return {.obstacle = WhyNoRoom(id), .stuck = pod};
      waiting.push_back(pod);
      last_obstacle = obstacle;
    }
    if (last_obstacle != nullptr && waiting.size() == before)
      return {.obstacle = last_obstacle->reason, .stuck = waiting.back()};
  }
  return outcome;
}

// The node is tainted and not removed. Like a real one that is being drained, it stays a domain for
// any spread that ignores taints.
Drainer::Outcome Drainer::Empty(Slot slot, const std::vector<size_t>& pods,
                                const std::vector<size_t>& left_behind) {
  // This comes before any pod is placed, since a rollback would give a skipped node its room back.
  for (const size_t group : pods) SkipFullNodes(trial_.ClassOf(group));
  std::vector<size_t> groups = pods;
  groups.insert(groups.end(), left_behind.begin(), left_behind.end());
  const PodId first = trial_.TrackPods(slot, groups);
  const bool was_in_doubt = is_in_doubt_[slot];
  is_in_doubt_[slot] = false;

  static const auto* const kLeaving = new Taint{scaling::kToBeDeletedTaint};
  Trial::Checkpoint checkpoint(trial_);
  trial_.Close(slot, *kLeaving);
  for (size_t i = 0; i < pods.size(); ++i) trial_.Evict(first + i);
  Outcome outcome = PlaceAll(pods);
  if (outcome.obstacle) {
    is_in_doubt_[slot] = was_in_doubt;
    return outcome;
  }
  checkpoint.Keep();
  for (size_t i = pods.size(); i < groups.size(); ++i) trial_.Evict(first + i);
  for (const auto& [pod, to] : outcome.moves) Keep(to);
  return outcome;
}

}  // namespace plimsoll::internal

#include "estimator_core/scaling/consolidate/mover.h"

#include <algorithm>
#include <map>

#include "estimator_core/cost/cheapest.h"
#include "estimator_core/cost/greedy.h"

namespace plimsoll::internal {

void Mover::SetDestinations(std::vector<Slot> nodes) {
  destinations_ = std::move(nodes);
  first_with_room_.assign(trial_.classes(), 0);
}

void Mover::SkipFullNodes(ClassId id) {
  trial_.SkipFullNodes(id, destinations_, first_with_room_[id]);
}

std::optional<Slot> Mover::FindNode(ClassId id) {
  const Trial::Class& pods = trial_[id];
  const std::vector<DomainRule>& rules = trial_.RulesOf(id);
  for (const Slot slot : absl::MakeConstSpan(destinations_).subspan(first_with_room_[id])) {
    if (trial_.HasRoom(pods, slot) && RuleAgainst(rules, slot) == nullptr) return slot;
  }
  return std::nullopt;
}

void Mover::Arrive(const Leaver& leaver, Slot slot, Rearrangement& step) {
  Estate::Resident resident = leaver.resident;
  resident.id = trial_.Bind(resident.pod_class, slot);
  step.arrivals.push_back({resident, leaver.from, slot});
}

// A pod that a spread or an affinity holds back may be let in once others have moved.
bool Mover::MoveToRoom(std::vector<Leaver>& leavers, double budget, Rearrangement& step) {
  for (bool progressed = true; std::exchange(progressed, false);) {
    double least_cost = 0;
    bool any_may_follow = false;
    for (const Leaver& leaver : std::exchange(leavers, {})) {
      const ClassId id = leaver.resident.pod_class;
      if (const std::optional<Slot> slot = FindNode(id)) {
        Arrive(leaver, *slot, step);
        progressed |= any_may_follow;
        continue;
      }
      leavers.push_back(leaver);
      const bool may_follow = std::ranges::any_of(trial_.RulesOf(id), [](const DomainRule& rule) {
        return rule.type != DomainRule::Type::kAvoid;
      });
      any_may_follow |= may_follow;
      least_cost += may_follow ? 0 : worths_[id];
      if (least_cost >= budget) return false;
    }
  }
  return true;
}

bool Mover::MayUse(size_t pool, const std::vector<Wanted>& wanted) {
  const NodePool& offered = estate_.pools()[pool];
  const std::string& label = estate_.question().survive;
  // Without that label it would seem to be a node that cannot be lost.
  if (!label.empty() && !offered.node_template.node.labels.Find(label)) return false;
  return std::ranges::all_of(wanted, [&](const Wanted& each) {
    return UnknownLabelFor(trial_, each.pod_class, offered, pool).empty();
  });
}

bool Mover::ReplacesIdleNode(const Rearrangement& step) const {
  return std::ranges::any_of(step.drained, [&](Slot drained) {
    const Estate::Site& site = estate_.sites()[drained];
    return site.Evictions() == 0 && std::ranges::any_of(step.added, [&](Slot added) {
             return estate_.pools()[trial_.added().TemplateOf(added)].group == site.group;
           });
  });
}

void Mover::MoveToNewNodes(std::vector<Leaver>& leavers, double budget, const Manner& manner,
                           Rearrangement& step, ShouldStop should_stop) {
  std::map<ClassId, std::vector<Leaver>> by_class;
  for (const Leaver& leaver : leavers) by_class[leaver.resident.pod_class].push_back(leaver);
  std::vector<Wanted> wanted;
  wanted.reserve(by_class.size());
  for (const auto& [id, each] : by_class) wanted.push_back({id, std::ssize(each)});
  std::vector<Covering::Offer> offers = estate_.Offers();
  std::erase_if(offers, [&](const Covering::Offer& offer) {
    const auto value_at = [&](Slot slot) { return trial_.NodeAt(slot).labels.Find(manner.within); };
    return offer.price >= budget || !MayUse(offer.node_template, wanted) ||
           (manner.within != kHostnameLabel &&
            value_at(trial_.added().SlotOfTemplate(offer.node_template)) !=
                value_at(step.drained[0]));
  });
  if (offers.empty()) return;

  const Covering covering(trial_, Covering::Purpose::kPlan, wanted, std::move(offers));
  const CoverProblem& problem = covering.problem();
  Worths worths{.surcharges = std::vector<double>(problem.bins.size())};
  for (size_t item = 0; item < problem.items.size(); ++item)
    worths.of_items.push_back(worths_[covering.ClassOf(item)]);
  const Cover cover = manner.at_length ? CheapestCover(problem, should_stop)
                                       : CoverGreedily(Cover(problem), std::move(worths),
                                                       /*reprices=*/false, should_stop);
  if (cover.uncovered() > 0 || cover.cost() >= budget) return;

  step.saving -= cover.cost();
  const auto add_node = [&](size_t pool) {
    return std::optional(step.added.emplace_back(trial_.AddNode(pool)));
  };
  const auto place = [&](const Placement& planned) {
    Arrive(by_class[planned.pod_class].back(), planned.slot, step);
    by_class[planned.pod_class].pop_back();
    return int64_t{1};
  };
  PlaceAsPlanned(trial_, covering.PlacementsOf(cover, add_node), place, should_stop);
  leavers.clear();
  for (const auto& [id, each] : by_class) leavers.insert(leavers.end(), each.begin(), each.end());
}

std::optional<Rearrangement> Mover::Empty(const std::vector<Slot>& nodes, double least_saving,
                                          const Manner& manner, ShouldStop should_stop) {
  static const auto* const kLeaving = new Taint{scaling::kToBeDeletedTaint};
  Rearrangement step{.drained = nodes};
  std::vector<Leaver> leavers;
  for (const Slot slot : nodes) {
    const Estate::Site& site = estate_.sites()[slot];
    step.saving += site.price();
    step.evictions += site.Evictions();
    for (const Estate::Resident& resident : site.residents) leavers.push_back({resident, slot});
  }
  // The largest first, whatever the order in which they came to their nodes.
  std::ranges::sort(leavers, std::greater(), [&](const Leaver& each) {
    const Estate::Resident& resident = each.resident;
    return std::make_tuple(std::cref(trial_[resident.pod_class].footprint),
                           resident.pod != nullptr ? absl::string_view(resident.pod->name) : "",
                           resident.id);
  });
  const double budget = step.saving - least_saving;
  if (budget <= 0) return std::nullopt;
  // This comes before any change, since a rollback would give a skipped node its room back.
  for (const Leaver& leaver : leavers) SkipFullNodes(leaver.resident.pod_class);
  for (const Leaver& leaver : leavers) trial_.Evict(leaver.resident.id);
  for (const Slot slot : nodes) trial_.Close(slot, *kLeaving);
  if (manner.within.empty() && !MoveToRoom(leavers, budget, step)) return std::nullopt;
  // Nodes that need no replacement go one at a time.
  if (leavers.empty() && nodes.size() > 1) return std::nullopt;
  if (!leavers.empty()) {
    const size_t moved = step.arrivals.size();
    MoveToNewNodes(leavers, budget, manner, step, should_stop);
    if (!leavers.empty() || ReplacesIdleNode(step) || !StillHold(step, moved)) return std::nullopt;
  }
  std::vector<size_t> pools;
  pools.reserve(step.added.size());
  for (const Slot slot : step.added) pools.push_back(trial_.added().TemplateOf(slot));
  return estate_.Allows(pools, nodes) ? std::optional(std::move(step)) : std::nullopt;
}

bool Mover::StillHold(Rearrangement& step, size_t moves) {
  const auto has_spread = [&](const Rearrangement::Arrival& each) {
    return std::ranges::any_of(trial_.RulesOf(each.resident.pod_class), &DomainRule::is_spread);
  };
  if (std::ranges::none_of(absl::MakeConstSpan(step.arrivals).first(moves), has_spread))
    return true;
  for (const Rearrangement::Arrival& each : step.arrivals) trial_.Evict(each.resident.id);
  std::vector<Rearrangement::Arrival> waiting = std::exchange(step.arrivals, {});
  for (size_t before = SIZE_MAX; std::exchange(before, waiting.size()) > waiting.size();) {
    for (const Rearrangement::Arrival& each : std::exchange(waiting, {})) {
      if (trial_.Takes(each.resident.pod_class, each.to)) {
        Arrive({each.resident, each.from}, each.to, step);
      } else {
        waiting.push_back(each);
      }
    }
  }
  return waiting.empty();
}

}  // namespace plimsoll::internal

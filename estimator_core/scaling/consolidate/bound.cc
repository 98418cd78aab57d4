#include "estimator_core/scaling/consolidate/bound.h"

#include <map>

#include "estimator_core/cost/cheapest.h"

namespace plimsoll::internal {

EstateBound::EstateBound(Estate& estate) : estate_(estate), wanted_(estate.room_to_keep()) {
  Trial& trial = estate.trial();
  const Trial::Checkpoint checkpoint(trial);
  std::map<ClassId, int64_t> pods;
  std::vector<Slot> kept;
  // By name, so that the bins are in the same order in every run.
  std::map<std::string, std::pair<double, NodeSet>> by_group;
  std::map<const scaling::NodeGroup*, int32_t> sizes;
  for (Slot slot = 0; slot < estate.sites().size(); ++slot) {
    const Estate::Site& site = estate.sites()[slot];
    if (!site.exists) continue;
    if (site.group != nullptr && sizes[site.group] < site.group->min_size) {
      ++sizes[site.group];
      cost_of_minimums_ += site.price();
    }
    if (!site.may_go) {
      kept.push_back(slot);
      cost_of_kept_ += site.price();
      continue;
    }
    by_group.try_emplace(site.group->name, site.price(), NodeSet(trial.room().slots()))
        .first->second.second.Insert(slot);
    for (const Estate::Resident& each : site.residents) trial.Evict(each.id);
    // A pod may run where it could not be placed again, as on a cordoned node or an overcommitted
    // one. No bin stands for that, so the bound leaves it out.
    const Trial::Checkpoint again(trial);
    for (const Estate::Resident& each : site.residents) {
      if (each.pod == nullptr) continue;
      const bool has_place =
          trial.HasRoom(trial[each.pod_class], slot) &&
          std::ranges::none_of(trial.RulesOf(each.pod_class), [&](const DomainRule& rule) {
            return !rule.Allows(slot) && (rule.type == DomainRule::Type::kAvoid ||
                                          rule.topology->domain_of[slot] == Topology::kNone);
          });
      pods[each.pod_class] += has_place ? trial.Place(each.pod_class, slot, 1) : 0;
    }
  }
  for (const auto& [id, count] : pods) wanted_.push_back({id, count});
  std::vector<Covering::Offer> offers;
  for (size_t pool = 0; pool < estate.pools().size(); ++pool) {
    const scaling::NodeGroup& group = *estate.pools()[pool].group;
    offers.push_back({pool, group.hourly_price.value_or(0), group.max_size});
  }
  Covering covering(trial, Covering::Purpose::kBound, wanted_, std::move(offers),
                    Covering::WithRoom(trial, wanted_, kept));
  for (const auto& [name, nodes] : by_group) covering.AddPricedNodes(nodes.second, nodes.first);
  problem_ = covering.problem();
}

EstateBound::Result EstateBound::Solve(const std::vector<int64_t>& room_kept,
                                       ShouldStop should_stop) {
  for (size_t item = 0; item < room_kept.size(); ++item)
    problem_.items[item].demand = room_kept[item];
  const CostBound bound = BoundOnCost(problem_, should_stop);
  Result result{std::max(cost_of_kept_ + bound.cost, cost_of_minimums_),
                std::vector<double>(estate_.trial().classes())};
  for (size_t item = 0; item < wanted_.size(); ++item)
    result.worths[wanted_[item].pod_class] = bound.worths.of_items[item];
  return result;
}

}  // namespace plimsoll::internal

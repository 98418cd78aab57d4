#include "estimator_core/scaling/consolidate/estate.h"

#include <algorithm>

#include "estimator_core/base/errors.h"
#include "estimator_core/provisioning/held_room.h"
#include "estimator_core/scaling/up/growth_policy.h"

namespace plimsoll::internal {

int64_t Estate::Site::Evictions() const {
  return std::ranges::count_if(residents, [](const Resident& each) { return each.pod != nullptr; });
}

Estate::Estate(const Snapshot& snapshot, const ConsolidationQuestion& question,
               const std::vector<std::vector<scaling::Member>>& members, ConsolidationPlan& plan,
               ShouldStop should_stop)
    : snapshot_(snapshot),
      question_(question),
      plan_(plan),
      screen_(snapshot, question.rules, members),
      totals_(snapshot, question.rules.limits),
      pools_(FindPools(members)),
      sites_(snapshot.nodes->slots),
      groups_on_(snapshot.nodes->slots),
      options_{.expendable_below = question.rules.drain.expendable_below, .evicts = true},
      sorted_(TakeIn(options_, should_stop)),
      trial_(snapshot, std::move(sorted_), std::move(options_), should_stop) {
  if (should_stop()) return;
  for (size_t i = 0; i < members.size(); ++i) {
    const scaling::NodeGroup& group = question.rules.groups[i];
    const auto registered = static_cast<int32_t>(members[i].size());
    const int32_t target = group.target_size.value_or(registered);
    sizes_[&group] = {std::max(registered, target), std::min(registered, target)};
  }
  for (const NodePool& pool : pools_) totals_.Count(pool.node_template.node, pool.unregistered);
  Track();
}

std::vector<NodePool> Estate::FindPools(const std::vector<std::vector<scaling::Member>>& members) {
  const scaling::ScaleDownQuestion& rules = question_.rules;
  std::vector<NodePool> pools;
  for (size_t i = 0; i < members.size(); ++i) {
    if (std::optional<NodePool> pool =
            NodePoolFor(snapshot_, rules.groups[i], members[i], rules.drain.now, plan_.not_modelled,
                        rules.taints))
      pools.push_back(*std::move(pool));
  }
  return pools;
}

SortedPods Estate::TakeIn(Trial::Options& options, ShouldStop should_stop) {
  PodList list;
  for (const FitWorkload& each : question_.keep_room) {
    if (!each.daemon_set)
      room_to_keep_.push_back(
          {list.Add(Admit(snapshot_, each.name_space, each.pod)), each.replicas});
  }
  snapshot_.nodes->present.ForEach([&](Slot slot) {
    if (should_stop()) return;
    auto [verdict, evicted] =
        screen_.Screen(slot, /*heeds_utilization=*/false,
                       [](const auto& /*verdict*/) { return std::optional<Reason>(); });
    Site& site = sites_[slot];
    site = {verdict.group, verdict.node->name, true, verdict.reason.rule.empty(),
            screen_.TakesPods(*verdict.node)};
    if (!site.may_go) plan_.kept.push_back(std::move(verdict));
    if (!site.may_go && question_.survive.empty()) return;
    if (!site.may_go) evicted.clear();
    std::vector<size_t> others;
    for (const StoredPod& pod : snapshot_.PodsOn(slot)) {
      if (!screen_.IsEvicted(pod)) {
        others.push_back(list.Add(pod));
      } else if (!site.may_go) {
        evicted.push_back(&pod);
      }
    }
    for (const StoredPod* pod : evicted) {
      site.residents.push_back({pod});
      groups_on_[slot].push_back(list.Add(screen_.ReplacementOf(*pod)));
    }
    groups_on_[slot].insert(groups_on_[slot].end(), others.begin(), others.end());
  });
  if (question_.rules.held) first_held_ = question_.rules.held->AddTo(list);
  for (const StuckPod* pod : screen_.PendingPods()) pending_.push_back(list.AddUnbound(*pod));
  for (const NodePool& pool : pools_) {
    NodeTemplate& node_template = options.templates.emplace_back(pool.node_template);
    for (const StoredPod& daemon : pool.daemons)
      node_template.daemon_groups.push_back(list.Add(daemon));
  }
  return std::move(list).Sort(snapshot_, /*are_bound=*/true);
}

void Estate::Track() {
  for (Slot slot = 0; slot < groups_on_.size(); ++slot) {
    if (groups_on_[slot].empty()) continue;
    const PodId first = trial_.TrackPods(slot, groups_on_[slot]);
    for (size_t i = 0; i < sites_[slot].residents.size(); ++i) {
      sites_[slot].residents[i].pod_class = trial_.ClassOf(groups_on_[slot][i]);
      sites_[slot].residents[i].id = first + i;
    }
  }
  for (Wanted& each : room_to_keep_) each.pod_class = trial_.ClassOf(each.pod_class);
  for (ClassId& each : pending_) each = trial_.ClassOf(each);
}

void Estate::TakeHeldRoom(ShouldStop should_stop) {
  if (!question_.rules.held) return;
  const auto bind = [&](ClassId id, Slot slot) {
    sites_[slot].residents.push_back({nullptr, id, trial_.Bind(id, slot)});
  };
  question_.rules.held->PlaceOn(trial_, first_held_, bind, should_stop);
}

double Estate::Cost() const {
  double cost = 0;
  for (const Site& site : sites_) cost += site.exists ? site.price() : 0;
  return cost;
}

std::vector<Covering::Offer> Estate::Offers() const {
  std::vector<Covering::Offer> offers;
  for (size_t pool = 0; pool < pools_.size(); ++pool) {
    const scaling::NodeGroup& group = *pools_[pool].group;
    const StoredNode& node = pools_[pool].node_template.node;
    if (!group.held_back.empty()) continue;
    offers.push_back(
        {pool, group.hourly_price.value_or(0),
         std::min({group.max_size - sizes_.at(&group).first, totals_.RoomFor(node).first,
                   scaling::kMostNewNodes - nodes_added_}),
         totals_.SharesOf(node)});
  }
  return offers;
}

bool Estate::Allows(const std::vector<size_t>& added_pools,
                    const std::vector<Slot>& drained) const {
  scaling::Totals totals = totals_;
  absl::flat_hash_map<const scaling::NodeGroup*, int32_t> changes;
  for (const size_t pool : added_pools) {
    const scaling::NodeGroup* group = pools_[pool].group;
    const StoredNode& node = pools_[pool].node_template.node;
    if (sizes_.at(group).first + changes[group] >= group->max_size ||
        totals.RoomFor(node).first == 0)
      return false;
    ++changes[group];
    totals.Count(node, 1);
  }
  for (const Slot slot : drained) {
    const scaling::NodeGroup* group = sites_[slot].group;
    if (sizes_.at(group).second + changes[group] <= group->min_size ||
        totals.Needs(trial_.NodeAt(slot)) != nullptr)
      return false;
    --changes[group];
    totals.Count(trial_.NodeAt(slot), -1);
  }
  return true;
}

bool Estate::HadRoomFor(const std::vector<size_t>& removed) const {
  scaling::Totals totals = totals_;
  absl::flat_hash_map<const scaling::NodeGroup*, int32_t> more;
  return std::ranges::all_of(removed, [&](size_t slot) {
    const scaling::NodeGroup* group = sites_[slot].group;
    const StoredNode& node = trial_.NodeAt(static_cast<Slot>(slot));
    const bool has_room =
        totals.RoomFor(node).first > 0 && sizes_.at(group).first + more[group] < group->max_size;
    ++more[group];
    totals.Count(node, 1);
    return has_room;
  });
}

void Estate::NoteAdded(Slot slot) {
  const scaling::NodeGroup* group = pools_[trial_.added().TemplateOf(slot)].group;
  sites_.resize(std::max<size_t>(sites_.size(), slot + 1));
  ++nodes_added_;
  // With a space, so that it is no real node's.
  sites_[slot] = {group, absl::StrCat("new ", group->name, " ", nodes_added_), true, true, true};
  ++sizes_[group].first;
  ++sizes_[group].second;
  totals_.Count(trial_.NodeAt(slot), 1);
}

void Estate::NoteRemoved(Slot slot) {
  Site& site = sites_[slot];
  site.exists = site.may_go = site.takes_pods = false;
  site.residents.clear();
  --sizes_[site.group].first;
  --sizes_[site.group].second;
  totals_.Count(trial_.NodeAt(slot), -1);
}

}  // namespace plimsoll::internal

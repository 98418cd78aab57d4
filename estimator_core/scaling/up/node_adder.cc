#include "estimator_core/scaling/up/node_adder.h"

#include <utility>

#include "estimator_core/resources/saturating.h"
#include "estimator_core/search/bulk_packing.h"
#include "estimator_core/search/fill.h"

namespace plimsoll::internal {

using scaling::Option;

NodeAdder::NodeAdder(Trial& trial, const std::vector<NodePool>& pools,
                     const scaling::GrowthPolicy& policy, scaling::Totals totals,
                     std::vector<Slot> existing_nodes, const std::vector<Wanted>& wanted,
                     ShouldStop should_stop)
    : trial_(trial),
      pools_(pools),
      policy_(policy),
      totals_(std::move(totals)),
      should_stop_(should_stop),
      random_(policy.seed.value_or(0)),
      nodes_(std::move(existing_nodes)) {
  for (size_t pool = 0; pool < pools.size(); ++pool) {
    sizes_.push_back(pools[pool].size);
    totals_.Count(pools[pool].node_template.node, pools[pool].unregistered);
    for (int32_t i = 0; i < pools[pool].upcoming; ++i) nodes_.push_back(trial_.AddNode(pool));
  }
  first_added_ = trial_.added().end();
  for (const auto& [id, pods] : wanted) {
    if (should_stop_()) return;
    if (!trial_.PodOf(id).spec.gangs.empty()) {
      in_gangs_.push_back({id, pods});
      continue;
    }
    tasks_.push_back({id, pods, FirstFit(trial_, id, nodes_),
                      std::ranges::any_of(trial_.RulesOf(id), &DomainRule::is_join)});
  }
}

void NodeAdder::PlaceAhead(const Wanted& pods) {
  std::vector<Placement> unlogged;
  FirstFit(trial_, pods.pod_class, nodes_).Place(pods.pods, unlogged, should_stop_);
}

// A new node may be a new, empty domain, which makes a spread stricter for the pods before it. The
// pods are then placed again with that node there, which may call for more nodes.
void NodeAdder::Run(const ShouldStop* time_is_up) {
  constexpr int kMostPasses = 8;
  PlaceGangs();
  time_is_up != nullptr ? AddCheapest(*time_is_up) : PlaceOnExistingNodes();
  FillNodes();
  ExpectZones();
  for (int pass = 0; pass < kMostPasses && !should_stop_(); ++pass) {
    Grow();
    if (should_stop_()) return;
    const bool any_left =
        std::ranges::any_of(tasks_, [](const Task& task) { return task.left > 0; });
    bool again = false;
    trial_.ForEachRule([&](DomainRule& rule) {
      again |= rule.HasOutdatedPlacements(trial_.added());
      again |= any_left && !rule.growth.expected_domains.empty();
    });
    if (!again) break;
    PlaceAgain();
  }
  while (!should_stop_() && DropUnusedNodes()) PlaceAgain();
}

// Where the order of placing matters, first fit may leave pods over that Fit has counted.
void NodeAdder::PlaceOnExistingNodes() {
  NodeSet existing(trial_.room().slots());
  for (const Slot slot : nodes_) {
    if (slot < trial_.added().first()) existing.Insert(slot);
  }
  std::vector<Wanted> wanted;
  wanted.reserve(tasks_.size());
  for (const Task& task : tasks_) wanted.push_back({task.id, task.left});
  PlaceAsCounted(trial_, std::move(wanted), existing, should_stop_, log_);
  for (const Placement& placed : absl::MakeConstSpan(log_).subspan(placements_of_gangs_))
    std::ranges::find(tasks_, placed.pod_class, &Task::id)->left -= placed.count;
}

bool NodeAdder::DropUnusedNodes() {
  std::vector<bool> is_used(trial_.added().end());
  for (const Placement& placed : log_) is_used[placed.slot] = true;
  const size_t before = nodes_.size();
  std::erase_if(nodes_, [&](Slot slot) {
    if (slot < first_added_ || is_used[slot]) return false;
    trial_.RemoveNode(slot);
    return true;
  });
  return nodes_.size() < before;
}

int64_t NodeAdder::Fill(Task& task) {
  const int64_t placed = task.search.Place(task.left, log_, should_stop_);
  task.left -= placed;
  return placed;
}

void NodeAdder::FillNodes() {
  for (bool progressed = true; progressed;) {
    progressed = false;
    for (Task& task : tasks_) {
      if (task.left == 0 || should_stop_()) continue;
      if (task.follows_others) task.search.Rewind();
      progressed |= Fill(task) > 0;
    }
  }
}

// Pods that ask to be spread over zones should also get the zones that have no node yet.
void NodeAdder::ExpectZones() {
  for (const Task& task : tasks_) {
    if (should_stop_()) return;
    for (size_t pool = 0; pool < pools_.size() && task.left > 0; ++pool) {
      if (!HasRoomOnNew(task.id, pool) || Headroom(pool) == 0) continue;
      for (DomainRule& rule : trial_.RulesOf(task.id)) rule.ExpectZoneOf(trial_.added(), pool);
    }
  }
}

// Takes all pods off and puts them back in the same order, apart from those that a rule now
// forbids. Gangs stay, since a part of one is of no use.
void NodeAdder::PlaceAgain() {
  const auto first = log_.begin() + static_cast<ptrdiff_t>(placements_of_gangs_);
  const std::vector<Placement> before(first, log_.end());
  log_.erase(first, log_.end());
  std::vector<Task*> task_of(trial_.classes());
  for (Task& task : tasks_) {
    task_of[task.id] = &task;
    task.search.Rewind();
  }
  for (const Placement& placed : before) {
    if (should_stop_()) return;
    trial_.Unplace(placed);
  }
  trial_.ForEachRule([&](DomainRule& rule) { rule.StartOver(trial_.added()); });
  for (const Placement& placed : before) {
    if (should_stop_()) return;
    const int64_t count = trial_.Takes(placed.pod_class, placed.slot)
                              ? trial_.Place(placed.pod_class, placed.slot, placed.count)
                              : 0;
    if (count > 0) log_.push_back({placed.pod_class, placed.slot, count});
    task_of[placed.pod_class]->left += placed.count - count;
  }
  FillNodes();
}

// In each round the best group takes all the pods that it can.
void NodeAdder::Grow() {
  std::vector<bool> is_spent(pools_.size());
  bool progressed = false;
  while (!should_stop_()) {
    std::vector<size_t> ranked = Ranked(Options(is_spent));
    const auto lead = std::ranges::find_if(ranked, [&](size_t pool) { return !is_spent[pool]; });
    if (lead == ranked.end()) {
      // The pods placed since a group's round may have let others onto it.
      if (!std::exchange(progressed, false)) return;
      FillNodes();
      is_spent.assign(pools_.size(), false);
      continue;
    }
    std::vector<size_t> team = {*lead};
    for (const size_t pool : ranked) {
      if (policy_.balances && pool != *lead && !should_stop_() &&
          AreSimilar(pools_[*lead], pools_[pool], policy_.balancing_ignores))
        team.push_back(pool);
    }
    is_spent[*lead] = true;
    for (Task& task : tasks_) {
      if (task.left > 0 && !should_stop_()) progressed |= GrowFor(task, team, ranked) > 0;
    }
  }
}

std::vector<Option> NodeAdder::Options(const std::vector<bool>& is_spent) {
  std::vector<Option> options;
  if (std::ranges::count(is_spent, false) == 0) return options;
  std::vector<int64_t> least(trial_.columns(), kMaxAmount);
  std::vector<int64_t> needs;
  for (const Task& task : tasks_) {
    if (task.left == 0) continue;
    needs.assign(least.size(), 0);
    for (const Trial::Need& need : trial_[task.id].needs) needs[need.column] = need.amount;
    std::ranges::transform(least, needs, least.begin(), std::ranges::min);
  }
  for (size_t pool = 0; pool < pools_.size() && !should_stop_(); ++pool) {
    if (const std::optional<Option> option = OptionFor(pool, least)) options.push_back(*option);
  }
  return options;
}

Option NodeAdder::EmptyOptionFor(size_t pool) const {
  const Amounts& capacity = pools_[pool].node_template.node.capacity;
  return {.group = pools_[pool].group,
          .node_cpu = static_cast<double>(AmountOf(capacity, kCpu)),
          .node_memory = static_cast<double>(AmountOf(capacity, kMemory))};
}

std::optional<Option> NodeAdder::OptionFor(size_t pool, const std::vector<int64_t>& least) {
  const int32_t headroom = Headroom(pool);
  if (headroom == 0) return std::nullopt;
  const Slot node_template = trial_.added().SlotOfTemplate(pool);
  Option option = EmptyOptionFor(pool);
  BulkPacking packing(trial_, node_template, headroom, least);
  for (const Task& task : tasks_) {
    const Trial::Class& pods = trial_[task.id];
    if (task.left == 0 || packing.is_full() || !trial_.HasRoom(pods, node_template)) continue;
    int64_t wanted = task.left;
    int64_t per_node = wanted;
    for (const DomainRule& rule : trial_.RulesOf(task.id)) {
      // A zone that is full for now opens again once the others have had their share.
      const bool takes_turns =
          rule.is_spread() && !rule.topology->is_per_node && rule.KeyOf(node_template) >= 0;
      wanted = takes_turns || rule.AllowsNew(trial_.added(), pool)
                   ? std::min(wanted, rule.MostPerTemplate())
                   : 0;
      per_node = std::min(per_node, rule.MostPerNewNode());
    }
    const int64_t placed = packing.Place(pods.needs, wanted, per_node);
    option.Add(pods.footprint, placed);
  }
  option.nodes = packing.nodes();
  return option.pods > 0 ? std::optional(option) : std::nullopt;
}

std::vector<size_t> NodeAdder::Ranked(std::vector<Option> options) {
  const bool is_first = first_options_.empty();
  std::vector<size_t> ranked;
  while (!options.empty() && !should_stop_()) {
    const std::vector<Option> best = BestOf(options, policy_.expanders, random_);
    const Option& chosen = best[policy_.seed ? random_() % best.size() : 0];
    if (is_first) first_options_.push_back(chosen);
    ranked.push_back(std::ranges::find(pools_, chosen.group, &NodePool::group) - pools_.begin());
    std::erase_if(options, [&](const Option& option) { return option.group == chosen.group; });
  }
  return ranked;
}

int64_t NodeAdder::GrowFor(Task& task, const std::vector<size_t>& team,
                           const std::vector<size_t>& helpers) {
  const int64_t before = task.left;
  if (task.follows_others) task.search.Rewind();
  Fill(task);
  while (task.left > 0 && !should_stop_()) {
    const std::optional<size_t> pool = Choose(task.id, team, helpers);
    if (!pool) break;
    AddNode(*pool);
    if (Fill(task) == 0) break;
  }
  return before - task.left;
}

// `team` is the round's best pool and those that it is balanced with. This gives the smallest of
// them whose new node takes the pod. If a spread forbids them all, it gives the first of `helpers`
// that does.
std::optional<size_t> NodeAdder::Choose(ClassId id, const std::vector<size_t>& team,
                                        const std::vector<size_t>& helpers) {
  const auto has_room = [&](size_t pool) { return HasRoomOnNew(id, pool) && Headroom(pool) > 0; };
  std::optional<size_t> smallest;
  bool needs_help = false;
  for (const size_t pool : team) {
    if (!has_room(pool)) continue;
    if (const DomainRule* obstacle = ObstacleOnNew(id, pool)) {
      needs_help |= obstacle->is_spread();
    } else if (!smallest || sizes_[pool] < sizes_[*smallest]) {
      smallest = pool;
    }
  }
  if (smallest || !needs_help) return smallest;
  const auto helper = std::ranges::find_if(
      helpers, [&](size_t pool) { return has_room(pool) && ObstacleOnNew(id, pool) == nullptr; });
  return helper == helpers.end() ? std::nullopt : std::optional(*helper);
}

int32_t NodeAdder::Headroom(size_t pool) const {
  const scaling::NodeGroup& group = *pools_[pool].group;
  if (!group.held_back.empty()) return 0;
  const auto so_far =
      static_cast<int32_t>(trial_.added().end() - trial_.added().first()) - tried_nodes_;
  return std::max(0, std::min({group.max_size - sizes_[pool], scaling::kMostNewNodes - so_far,
                               totals_.RoomFor(pools_[pool].node_template.node).first}));
}

bool NodeAdder::HasRoomOnNew(ClassId id, size_t pool) const {
  return trial_.HasRoom(trial_[id], trial_.added().SlotOfTemplate(pool));
}

const DomainRule* NodeAdder::ObstacleOnNew(ClassId id, size_t pool) {
  for (const DomainRule& rule : trial_.RulesOf(id)) {
    if (!rule.AllowsNew(trial_.added(), pool)) return &rule;
  }
  return nullptr;
}

void NodeAdder::AddNode(size_t pool) {
  ++sizes_[pool];
  totals_.Count(pools_[pool].node_template.node, 1);
  nodes_.push_back(trial_.AddNode(pool));
}

Reason NodeAdder::WhyNotOnNodes(ClassId id) {
  if (gangs_left_over_.contains(id)) return gangs_left_over_.at(id);
  const Trial::Class& pods = trial_[id];
  const std::vector<DomainRule>& rules = trial_.RulesOf(id);
  for (const Slot slot : nodes_) {
    const DomainRule* obstacle = trial_.HasRoom(pods, slot) ? RuleAgainst(rules, slot) : nullptr;
    if (obstacle != nullptr) return obstacle->reason;
  }
  return trial_.WhyNoRoom(id, nodes_);
}

Reason NodeAdder::WhyNotOnNew(ClassId id, size_t pool) {
  const scaling::NodeGroup& group = *pools_[pool].group;
  if (!HasRoomOnNew(id, pool)) return trial_.WhyNoRoom(id, trial_.added().SlotOfTemplate(pool));
  if (!group.held_back.empty()) return {"heldBack", group.name, group.held_back};
  if (sizes_[pool] >= group.max_size)
    return {"maxSize", group.name, absl::StrCat("its maximum size of ", group.max_size)};
  if (const auto [room, limit] = totals_.RoomFor(pools_[pool].node_template.node); room == 0)
    return *limit;
  if (const DomainRule* obstacle = ObstacleOnNew(id, pool)) return obstacle->reason;
  if (gangs_left_over_.contains(id))
    return {"gang", gangs_left_over_.at(id).subject,
            "its new nodes making up no domain that holds a whole group"};
  return {"planLimit", "", "the most that one plan takes on; a further plan goes on from there"};
}

}  // namespace plimsoll::internal

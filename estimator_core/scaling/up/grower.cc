#include "estimator_core/scaling/up/grower.h"

#include <utility>

#include "estimator_core/scaling/up/bulk_packing.h"

namespace plimsoll::scaling {

Grower::Grower(Board& board, const std::vector<Pool>& pools, const GrowthPolicy& policy,
               Totals totals, std::vector<Slot> existing_nodes, const std::vector<Demand>& demands,
               ShouldStop should_stop)
    : board_(board),
      pools_(pools),
      policy_(policy),
      totals_(std::move(totals)),
      should_stop_(should_stop),
      random_(policy.seed.value_or(0)),
      nodes_(std::move(existing_nodes)) {
  for (size_t pool = 0; pool < pools.size(); ++pool) {
    sizes_.push_back(pools[pool].size);
    totals_.Count(pools[pool].prototype.node, pools[pool].unregistered);
    for (int32_t i = 0; i < pools[pool].upcoming; ++i) nodes_.push_back(board_.AddNode(pool));
  }
  first_added_ = board_.new_nodes().end();
  for (const auto& [batch, pods] : demands) {
    if (should_stop_()) return;
    tasks_.push_back(
        {batch, pods, FirstFit(board_, batch, nodes_),
         std::ranges::any_of(board_.RulesOf(board_.batches()[batch]), &LiveRule::is_join)});
  }
}

// A new node may be a new, empty domain, which makes a spread stricter for the pods before it. The
// pods are then placed again with that node there, which may call for more nodes.
void Grower::Run() {
  constexpr int kMostPasses = 8;
  FillNodes();
  ExpectZones();
  for (int pass = 0; pass < kMostPasses && !should_stop_(); ++pass) {
    Grow();
    if (should_stop_()) return;
    const bool any_left =
        std::ranges::any_of(tasks_, [](const Task& task) { return task.left > 0; });
    bool again = false;
    board_.ForEachRule([&](LiveRule& rule) {
      again |= rule.IsUpset();
      again |= any_left && rule.is_expecting();
    });
    if (!again) break;
    PlaceAgain();
  }
  while (!should_stop_() && DropUnusedNodes()) PlaceAgain();
}

bool Grower::DropUnusedNodes() {
  std::vector<bool> is_used(board_.new_nodes().end());
  for (const Placed& placed : log_) is_used[placed.slot] = true;
  bool were_counted = false;
  std::erase_if(nodes_, [&](Slot slot) {
    if (slot < first_added_ || is_used[slot]) return false;
    were_counted |= board_.WithdrawDaemons(slot);
    return true;
  });
  return were_counted;
}

int64_t Grower::Fill(Task& task) {
  const int64_t placed = task.search.Place(task.left, log_, should_stop_);
  task.left -= placed;
  return placed;
}

void Grower::FillNodes() {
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
void Grower::ExpectZones() {
  for (const Task& task : tasks_) {
    if (should_stop_()) return;
    const Batch& batch = board_.batches()[task.batch];
    for (size_t pool = 0; pool < pools_.size() && task.left > 0; ++pool) {
      if (!board_.HasRoom(batch, board_.new_nodes().PrototypeOf(pool)) || Headroom(pool) == 0)
        continue;
      for (LiveRule& rule : board_.RulesOf(batch)) rule.Expect(pool);
    }
  }
}

void Grower::PlaceAgain() {
  const std::vector<Placed> before = std::exchange(log_, {});
  std::vector<Task*> task_of(board_.batches().size());
  for (Task& task : tasks_) {
    task_of[task.batch] = &task;
    task.search.Rewind();
  }
  for (const auto& [batch, slot, count] : before) {
    if (should_stop_()) return;
    board_.Unplace(board_.batches()[batch], slot, count);
  }
  board_.ForEachRule([](LiveRule& rule) { rule.StartOver(); });
  for (const Placed& placed : before) {
    if (should_stop_()) return;
    const Batch& batch = board_.batches()[placed.batch];
    if (ObstacleOn(board_.RulesOf(batch), placed.slot) == nullptr) {
      board_.Place(batch, placed.slot, placed.count);
      log_.push_back(placed);
    } else {
      task_of[placed.batch]->left += placed.count;
    }
  }
  FillNodes();
}

// In each round the best group takes all the pods that it can.
void Grower::Grow() {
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

std::vector<Option> Grower::Options(const std::vector<bool>& is_spent) {
  std::vector<Option> options;
  if (std::ranges::count(is_spent, false) == 0) return options;
  std::vector<int64_t> least(board_.columns(), kMaxAmount);
  std::vector<int64_t> needs;
  for (const Task& task : tasks_) {
    if (task.left == 0) continue;
    needs.assign(least.size(), 0);
    for (const Batch::Need& need : board_.batches()[task.batch].needs)
      needs[need.column] = need.amount;
    std::ranges::transform(least, needs, least.begin(), std::ranges::min);
  }
  for (size_t pool = 0; pool < pools_.size() && !should_stop_(); ++pool) {
    if (const std::optional<Option> option = OptionFor(pool, least)) options.push_back(*option);
  }
  return options;
}

std::optional<Option> Grower::OptionFor(size_t pool, const std::vector<int64_t>& least) {
  const int32_t headroom = Headroom(pool);
  if (headroom == 0) return std::nullopt;
  const Slot prototype = board_.new_nodes().PrototypeOf(pool);
  const Amounts& capacity = pools_[pool].prototype.node.capacity;
  Option option{.group = pools_[pool].group,
                .node_cpu = static_cast<double>(AmountOf(capacity, kCpu)),
                .node_memory = static_cast<double>(AmountOf(capacity, kMemory))};
  BulkPacking packing(board_, prototype, headroom, least);
  for (const Task& task : tasks_) {
    const Batch& batch = board_.batches()[task.batch];
    if (task.left == 0 || packing.is_full() || !board_.HasRoom(batch, prototype)) continue;
    int64_t wanted = task.left;
    int64_t per_node = wanted;
    for (const LiveRule& rule : board_.RulesOf(batch)) {
      // A zone that is full for now opens again once the others have had their share.
      const bool takes_turns =
          rule.is_spread() && !rule.is_per_node() && rule.KeyOf(prototype) >= 0;
      wanted = takes_turns || rule.AllowsNew(pool) ? std::min(wanted, rule.MostPerPool()) : 0;
      per_node = std::min(per_node, rule.MostPerNode());
    }
    const int64_t placed = packing.Place(batch, wanted, per_node);
    option.Add(batch.footprint, placed);
  }
  option.nodes = packing.nodes();
  return option.pods > 0 ? std::optional(option) : std::nullopt;
}

std::vector<size_t> Grower::Ranked(std::vector<Option> options) {
  const bool is_first = first_options_.empty();
  std::vector<size_t> ranked;
  while (!options.empty() && !should_stop_()) {
    const std::vector<Option> best = BestOf(options, policy_.expanders, random_);
    const Option& chosen = best[policy_.seed ? random_() % best.size() : 0];
    if (is_first) first_options_.push_back(chosen);
    ranked.push_back(std::ranges::find(pools_, chosen.group, &Pool::group) - pools_.begin());
    std::erase_if(options, [&](const Option& option) { return option.group == chosen.group; });
  }
  return ranked;
}

int64_t Grower::GrowFor(Task& task, const std::vector<size_t>& team,
                        const std::vector<size_t>& helpers) {
  const int64_t before = task.left;
  if (task.follows_others) task.search.Rewind();
  Fill(task);
  while (task.left > 0 && !should_stop_()) {
    const std::optional<size_t> pool = Choose(board_.batches()[task.batch], team, helpers);
    if (!pool) break;
    AddNode(*pool);
    if (Fill(task) == 0) break;
  }
  return before - task.left;
}

// The smallest of the team that takes the pod. If a spread keeps it from the team, the best other.
std::optional<size_t> Grower::Choose(const Batch& batch, const std::vector<size_t>& team,
                                     const std::vector<size_t>& helpers) {
  const auto has_room = [&](size_t pool) {
    return board_.HasRoom(batch, board_.new_nodes().PrototypeOf(pool)) && Headroom(pool) > 0;
  };
  std::optional<size_t> smallest;
  bool needs_help = false;
  for (const size_t pool : team) {
    if (!has_room(pool)) continue;
    if (const LiveRule* obstacle = ObstacleOnNew(batch, pool)) {
      needs_help |= obstacle->is_spread();
    } else if (!smallest || sizes_[pool] < sizes_[*smallest]) {
      smallest = pool;
    }
  }
  if (smallest || !needs_help) return smallest;
  const auto helper = std::ranges::find_if(helpers, [&](size_t pool) {
    return has_room(pool) && ObstacleOnNew(batch, pool) == nullptr;
  });
  return helper == helpers.end() ? std::nullopt : std::optional(*helper);
}

int32_t Grower::Headroom(size_t pool) const {
  const NodeGroup& group = *pools_[pool].group;
  if (!group.held_back.empty()) return 0;
  const auto so_far = static_cast<int32_t>(board_.new_nodes().end() - board_.new_nodes().first());
  return std::max(0, std::min({group.max_size - sizes_[pool], kMostNewNodes - so_far,
                               totals_.RoomFor(pools_[pool].prototype.node).first}));
}

const LiveRule* Grower::ObstacleOnNew(const Batch& batch, size_t pool) {
  for (const LiveRule& rule : board_.RulesOf(batch)) {
    if (!rule.AllowsNew(pool)) return &rule;
  }
  return nullptr;
}

void Grower::AddNode(size_t pool) {
  ++sizes_[pool];
  totals_.Count(pools_[pool].prototype.node, 1);
  nodes_.push_back(board_.AddNode(pool));
}

Reason Grower::WhyNotOnNodes(size_t batch) {
  const Batch& pods = board_.batches()[batch];
  const std::vector<LiveRule>& rules = board_.RulesOf(pods);
  for (const Slot slot : nodes_) {
    const LiveRule* obstacle = board_.HasRoom(pods, slot) ? ObstacleOn(rules, slot) : nullptr;
    if (obstacle != nullptr) return obstacle->reason();
  }
  return board_.WhyNoRoom(pods, nodes_);
}

Reason Grower::WhyNotOnNew(size_t batch, size_t pool) {
  const Batch& pods = board_.batches()[batch];
  const NodeGroup& group = *pools_[pool].group;
  const Slot prototype = board_.new_nodes().PrototypeOf(pool);
  if (!board_.HasRoom(pods, prototype)) return board_.WhyNoRoom(pods, prototype);
  if (!group.held_back.empty()) return {"heldBack", group.name, group.held_back};
  if (sizes_[pool] >= group.max_size)
    return {"maxSize", group.name, absl::StrCat("its maximum size of ", group.max_size)};
  if (const auto [room, limit] = totals_.RoomFor(pools_[pool].prototype.node); room == 0)
    return *limit;
  if (const LiveRule* obstacle = ObstacleOnNew(pods, pool)) return obstacle->reason();
  return {"planLimit", "", "the most that one plan takes on; a further plan goes on from there"};
}

}  // namespace plimsoll::scaling

#include "estimator_core/scaling/up/scale_up.h"

#include <set>
#include <tuple>

#include "estimator_core/base/errors.h"
#include "estimator_core/rules/set_aside.h"
#include "estimator_core/scaling/up/wanted_pods.h"

namespace plimsoll::scaling {
namespace {

absl::StatusOr<std::vector<Pool>> FindPools(const Snapshot& snapshot,
                                            const ScaleUpQuestion& question, ShouldStop should_stop,
                                            std::vector<std::string>& not_modelled) {
  PLIMSOLL_ASSIGN_OR_RETURN(const auto members,
                            FindMembers(snapshot, question.groups, should_stop));
  std::vector<Pool> pools;
  int64_t upcoming = 0;
  for (size_t i = 0; i < members.size(); ++i) {
    if (should_stop()) return OutOfTime();
    std::optional<Pool> pool = PoolFor(snapshot, question.groups[i], members[i], question.now,
                                       not_modelled, question.taints);
    if (!pool) continue;
    upcoming += pool->upcoming;
    pools.push_back(*std::move(pool));
  }
  if (upcoming <= kMostNewNodes) return pools;
  return absl::InvalidArgumentError(
      absl::StrCat("the groups await ", upcoming, " nodes, and the limit is ", kMostNewNodes));
}

// Adds what the groups lack to their minimum sizes to the nodes on their way, and returns that.
std::vector<ScaleUpPlan::Increase> RaiseToMinimums(const Snapshot& snapshot,
                                                   const ScaleUpQuestion& question,
                                                   std::vector<Pool>& pools) {
  Totals totals(snapshot, question.limits);
  for (const Pool& pool : pools) totals.Count(pool.prototype.node, pool.unregistered);
  std::vector<ScaleUpPlan::Increase> increases;
  int32_t room = kMostNewNodes;
  for (const NodeGroup& group : question.groups) {
    const auto pool = std::ranges::find(pools, &group, &Pool::group);
    const bool is_known = pool != pools.end();
    // Nobody can tell what an unknown node would add to the totals.
    if (!group.held_back.empty() || (!is_known && !question.limits.empty())) continue;
    const int32_t size = is_known ? pool->size : group.target_size.value_or(0);
    const int32_t nodes = std::min({group.min_size - size, room,
                                    is_known ? totals.RoomFor(pool->prototype.node).first : room});
    if (nodes <= 0) continue;
    increases.push_back({{.group = &group, .nodes = nodes}, size});
    room -= nodes;
    if (!is_known) continue;
    totals.Count(pool->prototype.node, nodes);
    for (int32_t* count : {&pool->size, &pool->upcoming, &pool->unregistered}) *count += nodes;
  }
  return increases;
}

bool ComesBefore(const ScaleUpPlan::Pods& a, const ScaleUpPlan::Pods& b) {
  if (a.sample == nullptr || b.sample == nullptr) return a.workload < b.workload;
  const auto key = [](const StoredPod& pod) {
    const absl::string_view name = pod.spec->controller ? pod.spec->controller->name : pod.name;
    return std::tuple(absl::string_view(pod.identity->name_space),
                      absl::string_view(pod.identity->labels.bytes()), name);
  };
  return key(*a.sample) < key(*b.sample);
}

// The lots of each batch, in an order that the snapshot's hash maps have no part in.
std::vector<std::vector<size_t>> LotsByBatch(const Board& board,
                                             const std::vector<ScaleUpPlan::Pods>& pods) {
  std::vector<std::vector<size_t>> lots(board.batches().size());
  for (size_t lot = 0; lot < pods.size(); ++lot) lots[board.BatchOf(lot)].push_back(lot);
  for (std::vector<size_t>& each : lots)
    std::ranges::sort(each, [&](size_t a, size_t b) { return ComesBefore(pods[a], pods[b]); });
  return lots;
}

// The largest first, by its shares of the largest node's CPU and memory.
std::vector<Grower::Demand> DemandsOn(const Board& board, const std::vector<Pool>& pools,
                                      const std::vector<ScaleUpPlan::Pods>& pods,
                                      const std::vector<std::vector<size_t>>& lots) {
  double cpu = 1;
  double memory = 1;
  for (const Pool& pool : pools) {
    cpu = std::max(cpu, static_cast<double>(AmountOf(pool.prototype.node.allocatable, kCpu)));
    memory =
        std::max(memory, static_cast<double>(AmountOf(pool.prototype.node.allocatable, kMemory)));
  }
  std::vector<Grower::Demand> demands;
  std::vector<double> sizes;
  for (size_t batch = 0; batch < lots.size(); ++batch) {
    demands.push_back({batch, 0});
    for (const size_t lot : lots[batch])
      demands.back().pods += pods[lot].count - pods[lot].unplaced;
    const Amounts& footprint = board.batches()[batch].footprint;
    sizes.push_back(static_cast<double>(AmountOf(footprint, kCpu)) / cpu +
                    static_cast<double>(AmountOf(footprint, kMemory)) / memory);
  }
  std::ranges::sort(demands, [&](const Grower::Demand& a, const Grower::Demand& b) {
    if (sizes[a.batch] != sizes[b.batch]) return sizes[a.batch] > sizes[b.batch];
    const Amounts& first = board.batches()[a.batch].footprint;
    const Amounts& second = board.batches()[b.batch].footprint;
    return first != second ? first > second
                           : ComesBefore(pods[lots[a.batch][0]], pods[lots[b.batch][0]]);
  });
  return demands;
}

// Turns what the grower did into the plan.
class Writer {
 public:
  Writer(const Snapshot& snapshot, const std::vector<Pool>& pools, const Board& board,
         Grower& grower, ScaleUpPlan& plan)
      : snapshot_(snapshot), pools_(pools), board_(board), grower_(grower), plan_(plan) {}

  // A node that ended up with no pod is left out.
  void AddNodes() {
    const NewNodes& added = board_.new_nodes();
    std::vector<ScaleUpPlan::Increase> increases(pools_.size());
    std::vector<bool> is_used(added.end());
    for (const auto& [batch, slot, count] : grower_.log()) {
      is_used[slot] = true;
      if (slot >= grower_.first_added())
        increases[added.PoolOf(slot)].Add(board_.batches()[batch].footprint, count);
    }
    for (Slot slot = added.first(); slot < added.end(); ++slot) {
      const bool is_upcoming = slot < grower_.first_added();
      new_node_at_.push_back(plan_.new_nodes.size());
      if (is_upcoming || is_used[slot])
        plan_.new_nodes.push_back({pools_[added.PoolOf(slot)].group, is_upcoming});
      if (!is_upcoming && is_used[slot]) ++increases[added.PoolOf(slot)].nodes;
    }
    for (size_t pool = 0; pool < pools_.size(); ++pool) {
      ScaleUpPlan::Increase& increase = increases[pool];
      const Amounts& capacity = pools_[pool].prototype.node.capacity;
      increase.group = pools_[pool].group;
      increase.size_before = pools_[pool].size;
      increase.node_cpu = static_cast<double>(AmountOf(capacity, kCpu));
      increase.node_memory = static_cast<double>(AmountOf(capacity, kMemory));
      const auto to_minimum = std::ranges::find(plan_.increases, increase.group, &Option::group);
      if (to_minimum != plan_.increases.end()) {
        increase.nodes += to_minimum->nodes;
        increase.size_before = to_minimum->size_before;
        *to_minimum = increase;
      } else if (increase.nodes > 0) {
        plan_.increases.push_back(increase);
      }
    }
    std::ranges::sort(plan_.increases, {}, &Option::group);
  }

  // Shares each batch's places out among its lots. Returns how many of each lot got none.
  std::vector<int64_t> AddSteps(const std::vector<std::vector<size_t>>& lots) {
    std::vector<int64_t> left;
    left.reserve(plan_.pods.size());
    for (const ScaleUpPlan::Pods& pods : plan_.pods) left.push_back(pods.count - pods.unplaced);
    std::vector<size_t> turn(lots.size());
    const Slot first_new = board_.new_nodes().first();
    plan_.steps.reserve(grower_.log().size());
    for (auto [batch, slot, count] : grower_.log()) {
      while (count > 0) {
        const size_t lot = lots[batch][turn[batch]];
        const int64_t taken = std::min(count, left[lot]);
        count -= taken;
        left[lot] -= taken;
        if (left[lot] == 0) ++turn[batch];
        if (taken == 0) continue;
        plan_.steps.push_back(
            slot < first_new
                ? ScaleUpPlan::Step{lot, taken, snapshot_.stored_nodes.Find(slot)->get()}
                : ScaleUpPlan::Step{lot, taken, nullptr, new_node_at_[slot - first_new]});
      }
    }
    return left;
  }

  size_t AddObstacles(size_t batch, const std::vector<NodeGroup>& groups) {
    const auto [known, is_new] = obstacles_of_.try_emplace(batch, plan_.obstacles.size());
    if (!is_new) return known->second;
    ScaleUpPlan::Obstacles& obstacles =
        plan_.obstacles.emplace_back(ScaleUpPlan::Obstacles{grower_.WhyNotOnNodes(batch)});
    if (board_.batches()[batch].impossible) return known->second;
    for (const NodeGroup& group : groups) {
      const size_t pool = std::ranges::find(pools_, &group, &Pool::group) - pools_.begin();
      obstacles.on_groups.push_back(
          pool < pools_.size()
              ? grower_.WhyNotOnNew(batch, pool)
              : Reason{"noTemplate", group.name, "its having no template, and no node to copy"});
    }
    return known->second;
  }

 private:
  const Snapshot& snapshot_;
  const std::vector<Pool>& pools_;
  const Board& board_;
  Grower& grower_;
  ScaleUpPlan& plan_;
  std::vector<size_t> new_node_at_;
  std::map<size_t, size_t> obstacles_of_;
};

}  // namespace

absl::StatusOr<ScaleUpPlan> PlanScaleUp(const Snapshot& snapshot, const ScaleUpQuestion& question,
                                        ShouldStop should_stop) {
  std::vector<std::string> not_modelled;
  PLIMSOLL_ASSIGN_OR_RETURN(std::vector<Pool> pools,
                            FindPools(snapshot, question, should_stop, not_modelled));
  WantedPods wanted = FindWantedPods(snapshot, question, should_stop);
  if (should_stop()) return OutOfTime();
  ScaleUpPlan plan{.pods = std::move(wanted.lots), .ignored = std::move(wanted.ignored)};
  if (question.enforces_min_size) plan.increases = RaiseToMinimums(snapshot, question, pools);
  if (plan.pods.empty()) return plan;

  Board::Setting setting{.present = snapshot.nodes->All(),
                         .expendable_below = question.expendable_below};
  for (const Pool& pool : pools) {
    for (const Slot slot : pool.starting) setting.present.Erase(slot);
    Prototype& prototype = setting.prototypes.emplace_back(pool.prototype);
    for (const StoredPod& daemon : pool.daemons)
      prototype.daemon_lots.push_back(wanted.classifier.Add(daemon));
  }
  std::vector<Slot> existing;
  if (question.uses_existing_nodes)
    setting.present.ForEach([&](Slot slot) { existing.push_back(slot); });
  Board board(snapshot, std::move(wanted.classifier).Finish(snapshot, /*are_bound=*/false),
              std::move(setting), should_stop);
  if (should_stop()) return OutOfTime();

  const std::vector<std::vector<size_t>> lots = LotsByBatch(board, plan.pods);
  Grower grower(board, pools, question.policy, Totals(snapshot, question.limits),
                std::move(existing), DemandsOn(board, pools, plan.pods, lots), should_stop);
  grower.Run();
  if (should_stop()) return OutOfTime();
  Writer writer(snapshot, pools, board, grower, plan);
  writer.AddNodes();
  const std::vector<int64_t> left = writer.AddSteps(lots);
  for (size_t lot = 0; lot < left.size() && !should_stop(); ++lot) {
    ScaleUpPlan::Pods& pods = plan.pods[lot];
    pods.unplaced += left[lot];
    if (left[lot] > 0) {
      pods.obstacles = writer.AddObstacles(board.BatchOf(lot), question.groups);
    } else if (pods.unplaced > 0) {
      pods.obstacles = plan.obstacles.size();
      plan.obstacles.push_back({wanted.quotas.at(lot)});
    }
  }
  if (should_stop()) return OutOfTime();

  plan.options = grower.first_options();
  internal::NoteSetAside(snapshot, Kind::kNode, "", "", not_modelled);
  internal::NoteSetAside(snapshot, Kind::kPod, "", "", not_modelled);
  std::set<std::string> names(not_modelled.begin(), not_modelled.end());
  std::ranges::copy(board.NotModelled(), std::inserter(names, names.end()));
  plan.not_modelled.assign(names.begin(), names.end());
  return plan;
}

}  // namespace plimsoll::scaling

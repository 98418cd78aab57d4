#include "estimator_core/what_if/make_whole.h"

#include <algorithm>
#include <map>

#include "estimator_core/base/errors.h"
#include "estimator_core/scaling/up/node_adder.h"
#include "estimator_core/snapshot/amended.h"
#include "estimator_core/what_if/survive.h"

namespace plimsoll::internal {
namespace {

struct LossRound {
  int64_t stranded = 0;
  int64_t blocked = 0;
  // By pool: the nodes that the waiting pods call for.
  std::vector<int32_t> more_nodes;
};

std::vector<int32_t> NodesForWaitingPods(Simulation& finished, const std::vector<NodePool>& pools,
                                         ShouldStop should_stop) {
  Trial& trial = finished.trial();
  std::map<ClassId, int64_t> waiting;
  for (const Replica& replica : finished.replicas()) {
    if (replica.served && replica.waits()) ++waiting[trial.ClassOf(replica.group)];
  }
  std::vector<Wanted> wanted;
  wanted.reserve(waiting.size());
  for (const auto& [id, pods] : waiting) wanted.push_back({id, pods});
  std::ranges::sort(wanted, std::greater(), [&](const Wanted& each) {
    return std::tie(trial[each.pod_class].footprint, each.pod_class);
  });

  const scaling::GrowthPolicy policy;
  NodeAdder adder(trial, pools, policy, scaling::Totals(finished.population().snapshot(), {}), {},
                  wanted, should_stop);
  adder.Run();
  std::set<Slot> used;
  for (const Placement& placed : adder.log()) used.insert(placed.slot);
  std::vector<int32_t> nodes(pools.size());
  for (const Slot slot : used) ++nodes[trial.added().TemplateOf(slot)];
  return nodes;
}

LossRound PlayLossRound(const Snapshot& snapshot, const std::vector<Slot>& nodes, HowLost how,
                        const std::vector<NodePool>& pools, ShouldStop should_stop) {
  Owners owners(snapshot);
  const auto make = [&](int32_t below) {
    Population::Options options = OptionsForLosses(snapshot, {&nodes, 1}, below);
    PodList list;
    for (const NodePool& pool : pools) {
      NodeTemplate& node_template = options.trial.templates.emplace_back(pool.node_template);
      for (const StoredPod& daemon : pool.daemons)
        node_template.daemon_groups.push_back(list.Add(daemon));
    }
    return Population(snapshot, owners, std::move(list), std::move(options), should_stop);
  };
  return WithEnoughVictims(make, [&](Population& population) -> LossRound {
    if (should_stop()) return {};
    Simulation simulation(population, should_stop);
    const Loss loss(simulation, nodes, how);
    simulation.Play();
    if (should_stop() || population.MissedVictims()) return {};
    return {std::ranges::count_if(simulation.replicas(), Loss::IsStranded),
            std::ranges::count_if(simulation.replicas(),
                                  [&](const Replica& each) { return loss.IsBlocked(each); }),
            NodesForWaitingPods(simulation, pools, should_stop)};
  });
}

}  // namespace

// The adder packs tighter than kube-scheduler, and a drain shows its later pods only once the
// earlier ones have a node. So this adds nodes and tries the loss again, until no more are called
// for.
absl::StatusOr<NodesForLoss> FindNodesForLoss(const Snapshot& snapshot,
                                              const std::vector<Slot>& nodes, HowLost how,
                                              absl::Span<const LabelSelector> lost_too,
                                              absl::Span<const scaling::NodeGroup> groups,
                                              absl::Time now, ShouldStop should_stop) {
  constexpr int kMostRounds = 64;
  PLIMSOLL_ASSIGN_OR_RETURN(auto members, FindMembers(snapshot, groups, should_stop));
  NodesForLoss best{.stranded = INT64_MAX};
  std::vector<NodePool> pools;
  for (size_t i = 0; i < groups.size() && !should_stop(); ++i) {
    const auto size = static_cast<int32_t>(members[i].size());
    std::vector<scaling::Member> left = members[i];
    std::erase_if(left, [&](const scaling::Member& each) {
      return std::ranges::binary_search(nodes, each.slot);
    });
    std::optional<NodePool> pool =
        NodePoolFor(snapshot, groups[i], left.empty() ? members[i] : left, now, best.not_modelled);
    const auto is_lost = [&](const LabelSelector& selector) {
      return pool->node_template.node.labels.Match(selector);
    };
    if (!pool || std::ranges::any_of(lost_too, is_lost)) continue;
    pool->size = size;
    pool->upcoming = pool->unregistered = 0;
    pools.push_back(*std::move(pool));
  }

  std::vector<int32_t> added(groups.size());
  int64_t fewest_short = INT64_MAX;
  for (int round = 0; round < kMostRounds; ++round) {
    AmendedSnapshot amended(snapshot);
    for (const NodePool& pool : pools)
      amended.AddNodes(pool.node_template.node, pool.daemons, pool.node_template.like,
                       added[pool.group - groups.data()], pool.node_template.slices);
    const LossRound played = PlayLossRound(*amended, nodes, how, pools, should_stop);
    if (should_stop()) return OutOfTime();
    if (played.stranded + played.blocked < fewest_short) {
      fewest_short = played.stranded + played.blocked;
      best.nodes = added;
      best.stranded = played.stranded;
    }
    if (std::ranges::count(played.more_nodes, 0) == std::ssize(pools)) break;
    for (size_t i = 0; i < pools.size(); ++i) {
      pools[i].size += played.more_nodes[i];
      added[pools[i].group - groups.data()] += played.more_nodes[i];
    }
  }
  return best;
}

}  // namespace plimsoll::internal

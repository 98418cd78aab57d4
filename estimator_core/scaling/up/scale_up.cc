#include "estimator_core/scaling/up/scale_up.h"

#include <set>
#include <tuple>

#include "estimator_core/base/errors.h"
#include "estimator_core/cost/cheapest.h"
#include "estimator_core/provisioning/held_room.h"
#include "estimator_core/rules/set_aside.h"
#include "estimator_core/scaling/up/node_adder.h"
#include "estimator_core/scaling/up/pods_to_place.h"
#include "estimator_core/snapshot/amended.h"

namespace plimsoll::scaling {
namespace {

using internal::ClassId;
using internal::NodeAdder;
using internal::NodePool;
using internal::Trial;
using internal::Wanted;

absl::StatusOr<std::vector<NodePool>> FindPools(const Snapshot& snapshot,
                                                const ScaleUpQuestion& question,
                                                ShouldStop should_stop,
                                                std::vector<std::string>& not_modelled) {
  PLIMSOLL_ASSIGN_OR_RETURN(const auto members,
                            FindMembers(snapshot, question.groups, should_stop));
  std::vector<NodePool> pools;
  int64_t upcoming = 0;
  for (size_t i = 0; i < members.size(); ++i) {
    if (should_stop()) return OutOfTime();
    std::optional<NodePool> pool = internal::NodePoolFor(
        snapshot, question.groups[i], members[i], question.now, not_modelled, question.taints);
    if (!pool) continue;
    upcoming += pool->upcoming;
    pools.push_back(*std::move(pool));
  }
  if (upcoming <= kMostNewNodes) return pools;
  return absl::InvalidArgumentError(
      absl::StrCat("the groups await ", upcoming, " nodes, and the limit is ", kMostNewNodes));
}

// A DaemonSet among the workloads calls for no node, but takes room on each new one.
internal::AmendedSnapshot WithDaemonSets(const Snapshot& snapshot, const ScaleUpQuestion& question,
                                         std::vector<std::string>& not_modelled) {
  internal::AmendedSnapshot amended(snapshot);
  for (const FitWorkload& each : question.workloads) {
    if (!each.daemon_set) continue;
    if (std::ranges::none_of(snapshot.All<DaemonSet>().Under(each.name_space),
                             [&](const auto& set) { return set->name == each.daemon_set; }))
      not_modelled.push_back(absl::StrCat("the room that DaemonSet ", Quoted(*each.daemon_set),
                                          " will take on the nodes that exist"));
    amended.Put(DaemonSet{each.name_space, *each.daemon_set, each.pod});
  }
  return amended;
}

// Adds what the groups lack to their minimum sizes to the nodes on their way, and returns that.
std::vector<ScaleUpPlan::Increase> RaiseToMinimums(const Snapshot& snapshot,
                                                   const ScaleUpQuestion& question,
                                                   std::vector<NodePool>& pools) {
  Totals totals(snapshot, question.limits);
  for (const NodePool& pool : pools) totals.Count(pool.node_template.node, pool.unregistered);
  std::vector<ScaleUpPlan::Increase> increases;
  int32_t room = kMostNewNodes;
  for (const NodeGroup& group : question.groups) {
    const auto pool = std::ranges::find(pools, &group, &NodePool::group);
    const bool is_known = pool != pools.end();
    // Nobody can tell what an unknown node would add to the totals.
    if (!group.held_back.empty() || (!is_known && !question.limits.empty())) continue;
    const int32_t size = is_known ? pool->size : group.target_size.value_or(0);
    const int32_t nodes =
        std::min({group.min_size - size, room,
                  is_known ? totals.RoomFor(pool->node_template.node).first : room});
    if (nodes <= 0) continue;
    increases.push_back({{.group = &group, .nodes = nodes}, size});
    room -= nodes;
    if (!is_known) continue;
    totals.Count(pool->node_template.node, nodes);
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

// The replica groups of each class. They are sorted, so that the plan does not depend on the order
// of the snapshot's hash maps.
std::vector<std::vector<size_t>> MembersOfClasses(const Trial& trial,
                                                  const std::vector<ScaleUpPlan::Pods>& pods) {
  std::vector<std::vector<size_t>> members(trial.classes());
  for (size_t group = 0; group < pods.size(); ++group)
    members[trial.ClassOf(group)].push_back(group);
  for (std::vector<size_t>& each : members)
    std::ranges::sort(each, [&](size_t a, size_t b) { return ComesBefore(pods[a], pods[b]); });
  return members;
}

// The largest first, by its shares of the largest node's CPU and memory.
std::vector<Wanted> LargestFirst(const Trial& trial, const std::vector<NodePool>& pools,
                                 const std::vector<ScaleUpPlan::Pods>& pods,
                                 const std::vector<std::vector<size_t>>& members) {
  double cpu = 1;
  double memory = 1;
  for (const NodePool& pool : pools) {
    cpu = std::max(cpu, static_cast<double>(AmountOf(pool.node_template.node.allocatable, kCpu)));
    memory = std::max(memory,
                      static_cast<double>(AmountOf(pool.node_template.node.allocatable, kMemory)));
  }
  std::vector<Wanted> wanted;
  std::vector<double> sizes;
  for (ClassId id = 0; id < members.size(); ++id) {
    wanted.push_back({id, 0});
    for (const size_t group : members[id])
      wanted.back().pods += pods[group].count - pods[group].unplaced;
    const Amounts& footprint = trial[id].footprint;
    sizes.push_back(static_cast<double>(AmountOf(footprint, kCpu)) / cpu +
                    static_cast<double>(AmountOf(footprint, kMemory)) / memory);
  }
  // Those only hold room.
  std::erase_if(wanted, [&](const Wanted& each) { return members[each.pod_class].empty(); });
  std::ranges::sort(wanted, [&](const Wanted& a, const Wanted& b) {
    if (sizes[a.pod_class] != sizes[b.pod_class]) return sizes[a.pod_class] > sizes[b.pod_class];
    const Amounts& first = trial[a.pod_class].footprint;
    const Amounts& second = trial[b.pod_class].footprint;
    return first != second
               ? first > second
               : ComesBefore(pods[members[a.pod_class][0]], pods[members[b.pod_class][0]]);
  });
  return wanted;
}

void NoteUnknownLabels(Trial& trial, const std::vector<NodePool>& pools,
                       const std::vector<internal::Placement>& placements,
                       std::vector<std::string>& not_modelled) {
  absl::flat_hash_set<std::pair<ClassId, size_t>> seen;
  for (const auto& [id, slot, count] : placements) {
    if (slot < trial.added().first()) continue;
    const size_t pool = trial.added().TemplateOf(slot);
    if (!seen.emplace(id, pool).second) continue;
    if (const std::string label = UnknownLabelFor(trial, id, pools[pool], pool); !label.empty())
      not_modelled.push_back(absl::StrCat("which ", Quoted(label), " the new nodes of group ",
                                          Quoted(pools[pool].group->name), " will have"));
  }
}

// Turns what the adder did into the plan.
class Writer {
 public:
  Writer(const Snapshot& snapshot, const std::vector<NodePool>& pools, const Trial& trial,
         NodeAdder& adder, ScaleUpPlan& plan)
      : snapshot_(snapshot), pools_(pools), trial_(trial), adder_(adder), plan_(plan) {}

  // A node that ended up with no pod is left out.
  void AddNodes() {
    const internal::AddedNodes& added = trial_.added();
    std::vector<ScaleUpPlan::Increase> increases(pools_.size());
    std::vector<bool> is_used(added.end());
    for (const auto& [id, slot, count] : adder_.log()) {
      is_used[slot] = true;
      if (slot >= adder_.first_added())
        increases[added.TemplateOf(slot)].Add(trial_[id].footprint, count);
    }
    for (Slot slot = added.first(); slot < added.end(); ++slot) {
      const bool is_upcoming = slot < adder_.first_added();
      new_node_at_.push_back(plan_.new_nodes.size());
      if (is_upcoming || is_used[slot])
        plan_.new_nodes.push_back({pools_[added.TemplateOf(slot)].group, is_upcoming});
      if (!is_upcoming && is_used[slot]) ++increases[added.TemplateOf(slot)].nodes;
    }
    for (size_t pool = 0; pool < pools_.size(); ++pool) {
      ScaleUpPlan::Increase& increase = increases[pool];
      const Amounts& capacity = pools_[pool].node_template.node.capacity;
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

  // Shares each class's placements out among its replica groups. Returns how many pods of each
  // group got none.
  std::vector<int64_t> AddSteps(const std::vector<std::vector<size_t>>& members) {
    std::vector<int64_t> left;
    left.reserve(plan_.pods.size());
    for (const ScaleUpPlan::Pods& pods : plan_.pods) left.push_back(pods.count - pods.unplaced);
    std::vector<size_t> turn(members.size());
    const Slot first_new = trial_.added().first();
    plan_.steps.reserve(adder_.log().size());
    for (auto [id, slot, count] : adder_.log()) {
      while (count > 0) {
        const size_t group = members[id][turn[id]];
        const int64_t taken = std::min(count, left[group]);
        count -= taken;
        left[group] -= taken;
        if (left[group] == 0) ++turn[id];
        if (taken == 0) continue;
        plan_.steps.push_back(
            slot < first_new
                ? ScaleUpPlan::Step{group, taken, snapshot_.stored_nodes.Find(slot)->get()}
                : ScaleUpPlan::Step{group, taken, nullptr, new_node_at_[slot - first_new]});
      }
    }
    return left;
  }

  size_t AddObstacles(ClassId id, const std::vector<NodeGroup>& groups) {
    const auto [known, is_new] = obstacles_of_.try_emplace(id, plan_.obstacles.size());
    if (!is_new) return known->second;
    ScaleUpPlan::Obstacles& obstacles =
        plan_.obstacles.emplace_back(ScaleUpPlan::Obstacles{adder_.WhyNotOnNodes(id)});
    if (trial_[id].impossible) return known->second;
    for (const NodeGroup& group : groups) {
      const size_t pool = std::ranges::find(pools_, &group, &NodePool::group) - pools_.begin();
      obstacles.on_groups.push_back(
          pool < pools_.size()
              ? adder_.WhyNotOnNew(id, pool)
              : Reason{"noTemplate", group.name, "its having no template, and no node to copy"});
    }
    return known->second;
  }

 private:
  const Snapshot& snapshot_;
  const std::vector<NodePool>& pools_;
  const Trial& trial_;
  NodeAdder& adder_;
  ScaleUpPlan& plan_;
  std::vector<size_t> new_node_at_;
  std::map<size_t, size_t> obstacles_of_;
};

// Asks for the cheapest mix, and gets what a bound on the cost needs.
struct CostSearch {
  ShouldStop time_is_up;
  internal::CoverProblem relaxed;
  // For each entry of a plan's `pods`, its item there.
  std::vector<size_t> item_of;
  // Of the nodes that groups lack to their minimum sizes.
  double fixed_cost = 0;

  void Prepare(const Trial& trial, NodeAdder& adder, const std::vector<Wanted>& wanted,
               const ScaleUpPlan& plan) {
    relaxed = adder.Relaxed(wanted).problem();
    std::vector<size_t> item_of_class(trial.classes());
    for (size_t item = 0; item < wanted.size(); ++item)
      item_of_class[wanted[item].pod_class] = item;
    for (size_t group = 0; group < plan.pods.size(); ++group)
      item_of.push_back(item_of_class[trial.ClassOf(group)]);
  }

  double BoundFor(const ScaleUpPlan& plan, ShouldStop should_stop) {
    for (internal::CoverProblem::Item& item : relaxed.items) item.demand = 0;
    for (size_t group = 0; group < plan.pods.size(); ++group)
      relaxed.items[item_of[group]].demand += plan.pods[group].count - plan.pods[group].unplaced;
    return fixed_cost + BoundOnCost(relaxed, should_stop).cost;
  }
};

// `search` may be null.
absl::StatusOr<ScaleUpPlan> PlanBy(const Snapshot& snapshot, const ScaleUpQuestion& question,
                                   const GrowthPolicy& policy, CostSearch* search,
                                   ShouldStop should_stop) {
  std::vector<std::string> not_modelled;
  PLIMSOLL_ASSIGN_OR_RETURN(std::vector<NodePool> pools,
                            FindPools(*WithDaemonSets(snapshot, question, not_modelled), question,
                                      should_stop, not_modelled));
  internal::PodsToPlace wanted = internal::FindPodsToPlace(snapshot, question, should_stop);
  if (should_stop()) return OutOfTime();
  ScaleUpPlan plan{.pods = std::move(wanted.groups), .ignored = std::move(wanted.ignored)};
  if (question.enforces_min_size) plan.increases = RaiseToMinimums(snapshot, question, pools);
  if (search != nullptr) search->fixed_cost = plan.HourlyCost().value_or(0);
  if (plan.pods.empty()) return plan;

  NodeSet present = snapshot.nodes->All();
  Trial::Options options{.expendable_below = question.expendable_below, .places_gangs = true};
  for (const NodePool& pool : pools) {
    for (const Slot slot : pool.starting) present.Erase(slot);
    internal::NodeTemplate& node_template = options.templates.emplace_back(pool.node_template);
    for (const StoredPod& daemon : pool.daemons)
      node_template.daemon_groups.push_back(wanted.list.Add(daemon));
  }
  std::vector<Slot> existing;
  if (question.uses_existing_nodes) present.ForEach([&](Slot slot) { existing.push_back(slot); });
  options.nodes = std::move(present);
  const size_t first_held = question.held ? question.held->AddTo(wanted.list) : 0;
  const std::map<size_t, int64_t> ahead = internal::AddPodsAhead(snapshot, question, wanted.list);
  Trial trial(snapshot, std::move(wanted.list).Sort(snapshot, /*are_bound=*/false),
              std::move(options), should_stop);
  if (should_stop()) return OutOfTime();

  if (question.held) {
    question.held->PlaceOn(
        trial, first_held, [&](size_t id, Slot slot) { trial.Place(id, slot, 1); }, should_stop);
  }
  const std::vector<std::vector<size_t>> members = MembersOfClasses(trial, plan.pods);
  const std::vector<Wanted> in_order = LargestFirst(trial, pools, plan.pods, members);
  NodeAdder adder(trial, pools, policy, Totals(snapshot, question.limits), std::move(existing),
                  in_order, should_stop);
  for (const auto& [group, pods] : ahead) adder.PlaceAhead({trial.ClassOf(group), pods});
  if (search != nullptr) search->Prepare(trial, adder, in_order, plan);
  adder.Run(search != nullptr ? &search->time_is_up : nullptr);
  if (should_stop()) return OutOfTime();
  Writer writer(snapshot, pools, trial, adder, plan);
  writer.AddNodes();
  const std::vector<int64_t> left = writer.AddSteps(members);
  for (size_t group = 0; group < left.size() && !should_stop(); ++group) {
    ScaleUpPlan::Pods& pods = plan.pods[group];
    pods.unplaced += left[group];
    if (left[group] > 0) {
      pods.obstacles = writer.AddObstacles(trial.ClassOf(group), question.groups);
    } else if (pods.unplaced > 0) {
      pods.obstacles = plan.obstacles.size();
      plan.obstacles.push_back({wanted.quotas.at(group)});
    }
  }
  if (should_stop()) return OutOfTime();

  plan.options = adder.first_options();
  NoteUnknownLabels(trial, pools, adder.log(), not_modelled);
  internal::NoteDevicesOutsideTotals(snapshot, question.limits, not_modelled);
  internal::NoteSetAside(snapshot, Kind::kNode, "", "", not_modelled);
  internal::NoteSetAside(snapshot, Kind::kPod, "", "", not_modelled);
  std::set<std::string> names(not_modelled.begin(), not_modelled.end());
  std::ranges::copy(trial.context().AllNotModelled(), std::inserter(names, names.end()));
  plan.not_modelled.assign(names.begin(), names.end());
  return plan;
}

// The price expander's plan stands unless the search finds a better one.
absl::StatusOr<ScaleUpPlan> PlanCheapest(const Snapshot& snapshot, const ScaleUpQuestion& question,
                                         ShouldStop should_stop) {
  const GrowthPolicy by_price{.expanders = {Expander::kPrice}};
  PLIMSOLL_ASSIGN_OR_RETURN(ScaleUpPlan plan,
                            PlanBy(snapshot, question, by_price, nullptr, should_stop));
  // The rest is for placing the pods, and for the bound.
  double share_of_time = 0.7;
  bool was_cut_short = false;
  const auto time_is_up = [&] {
    const bool is_up = question.cheapest_within() >= share_of_time || should_stop();
    was_cut_short |= is_up;
    return is_up;
  };
  CostSearch search{time_is_up};
  PLIMSOLL_ASSIGN_OR_RETURN(ScaleUpPlan found,
                            PlanBy(snapshot, question, by_price, &search, should_stop));
  const auto rank = [](const ScaleUpPlan& each) {
    int64_t unplaced = 0;
    for (const ScaleUpPlan::Pods& pods : each.pods) unplaced += pods.unplaced;
    return std::pair(unplaced, each.HourlyCost());
  };
  found.options = plan.options;
  if (rank(found) < rank(plan)) plan = std::move(found);
  share_of_time = 1;
  plan.lower_bound = search.BoundFor(plan, time_is_up);
  plan.reached_time_limit = was_cut_short;
  if (should_stop()) return OutOfTime();
  return plan;
}

}  // namespace

std::optional<double> ScaleUpPlan::HourlyCost() const {
  double cost = 0;
  for (const Increase& increase : increases) {
    if (!increase.group->hourly_price) return std::nullopt;
    cost += *increase.group->hourly_price * increase.nodes;
  }
  return cost;
}

absl::StatusOr<ScaleUpPlan> PlanScaleUp(const Snapshot& snapshot, const ScaleUpQuestion& question,
                                        ShouldStop should_stop) {
  return question.cheapest_within
             ? PlanCheapest(snapshot, question, should_stop)
             : PlanBy(snapshot, question, question.policy, nullptr, should_stop);
}

}  // namespace plimsoll::scaling

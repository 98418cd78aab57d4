// The part of NodeAdder that adds nodes for gangs: a whole group gets room in one domain, or no
// node is added for it.

#include <algorithm>

#include "estimator_core/scaling/up/node_adder.h"

namespace plimsoll::internal {

void NodeAdder::PlaceGangs() {
  GangPlacer placer(trial_, log_, should_stop_);
  for (const GangTree& gang : GangsOf(trial_, in_gangs_).narrower) {
    int64_t left = gang.copies - placer.Place(gang, gang.copies, nodes_);
    GrowForGang(gang, placer, left);
    if (should_stop_()) return;
    const Reason why = left > 0 ? placer.WhyNot(gang, nodes_).reason
                                : Reason{"gang", "", "a quota that admits only a part of a group"};
    for (const Wanted& each : gang.AllPods()) gangs_left_over_[each.pod_class] = why;
  }
  placements_of_gangs_ = log_.size();
}

// The expanders choose by what one group takes, and the best pool then takes all that it can.
void NodeAdder::GrowForGang(const GangTree& gang, GangPlacer& placer, int64_t& left) {
  std::vector<scaling::Option> options;
  for (size_t pool = 0; pool < pools_.size() && left > 0 && !should_stop_(); ++pool) {
    const int32_t nodes = AddForGroup(gang, placer, pool, /*keeps=*/false);
    if (nodes == 0) continue;
    scaling::Option& option = options.emplace_back(EmptyOptionFor(pool));
    option.nodes = nodes;
    for (const auto& [id, pods] : gang.AllPods()) option.Add(trial_[id].footprint, pods);
  }
  for (const size_t pool : Ranked(std::move(options))) {
    while (left > 0 && AddForGroup(gang, placer, pool, /*keeps=*/true) > 0) {
      --left;
      left -= placer.Place(gang, left, nodes_);
    }
  }
}

int32_t NodeAdder::AddForGroup(const GangTree& gang, GangPlacer& placer, size_t pool, bool keeps) {
  const std::vector<Wanted> pods = gang.AllPods();
  const Labels labels = pools_[pool].node_template.node.labels.Unpacked();
  if (std::ranges::none_of(
          pods, [&](const Wanted& each) { return HasRoomOnNew(each.pod_class, pool); }) ||
      !std::ranges::all_of(gang.topology_keys,
                           [&](const std::string& key) { return labels.contains(key); })) {
    return 0;
  }
  const bool is_on_one_node = std::ranges::count(gang.topology_keys, kHostnameLabel) > 0;
  const int64_t most = std::min<int64_t>(Headroom(pool), is_on_one_node ? 1 : gang.Size());
  std::vector<Slot> domain = placer.BesideNew(gang, pool, nodes_);
  GangPlacer::Attempt attempt(placer);
  for (int32_t added = 1; added <= most && !should_stop_(); ++added) {
    domain.push_back(trial_.AddNode(pool));
    ++tried_nodes_;
    if (placer.Place(gang, 1, domain) == 0) continue;
    if (!keeps) return added;
    attempt.Keep();
    tried_nodes_ -= added;
    sizes_[pool] += added;
    totals_.Count(pools_[pool].node_template.node, added);
    nodes_.insert(nodes_.end(), domain.end() - added, domain.end());
    return added;
  }
  return 0;
}

}  // namespace plimsoll::internal

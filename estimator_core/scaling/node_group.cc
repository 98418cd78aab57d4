#include "estimator_core/scaling/node_group.h"

#include <algorithm>

#include "estimator_core/base/errors.h"
#include "estimator_core/rules/scheduling/node_affinity.h"

namespace plimsoll::scaling {
namespace {

NodeSet NodesOf(const NodeIndex& index, const NodeGroup& group, ShouldStop should_stop) {
  if (group.node_selector && group.node_selector->empty()) return index.All();
  NodeAffinity terms = {{.on_name = {{.values = group.node_names}}}};
  if (group.node_selector) terms.push_back({.on_labels = *group.node_selector});
  return NodesMatchingAffinity(index, {.affinity = std::move(terms)}, should_stop);
}

}  // namespace

absl::StatusOr<std::vector<std::vector<Member>>> FindMembers(const Snapshot& snapshot,
                                                             absl::Span<const NodeGroup> groups,
                                                             ShouldStop should_stop) {
  std::vector<std::vector<Member>> members;
  std::vector<const NodeGroup*> group_of(snapshot.nodes->slots);
  for (const NodeGroup& group : groups) {
    std::vector<Member>& own = members.emplace_back();
    NodesOf(*snapshot.nodes, group, should_stop).ForEach([&](Slot slot) {
      own.push_back({slot, snapshot.stored_nodes.Find(slot)->get()});
    });
    if (should_stop()) return OutOfTime();
    for (const Member& member : own) {
      if (const NodeGroup* other = std::exchange(group_of[member.slot], &group)) {
        return absl::InvalidArgumentError(
            absl::StrCat("node ", Quoted(member.node->name), " is in two node groups, ",
                         Quoted(other->name), " and ", Quoted(group.name)));
      }
    }
  }
  return members;
}

bool HasTaint(const StoredNode& node, absl::string_view key) {
  return std::ranges::any_of(node.taints, [&](const Taint& taint) { return taint.key == key; });
}

}  // namespace plimsoll::scaling

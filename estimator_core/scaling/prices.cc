#include "estimator_core/scaling/prices.h"

#include <algorithm>

#include "estimator_core/base/errors.h"

namespace plimsoll::internal {
namespace {

struct NodeKind {
  std::string instance_type;
  double cores = 0;
};

NodeKind KindOfNode(const StoredNode& node) {
  constexpr double kBytesWorthACore = 4.0 * (1 << 30);
  return {std::string(InstanceTypeOf(node.labels)),
          static_cast<double>(AmountOf(node.capacity, kCpu)) / 1000 +
              static_cast<double>(AmountOf(node.capacity, kMemory)) / kBytesWorthACore};
}

// By its template, and otherwise by the member in the middle. Unset if it has neither.
std::optional<NodeKind> KindOfGroup(const scaling::NodeGroup& group,
                                    const std::vector<scaling::Member>& members) {
  std::vector<NodeKind> kinds;
  kinds.reserve(members.size());
  for (const scaling::Member& member : members) kinds.push_back(KindOfNode(*member.node));
  std::ranges::sort(kinds, {},
                    [](const NodeKind& each) { return std::tie(each.instance_type, each.cores); });
  std::optional<NodeKind> kind;
  if (!kinds.empty()) kind = kinds[kinds.size() / 2];
  if (!group.node_template || (kind && group.template_is_fallback)) return kind;
  Node node = *group.node_template;
  node.capacity.FillFrom(node.allocatable);
  for (const Requirement& each : group.node_selector.value_or(LabelSelector())) {
    if (each.op == SelectorOperator::kIn && each.values.size() == 1)
      node.labels.emplace(each.key, each.values[0]);
  }
  NodeKind own = KindOfNode(StoredOf(node));
  if (own.instance_type.empty() && kind) own.instance_type = kind->instance_type;
  return own;
}

}  // namespace

absl::string_view InstanceTypeOf(const PackedLabels& labels) {
  return labels.Find("node.kubernetes.io/instance-type")
      .value_or(labels.Find("beta.kubernetes.io/instance-type").value_or(""));
}

absl::StatusOr<Prices> AssignPrices(const Snapshot& snapshot,
                                    const std::map<std::string, double>& by_type, bool needs_all,
                                    std::vector<scaling::NodeGroup>& groups,
                                    ShouldStop should_stop) {
  const auto has_price = [](const scaling::NodeGroup& group) {
    return group.hourly_price.has_value();
  };
  const bool has_any = !by_type.empty() || std::ranges::any_of(groups, has_price);
  if (!has_any && !needs_all) return Prices::kNone;
  if (std::ranges::all_of(groups, has_price)) return Prices::kAll;
  PLIMSOLL_ASSIGN_OR_RETURN(const auto members,
                            scaling::FindMembers(snapshot, groups, should_stop));
  Prices prices = has_any ? Prices::kAll : Prices::kInCores;
  for (size_t i = 0; i < groups.size(); ++i) {
    scaling::NodeGroup& group = groups[i];
    const std::optional<NodeKind> kind =
        group.hourly_price ? std::nullopt : KindOfGroup(group, members[i]);
    if (!kind) continue;
    const auto listed = by_type.find(kind->instance_type);
    if (!has_any || listed != by_type.end()) {
      group.hourly_price = has_any ? listed->second : kind->cores;
    } else if (needs_all) {
      return absl::InvalidArgumentError(absl::StrCat(
          "node group ", Quoted(group.name), " has no price, though others are given; ",
          kind->instance_type.empty()
              ? "give it an hourlyPrice"
              : "give one for its instance type, " + Quoted(kind->instance_type)));
    } else {
      prices = Prices::kSome;
    }
  }
  return prices;
}

}  // namespace plimsoll::internal

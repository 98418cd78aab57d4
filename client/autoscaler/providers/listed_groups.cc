#include "client/autoscaler/providers/listed_groups.h"

#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "estimator_core/base/errors.h"

namespace plimsoll::autoscaler {
namespace {

// 0 if the node does not bear the name. Otherwise the surer, the higher.
size_t Likeness(const NodeView& node, absl::string_view group) {
  constexpr size_t kById = 1 << 20;
  // On GCE a group is named by its URL.
  const absl::string_view name = group.substr(group.rfind('/') + 1);
  for (const absl::string_view part : absl::StrSplit(node.provider_id, '/', absl::SkipEmpty())) {
    if (absl::EqualsIgnoreCase(part, name)) return kById;
  }
  if (absl::StartsWith(node.name(), absl::StrCat(name, absl::EndsWith(name, "vmss") ? "" : "-")))
    return 1 + name.size();
  return std::ranges::any_of(node.object.metadata().labels(),
                             [&](const auto& label) { return label.second == name; })
             ? 1
             : 0;
}

class ListedGroups final : public Provider {
 public:
  explicit ListedGroups(kube::NodeGroups groups) : groups_(std::move(groups)) {}

  absl::StatusOr<Listing> List(const Nodes& nodes, absl::Time /*now*/) override {
    PLIMSOLL_ASSIGN_OR_RETURN(const auto rules, kube::ConvertNodeGroups(groups_));
    Listing listing;
    for (const v1::NodeGroup& spec : groups_) listing.groups.push_back({.spec = spec});
    for (const NodePointer& node : nodes) {
      if (const std::optional<size_t> home = HomeOf(*node, rules))
        listing.groups[*home].instances.push_back({.id = node->name(), .node = node});
    }
    for (Group& group : listing.groups) {
      const auto members = static_cast<int32_t>(group.instances.size());
      group.spec.set_target_size(std::max(members, group.spec.target_size()));
      if (members == 0 && !group.spec.has_node_template())
        listing.warnings.push_back("no node belongs to node group " + Quoted(group.name()));
    }
    return listing;
  }

  absl::Status Resize(const Group& /*group*/, int32_t /*change*/) override { return Refusal(); }
  absl::Status Delete(const Group& /*group*/, const Instance& /*instance*/) override {
    return Refusal();
  }

 private:
  static absl::Status Refusal() { return absl::UnimplementedError("no provider is behind it"); }

  static std::optional<size_t> HomeOf(const NodeView& node,
                                      const std::vector<scaling::NodeGroup>& rules) {
    const PackedLabels labels = PackedLabels::From(node.object.metadata().labels());
    std::optional<size_t> home;
    size_t best = 0;
    for (size_t i = 0; i < rules.size(); ++i) {
      const scaling::NodeGroup& rule = rules[i];
      if (rule.node_selector && labels.Match(*rule.node_selector)) return i;
      const size_t likeness =
          rule.node_selector || rule.node_template ? 0 : Likeness(node, rule.name);
      if (likeness > best) std::tie(home, best) = std::pair(i, likeness);
    }
    return home;
  }

  const kube::NodeGroups groups_;
};

}  // namespace

std::unique_ptr<Provider> NewListedGroups(kube::NodeGroups groups) {
  return std::make_unique<ListedGroups>(std::move(groups));
}

}  // namespace plimsoll::autoscaler

#include "estimator_core/scaling/up/node_pool.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "estimator_core/rules/missing.h"
#include "estimator_core/rules/scheduling/eligible_nodes.h"
#include "estimator_core/scaling/roster.h"

namespace plimsoll::internal {
namespace {

using scaling::Member;
using scaling::NodeGroup;

using Role = StoredSpec::Role;

// Fills in what every kubelet reports, and the labels that make a node a member.
StoredNode Completed(Node node, const NodeGroup& group, const Member* model) {
  for (const Requirement& each : group.node_selector.value_or(LabelSelector())) {
    if (each.op == SelectorOperator::kIn && each.values.size() == 1)
      node.labels.emplace(each.key, each.values[0]);
  }
  for (const auto& [key, usual] :
       {std::pair("kubernetes.io/os", "linux"), std::pair("kubernetes.io/arch", "amd64")})
    node.labels.emplace(key,
                        model != nullptr ? model->node->labels.Find(key).value_or(usual) : usual);
  if (model != nullptr) {
    model->node->labels.ForEach([&](const PackedLabels::Label& label) {
      if (absl::StartsWith(label.first, kNodeFact)) node.labels.emplace(label);
    });
  }
  constexpr int64_t kDefaultMaxPods = 110;
  if (!node.allocatable.Has(kPods)) node.allocatable[kPods] = Quantity::FromUnits(kDefaultMaxPods);
  node.capacity.FillFrom(node.allocatable);
  return StoredOf(node);
}

StoredNode AsNew(StoredNode node, const NodeGroup& group, const TaintKeys& taints) {
  Labels labels = node.labels.Unpacked();
  // Such a label is the one node's own, and no volume or pod that asks for it can use another.
  const auto is_own = [&](const auto& label) {
    return label.second == node.name &&
           std::ranges::count(group.node_selector.value_or(LabelSelector()), label.first,
                              &Requirement::key) == 0;
  };
  if (!group.node_template || group.template_is_fallback) std::erase_if(labels, is_own);
  // With a space, so that it is no real node's.
  node.name = labels[kHostnameLabel] = "new node of " + group.name;
  node.labels = PackedLabels(labels);
  std::erase_if(node.taints, [&](const Taint& taint) { return taints.IsPassing(taint.key); });
  node.cordoned = false;
  return node;
}

NodeIndex IndexOf(const StoredNode& node) {
  NodeIndex index{.slots = kSlotsPerBlock};
  index.present.Insert(0);
  for (const auto& [key, value] : node.labels.Unpacked()) index.AddLabel({}, 0, key, value);
  for (const Taint& taint : node.taints) index.by_taint[taint].Insert(0);
  return index;
}

// A member's own pod comes before its DaemonSet's template, since webhooks may have added to it.
std::vector<StoredPod> DaemonsOn(const StoredNode& node, const Snapshot& snapshot,
                                 const Member* model, std::vector<std::string>& not_modelled) {
  std::vector<StoredPod> daemons;
  std::map<std::pair<std::string, std::string>, const StoredPod*> running;
  for (const StoredPod& pod :
       model != nullptr ? snapshot.PodsOn(model->slot) : absl::Span<const StoredPod>()) {
    if (pod.spec->role == Role::kOrdinary) continue;
    const std::optional<Owner>& owner = pod.spec->controller;
    if (owner && FindKind(owner->group, owner->kind) == Kind::kDaemonSet &&
        snapshot.Lists(Kind::kDaemonSet)) {
      running[{pod.identity->name_space, owner->name}] = &pod;
    } else if (!pod.identity->terminating) {
      daemons.push_back(pod);
    }
  }
  NoteIfHidden(snapshot, Kind::kDaemonSet, not_modelled);
  const NodeIndex index = IndexOf(node);
  snapshot.All<DaemonSet>().ForEach([&](const DaemonSet& set) {
    const auto own = running.find({set.name_space, set.name});
    if (!set.pod) {
      not_modelled.push_back(
          absl::StrCat("DaemonSet ", Quoted(set.name), ", which cannot be read"));
      if (own != running.end()) daemons.push_back(*own->second);
      return;
    }
    AdmittedPod pod = Admit(snapshot, set.name_space, *set.pod);
    if (!pod.spec.node_name.empty() || !EligibleNodes(index, pod.spec.constraints).Contains(0))
      return;
    if (!pod.spec.resource_claims.empty())
      not_modelled.push_back(
          absl::StrCat("the devices that DaemonSet ", Quoted(set.name), " claims on new nodes"));
    daemons.push_back(StoredOf(Pod{.profile = std::move(pod.profile),
                                   .requests = pod.shape.requests,
                                   .spec = {.role = Role::kDaemon}}));
    const auto covers = [&](const auto& need) {
      return AmountOf(own->second->spec->footprint, need.first) >= need.second;
    };
    if (own != running.end() && std::ranges::all_of(daemons.back().spec->footprint, covers))
      daemons.back() = *own->second;
  });
  return daemons;
}

void CountNodes(const std::vector<Member>& members, const Roster& roster, NodePool& pool) {
  for (const Member& member : members) {
    if (roster.IsStarting(member)) pool.starting.push_back(member.slot);
  }
  const auto registered = static_cast<int32_t>(members.size());
  pool.size = std::max(registered, pool.group->target_size.value_or(0));
  pool.unregistered = pool.size - registered;
  pool.upcoming =
      pool.group->upcoming.value_or(std::max(pool.unregistered - pool.group->overdue, 0) +
                                    static_cast<int32_t>(pool.starting.size()));
}

}  // namespace

std::optional<NodePool> NodePoolFor(const Snapshot& snapshot, const NodeGroup& group,
                                    const std::vector<Member>& members, absl::Time now,
                                    std::vector<std::string>& not_modelled,
                                    const TaintKeys& taints) {
  const Roster roster(snapshot, group, members, taints, now);
  const Member* model = roster.model();
  if (model == nullptr && !group.node_template) return std::nullopt;
  NodePool pool{.group = &group};
  CountNodes(members, roster, pool);
  for (const Member& member : members) pool.members.push_back(member.slot);
  NodeTemplate& node_template = pool.node_template;
  node_template.node =
      AsNew(roster.common() ? *roster.common() : Completed(*group.node_template, group, model),
            group, taints);
  if (model != nullptr) node_template.like = model->node->name;
  node_template.slices = group.resource_slices;
  if (model != nullptr && (node_template.slices.empty() || roster.common())) {
    const auto own = snapshot.All<ResourceSlice>().Under(model->node->name);
    if (!own.empty() && (node_template.slices.empty() || group.template_is_fallback))
      node_template.slices.assign(own.begin(), own.end());
  }
  pool.daemons = DaemonsOn(node_template.node, snapshot, model, not_modelled);
  node_template.free = node_template.node.allocatable;
  for (auto& [resource, free] : node_template.free) {
    for (const StoredPod& daemon : pool.daemons)
      free -= std::min(free, AmountOf(daemon.spec->footprint, resource));
  }
  return pool;
}

std::string UnknownLabelFor(Trial& trial, ClassId id, const NodePool& pool, size_t position) {
  const Slot slot = trial.added().SlotOfTemplate(position);
  // The other rules keep a pod off a node without their label.
  for (const DomainRule& rule : trial.RulesOf(id)) {
    const std::vector<int32_t>& domain_of = rule.topology->domain_of;
    if (rule.type != DomainRule::Type::kAvoid || domain_of[slot] != Topology::kNone ||
        rule.topology->domains == 0)
      continue;
    const auto has_label = [&](Slot member) { return domain_of[member] != Topology::kNone; };
    if (pool.members.empty() || std::ranges::any_of(pool.members, has_label))
      return rule.reason.subject;
  }
  for (const Gang& gang : trial.PodOf(id).spec.gangs) {
    for (const std::string& key : gang.topology_keys) {
      const auto differs = [&](Slot member) {
        return trial.NodeAt(member).labels.Find(key) != trial.NodeAt(slot).labels.Find(key);
      };
      if (key != kHostnameLabel && std::ranges::any_of(pool.members, differs)) return key;
    }
  }
  return "";
}

}  // namespace plimsoll::internal

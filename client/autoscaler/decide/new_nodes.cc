#include "client/autoscaler/decide/new_nodes.h"

#include <google/protobuf/util/message_differencer.h>

#include <algorithm>

#include "estimator_core/scaling/gpus.h"
#include "estimator_core/scaling/node_group.h"

namespace plimsoll::autoscaler {
namespace {

NodePointer AsUnready(NodeView node) {
  node.condition.ready = false;
  return std::make_shared<NodeView>(std::move(node));
}

bool OffersGpus(const k8s::Node& node) {
  const auto& amounts =
      node.status().allocatable().empty() ? node.status().capacity() : node.status().allocatable();
  return std::ranges::any_of(amounts, [](const auto& each) {
    return internal::IsGpu(each.first) && each.second.string() != "0";
  });
}

bool HasGpuLabel(const k8s::Node& node) {
  return std::ranges::any_of(internal::kGpuTypeLabels, [&](const char* key) {
    return node.metadata().labels().count(key) > 0;
  });
}

}  // namespace

NodePointer UnlessStarting(const NodePointer& node, const internal::TaintKeys& taints) {
  const bool is_starting = std::ranges::any_of(node->object.spec().taints(), [&](const auto& each) {
    return taints.IsOfStartup(each.key());
  });
  return is_starting ? AsUnready(*node) : node;
}

void AwaitSetUp(const Policy& policy, absl::Time now, Group& group) {
  const bool expects_gpus = OffersGpus(group.spec.node_template()) ||
                            std::ranges::any_of(group.instances, [](const Instance& each) {
                              return each.node && OffersGpus(each.node->object);
                            });
  for (Instance& instance : group.instances) {
    if (!instance.node) continue;
    const NodeView& node = *instance.node;
    const bool is_young =
        absl::FromUnixSeconds(node.condition.created) + policy.max_node_startup_time > now;
    const bool lacks_gpus =
        is_young && (expects_gpus || HasGpuLabel(node.object)) && !OffersGpus(node.object);
    instance.node = lacks_gpus ? AsUnready(node) : UnlessStarting(instance.node, policy.taints);
  }
}

void RememberAMember(const std::vector<Instance>& members, const internal::TaintKeys& taints,
                     absl::Time now, GroupMemory& memory, v1::NodeGroup& spec) {
  using google::protobuf::util::MessageDifferencer;
  // A file's template is meant to be used as it is.
  if (spec.has_node_selector()) return;
  if (spec.has_node_template()) memory.last_template = spec.node_template();
  if (memory.last_template) *spec.mutable_node_template() = *memory.last_template;
  spec.set_template_is_fallback(true);
  // Providers give each template a new name.
  k8s::Node given = spec.node_template();
  given.mutable_metadata()->clear_name();
  given.mutable_metadata()->mutable_labels()->erase("kubernetes.io/hostname");

  // A group's last node is often its odd one. So the newest is kept as it was at its best.
  const auto rank = [&](const k8s::Node& node) {
    const auto is_lasting = [&](const auto& taint) { return !taints.IsPassing(taint.key()); };
    return std::tuple(OffersGpus(node), node.metadata().creation_timestamp().seconds(),
                      -std::ranges::count_if(node.spec().taints(), is_lasting));
  };
  if (!MessageDifferencer::Equals(given, memory.template_then)) memory.last_member.reset();
  for (const Instance& member : members) {
    const NodeView& node = *member.node;
    if (!node.condition.ready || node.object.spec().unschedulable() || node.IsToBeDeleted() ||
        absl::FromUnixSeconds(node.condition.ready_since) + scaling::kSettleTime > now ||
        (OffersGpus(given) && !OffersGpus(node.object))) {
      continue;
    }
    if (!memory.last_member || rank(node.object) >= rank(*memory.last_member))
      memory.last_member = node.object;
  }
  memory.template_then = std::move(given);
  if (memory.last_member) *spec.mutable_node_template() = *memory.last_member;
}

}  // namespace plimsoll::autoscaler

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "estimator_core/rules/scheduling/taints.h"
#include "estimator_core/rules/table.h"

namespace plimsoll::internal {
namespace {

// A node counts only if it has the keys of all the pod's constraints. A cordon does not matter.
NodeSet CountedNodes(const RuleContext& context, const PodTemplate& pod,
                     const SpreadConstraint& spread) {
  NodeSet nodes = context.present();
  for (const SpreadConstraint& each : pod.spread) {
    NodeSet labelled = context.index().None();
    labelled.Add(context.index().Labelled(each.topology_key).all);
    nodes.KeepOnly(labelled);
  }
  if (spread.honors_node_affinity) nodes.KeepOnly(context.NodesMatching(pod.constraints));
  if (spread.honors_taints)
    nodes.Remove(NodesBarredByTaints(context.index(), pod.constraints.tolerations));
  return nodes;
}

DomainRule RuleFor(RuleContext& context, const AdmittedPod& pod, const SpreadConstraint& spread) {
  DomainRule rule(DomainRule::Type::kSpread,
                  {"topologySpread", spread.topology_key,
                   absl::StrCat("topology spread over ", spread.topology_key, " with maxSkew ",
                                spread.max_skew)},
                  context.ByLabel(spread.topology_key));
  rule.max_skew = spread.max_skew;
  rule.min_domains = spread.min_domains;
  rule.honors_taints = spread.honors_taints;
  rule.counted_nodes = CountedNodes(context, pod.spec, spread);
  rule.exists.resize(rule.topology->domains);
  rule.counted_nodes.ForEach([&](Slot slot) {
    // Most are set already, and a look is far cheaper than a store.
    if (auto exists = rule.exists[rule.topology->domain_of[slot]]; !exists) exists = true;
  });
  rule.floor_is_zero = std::ranges::count(rule.exists, true) < spread.min_domains;
  if (rule.floor_is_zero && spread.min_domains > 1) {
    absl::StrAppend(&rule.reason.message, " and fewer domains than minDomains ",
                    spread.min_domains);
  }

  const auto is_selected = [&](const PodProfile& other) {
    return spread.selector && other.name_space == pod.profile.name_space &&
           context.Selects(*spread.selector, other.labels);
  };
  // kube-scheduler counts no bound pod for an empty selector.
  const auto is_counted = [&](const PodProfile& other) {
    return is_selected(other) && !other.terminating && !spread.selector->empty();
  };
  const PodGroups* groups = context.snapshot().pods.by_namespace.Find(pod.profile.name_space);
  if (groups != nullptr && spread.selector) {
    groups->ForEachThatMayMatch(*spread.selector, [&](const PodGroup& group) {
      if (is_counted(*group.profile)) context.Count(group, rule);
    });
  }
  for (const auto& [nominee, slot] : context.NomineesAhead(pod.priority)) {
    if (is_selected(nominee->profile) && rule.counted_nodes.Contains(slot)) ++rule.nominated[slot];
  }
  context.CountNewPodsIn(pod.profile.name_space, is_counted, rule);
  rule.counts_self = is_selected(pod.profile);
  rule.FindLowest();
  return rule;
}

void SpreadOverDomains(RuleContext& context, const AdmittedPod& pod, Constraints& out) {
  for (const SpreadConstraint& spread : pod.spec.spread) {
    if (!context.HasStopped()) out.rules.push_back(RuleFor(context, pod, spread));
  }
}

}  // namespace

SchedulingRule TopologySpreadRule() {
  return {.constrain = SpreadOverDomains, .eviction_lifts = true};
}

}  // namespace plimsoll::internal

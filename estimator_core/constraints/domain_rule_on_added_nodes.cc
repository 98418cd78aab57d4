// How a DomainRule follows the nodes that a trial adds.

#include <algorithm>
#include <utility>

#include "estimator_core/constraints/domain_rule.h"
#include "estimator_core/resources/saturating.h"

namespace plimsoll {

using internal::AddedNodes;

void DomainRule::Follow(AddedNodes& nodes, bool is_per_node, std::vector<int64_t> daemons) {
  topology = &nodes.Follow(*topology, is_per_node);
  growth = {.next_slot = nodes.first(), .daemons = std::move(daemons)};
  growth.may_outdate = !growth.daemons.empty() || (is_spread() && is_per_node);
  if (is_spread()) DropDomainsOfTemplates(nodes);
}

// The rule was made as if the templates were nodes, but a domain exists only once it has a node.
void DomainRule::DropDomainsOfTemplates(const AddedNodes& nodes) {
  const std::vector<int32_t>& domain_of = topology->domain_of;
  int32_t dropped = 0;
  for (Slot slot = nodes.first_template(); slot < nodes.first(); ++slot) {
    if (!counted_nodes.Contains(slot) || !exists[domain_of[slot]]) continue;
    exists[domain_of[slot]] = false;
    dropped += topology->is_per_node ? 0 : 1;
  }
  for (Slot slot = 0; slot < nodes.first_template() && dropped > 0; ++slot) {
    if (!counted_nodes.Contains(slot) || exists[domain_of[slot]]) continue;
    exists[domain_of[slot]] = true;
    --dropped;
  }
  growth.may_outdate |= dropped > 0;
  FindLowest();
  floor_is_zero = existing_domains < min_domains;
}

void DomainRule::TakeIn(const AddedNodes& nodes) {
  const Slot first = std::exchange(growth.next_slot, nodes.end());
  const bool picks_nodes = !counted_nodes.words().empty();
  counts.resize(topology->domains);
  if (!picks_nodes && growth.daemons.empty()) return;
  if (picks_nodes) counted_nodes.Grow(nodes.end());
  if (is_spread()) exists.resize(topology->domains);
  for (Slot slot = first; slot < nodes.end(); ++slot) {
    if (picks_nodes) {
      if (!counted_nodes.Contains(nodes.OriginOf(slot))) continue;
      counted_nodes.Insert(slot);
    }
    if (!growth.daemons.empty() && growth.daemons[nodes.TemplateOf(slot)] > 0) {
      Count(slot, growth.daemons[nodes.TemplateOf(slot)]);
      growth.has_outdated |= growth.highest > 0 && (!topology->is_per_node || is_join());
    }
    if (!is_spread()) continue;
    const int32_t domain = topology->domain_of[slot];
    if (!exists[domain]) AddDomain(domain);
    if (!growth.expected_domains.empty()) std::erase(growth.expected_domains, domain);
  }
}

bool DomainRule::AllowsNew(const AddedNodes& nodes, size_t node_template) const {
  const int32_t domain = topology->domain_of[nodes.SlotOfTemplate(node_template)];
  if (domain == Topology::kNone) return type == Type::kAvoid;
  const int64_t count =
      counts[domain] + (growth.daemons.empty() ? 0 : growth.daemons[node_template]);
  if (is_join()) return count > 0 || open;
  if (!is_spread()) return count < most_pods;
  int64_t floor = Floor();
  if (!exists[domain] && existing_domains + 1 >= min_domains)
    floor = existing_domains == 0 ? count : std::min(lowest, count);
  return count + (counts_self ? 1 : 0) - floor <= max_skew;
}

int64_t DomainRule::MostPerNewNode() const {
  if (!limits_own() || !topology->is_per_node) return kMaxCount;
  if (!is_spread()) return 1;
  return existing_domains == 0 ? kMaxCount : Floor() + max_skew;
}

int64_t DomainRule::MostPerTemplate() const {
  return limits_own() && !topology->is_per_node && !is_spread() ? most_pods : kMaxCount;
}

void DomainRule::NotePlacement(Slot slot) {
  growth.highest = std::max<int64_t>(growth.highest, 1);
  if (!is_spread()) return;
  int64_t count = counts[topology->domain_of[slot]] + (counts_self ? 1 : 0);
  if (!nominated.empty() && nominated.contains(slot)) count += nominated.at(slot);
  growth.highest = std::max(growth.highest, count);
}

bool DomainRule::HasOutdatedPlacements(const AddedNodes& nodes) {
  if (growth.may_outdate) CatchUp(nodes);
  return growth.has_outdated;
}

void DomainRule::ExpectZoneOf(const AddedNodes& nodes, size_t node_template) {
  const Slot slot = nodes.SlotOfTemplate(node_template);
  if (!is_spread() || topology->is_per_node || !counts_own || growth.highest > max_skew ||
      !counted_nodes.Contains(slot) || exists[topology->domain_of[slot]]) {
    return;
  }
  AddDomain(growth.expected_domains.emplace_back(topology->domain_of[slot]));
}

void DomainRule::StartOver(const AddedNodes& nodes) {
  CatchUp(nodes);
  growth.highest = 0;
  growth.has_outdated = false;
  if (growth.expected_domains.empty()) return;
  for (const int32_t domain : std::exchange(growth.expected_domains, {})) exists[domain] = false;
  FindLowest();
  floor_is_zero = existing_domains < min_domains;
}

}  // namespace plimsoll

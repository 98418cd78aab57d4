// The total does not depend on the order of placing when:
// - "avoid" rules cap single nodes, but for at most one that caps larger domains;
// - at most one spread rule applies, and each of those domains lies within one of its own. The
//   emptiest domain then ends at the least that any can reach, and the others up to the skew above;
// - or, with neither, the pods must all join the first, and every domain holds as many.

#include "estimator_core/packing/domain_count.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <vector>

#include "estimator_core/resources/saturating.h"

namespace plimsoll::internal {
namespace {

using Type = DomainRule::Type;
using Caps = std::vector<int32_t>;

int64_t Sum(const Caps& caps) { return std::accumulate(caps.begin(), caps.end(), int64_t{0}); }

bool SeparatesAllNodes(const DomainRule& rule, const Caps& caps) {
  std::vector<uint8_t> seen(rule.topology->domains);
  for (Slot slot = 0; slot < caps.size(); ++slot) {
    const int32_t domain = rule.topology->domain_of[slot];
    if (caps[slot] == 0 || domain == Topology::kNone) continue;
    if (seen[domain]++ > 0) return false;
  }
  return true;
}

// Leaves each domain one pod. False if one spans several domains of `spread`, which may be null.
bool CapDomains(const DomainRule& avoid, const DomainRule* spread, Caps& caps) {
  std::vector<std::optional<Slot>> chosen(avoid.topology->domains);
  for (Slot slot = 0; slot < caps.size(); ++slot) {
    const int32_t domain = avoid.topology->domain_of[slot];
    if (caps[slot] == 0 || domain == Topology::kNone) continue;
    if (!chosen[domain]) chosen[domain] = slot;
    caps[slot] = chosen[domain] == slot ? 1 : 0;
    if (spread != nullptr &&
        spread->topology->domain_of[slot] != spread->topology->domain_of[*chosen[domain]]) {
      return false;
    }
  }
  return true;
}

int64_t CountSpread(const DomainRule& spread, const Caps& caps) {
  std::vector<int64_t> room(spread.topology->domains);
  for (Slot slot = 0; slot < caps.size(); ++slot) {
    if (caps[slot] > 0) room[spread.topology->domain_of[slot]] += caps[slot];
  }
  int64_t floor = spread.floor_is_zero ? 0 : kMaxAmount / 2;
  for (size_t domain = 0; domain < room.size(); ++domain) {
    if (spread.exists[domain]) floor = std::min(floor, spread.counts[domain] + room[domain]);
  }
  int64_t total = 0;
  for (size_t domain = 0; domain < room.size(); ++domain) {
    total += std::clamp<int64_t>(floor + spread.max_skew - spread.counts[domain], 0, room[domain]);
  }
  return total;
}

// Unset if it depends on where the first pod goes.
std::optional<int64_t> CountJoined(const std::vector<const DomainRule*>& joins, const Caps& caps,
                                   int32_t limit) {
  std::map<std::vector<int32_t>, int64_t> room;
  std::vector<int32_t> domains(joins.size());
  for (Slot slot = 0; slot < caps.size(); ++slot) {
    if (caps[slot] == 0) continue;
    for (size_t i = 0; i < joins.size(); ++i) domains[i] = joins[i]->topology->domain_of[slot];
    room[domains] += caps[slot];
  }
  int64_t least = room.empty() ? 0 : kMaxAmount;
  int64_t most = 0;
  for (const auto& [where, count] : room) {
    least = std::min(least, count);
    most = std::max(most, count);
  }
  return least == most || least >= limit ? std::optional(least) : std::nullopt;
}

struct SortedRules {
  std::vector<const DomainRule*> node_avoids;
  const DomainRule* wide_avoid = nullptr;
  const DomainRule* spread = nullptr;
  std::vector<const DomainRule*> open_joins;
  // These cap the pods of the whole cluster.
  std::vector<const DomainRule*> totals;
};

// Unset if they are not of a form that this file can count.
std::optional<SortedRules> Sort(absl::Span<const DomainRule* const> rules, const Caps& caps) {
  SortedRules sorted;
  for (const DomainRule* each : rules) {
    const DomainRule& rule = *each;
    if (rule.type == Type::kJoin) {
      // Once a domain has a counted pod, new ones open no other.
      if (rule.open) sorted.open_joins.push_back(&rule);
    } else if (rule.type == Type::kSpread) {
      if (sorted.spread != nullptr || !rule.nominated.empty()) return std::nullopt;
      sorted.spread = &rule;
    } else if (rule.most_pods != 1) {
      sorted.totals.push_back(&rule);
    } else if (SeparatesAllNodes(rule, caps)) {
      sorted.node_avoids.push_back(&rule);
    } else if (sorted.wide_avoid == nullptr || sorted.wide_avoid->topology == rule.topology) {
      sorted.wide_avoid = &rule;
    } else {
      return std::nullopt;
    }
  }
  if (!sorted.open_joins.empty() && (sorted.wide_avoid != nullptr || sorted.spread != nullptr))
    return std::nullopt;
  return sorted;
}

}  // namespace

std::optional<Filling> CountByDomain(const PodClass& pods,
                                     absl::Span<const DomainRule* const> all_rules,
                                     const Room& room, int32_t limit) {
  Caps caps;
  int64_t total = room.Count(pods, &caps);
  const std::optional<SortedRules> rules = Sort(all_rules, caps);
  if (!rules) return std::nullopt;
  Filling filling{.exact = true};
  const auto lower_to = [&](int64_t count, const DomainRule& rule) {
    if (count < total && count < limit) filling.stopped_by = rule.reason;
    total = count;
  };

  for (const DomainRule* avoid : rules->node_avoids) {
    for (Slot slot = 0; slot < caps.size(); ++slot)
      caps[slot] =
          std::min(caps[slot], avoid->topology->domain_of[slot] == Topology::kNone ? kMaxCount : 1);
    lower_to(Sum(caps), *avoid);
  }
  if (!rules->open_joins.empty()) {
    const std::optional<int64_t> joined = CountJoined(rules->open_joins, caps, limit);
    if (!joined) return std::nullopt;
    lower_to(*joined, *rules->open_joins.front());
  }
  if (rules->wide_avoid != nullptr) {
    if (!CapDomains(*rules->wide_avoid, rules->spread, caps)) return std::nullopt;
    lower_to(Sum(caps), *rules->wide_avoid);
  }
  if (rules->spread != nullptr) lower_to(CountSpread(*rules->spread, caps), *rules->spread);
  for (const DomainRule* cap : rules->totals)
    lower_to(std::clamp<int64_t>(cap->most_pods - cap->counts[0], 0, total), *cap);
  filling.sets = std::min(limit, ClampToCount(total));
  return filling;
}

}  // namespace plimsoll::internal

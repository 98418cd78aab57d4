#include "estimator_core/constraints/domain_rule.h"

#include <algorithm>
#include <utility>

namespace plimsoll {

void DomainRule::FindLowest() {
  domains_at_lowest = existing_domains = 0;
  for (size_t domain = 0; domain < exists.size(); ++domain) {
    if (!exists[domain]) continue;
    ++existing_domains;
    if (domains_at_lowest == 0 || counts[domain] < lowest) {
      lowest = counts[domain];
      domains_at_lowest = 0;
    }
    if (counts[domain] == lowest) ++domains_at_lowest;
  }
}

bool DomainRule::KeepsSkew(Slot slot, int32_t domain) const {
  const int64_t with_pod = counts[domain] + (counts_self ? 1 : 0);
  if (with_pod - Floor() > max_skew) return false;
  if (nominated.empty()) return true;
  const auto waiting = nominated.find(slot);
  if (waiting == nominated.end()) return true;

  // It must also hold with the node's nominated pods, which may lift the emptiest domain.
  int64_t floor = floor_is_zero ? 0 : counts[domain] + waiting->second;
  for (size_t other = 0; other < exists.size(); ++other) {
    if (exists[other] && std::cmp_not_equal(other, domain)) floor = std::min(floor, counts[other]);
  }
  return with_pod + waiting->second - floor <= max_skew;
}

void DomainRule::Count(Slot slot, int64_t change) {
  const int32_t domain = topology->domain_of[slot];
  if (counted_nodes.words().empty() ? domain == Topology::kNone : !counted_nodes.Contains(slot))
    return;
  counted_pods += change;
  open = may_start && counted_pods == 0;
  if (domain == Topology::kNone) return;

  const int64_t before = counts[domain];
  const int64_t after = counts[domain] += change;
  if (is_join() && before == 0) ++times_relaxed;
  if (!is_spread() || !exists[domain]) return;
  if (after < lowest) {
    lowest = after;
    domains_at_lowest = 1;
  } else if (after == lowest) {
    ++domains_at_lowest;
  } else if (before == lowest && --domains_at_lowest == 0) {
    FindLowest();
    ++times_relaxed;
  }
}

bool DomainRule::CountOn(Slot slot) {
  const uint32_t before = times_relaxed;
  Count(slot, 1);
  return times_relaxed != before;
}

void DomainRule::AddDomain(int32_t domain) {
  const int64_t count = counts[domain];
  exists[domain] = true;
  if (existing_domains++ == 0 || count < lowest) {
    lowest = count;
    domains_at_lowest = 0;
  }
  if (count == lowest) ++domains_at_lowest;
  floor_is_zero = existing_domains < min_domains;
  growth.has_outdated |= growth.highest - count > max_skew;
}

bool DomainRule::SetCounted(Slot slot, bool is_counted, const internal::AddedNodes& nodes) {
  if (counted_nodes.Contains(slot) == is_counted) return false;
  const int32_t domain = topology->domain_of[slot];
  if (is_counted) {
    counted_nodes.Insert(slot);
    if (!exists[domain]) AddDomain(domain);
    return true;
  }
  counted_nodes.Erase(slot);
  // It starts at the next node, since a whole zone is usually taken out in order of slot.
  for (Slot step = 1; step < nodes.end() && !topology->is_per_node; ++step) {
    const Slot other = (slot + step) % nodes.end();
    const bool is_node = other < nodes.first_template() || other >= nodes.first();
    if (is_node && topology->domain_of[other] == domain && counted_nodes.Contains(other))
      return true;
  }
  exists[domain] = false;
  floor_is_zero = --existing_domains < min_domains;
  if (counts[domain] == lowest && --domains_at_lowest == 0) FindLowest();
  return true;
}

int64_t DomainRule::KeyOf(Slot slot) const {
  constexpr int32_t kFewDomains = 64;
  const int32_t domain = topology->domain_of[slot];
  if (domain == Topology::kNone) return -1;
  return topology->is_per_node || topology->domains > kFewDomains ? counts[domain] : domain;
}

bool DomainRule::IsDynamic() const { return std::ranges::count(counts_class, true) > 0; }

}  // namespace plimsoll

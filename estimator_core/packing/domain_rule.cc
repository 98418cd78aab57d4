#include "estimator_core/packing/domain_rule.h"

#include <algorithm>
#include <utility>

namespace plimsoll {

void DomainRule::FindLowest() {
  domains_at_lowest = 0;
  for (size_t domain = 0; domain < exists.size(); ++domain) {
    if (!exists[domain]) continue;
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
  const auto waiting = nominated.find(slot);
  if (waiting == nominated.end()) return true;

  // It must also hold with the node's nominated pods, which may lift the emptiest domain.
  int64_t floor = floor_is_zero ? 0 : counts[domain] + waiting->second;
  for (size_t other = 0; other < exists.size(); ++other) {
    if (exists[other] && std::cmp_not_equal(other, domain)) floor = std::min(floor, counts[other]);
  }
  return with_pod + waiting->second - floor <= max_skew;
}

bool DomainRule::CountOn(Slot slot) {
  const int32_t domain = topology->domain_of[slot];
  if (domain == Topology::kNone) return false;
  if (type != Type::kSpread) {
    open = false;
    return ++counts[domain] == 1 && type == Type::kJoin;
  }
  if (!counted_nodes.Contains(slot)) return false;
  if (counts[domain]++ != lowest || --domains_at_lowest > 0) return false;
  FindLowest();
  return true;
}

bool DomainRule::IsDynamic() const { return std::ranges::count(counts_class, true) > 0; }

}  // namespace plimsoll

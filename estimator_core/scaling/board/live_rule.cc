#include "estimator_core/scaling/board/live_rule.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "estimator_core/resources/saturating.h"

namespace plimsoll::scaling {

LiveRule::LiveRule(DomainRule rule, NewNodes& nodes, Setting setting)
    : rule_(std::move(rule)), nodes_(nodes), setting_(std::move(setting)), seen_(nodes.first()) {
  rule_.topology = &nodes.Follow(*rule_.topology, setting_.is_per_node);
  rule_.open = false;
  may_be_upset_ = !setting_.daemons.empty() || (is_spread() && is_per_node());
  if (is_join())
    *setting_.total += std::accumulate(rule_.counts.begin(), rule_.counts.end(), int64_t{0});
  if (!is_spread()) return;
  DropPrototypesDomains();
  Recount();
}

void LiveRule::DropPrototypesDomains() {
  int32_t doubted = 0;
  for (Slot slot = nodes_.first_prototype(); slot < nodes_.first(); ++slot) {
    if (!rule_.counted_nodes.Contains(slot) || !rule_.exists[DomainOf(slot)]) continue;
    rule_.exists[DomainOf(slot)] = false;
    doubted += is_per_node() ? 0 : 1;
  }
  for (Slot slot = 0; slot < nodes_.first_prototype() && doubted > 0; ++slot) {
    if (!rule_.counted_nodes.Contains(slot) || rule_.exists[DomainOf(slot)]) continue;
    rule_.exists[DomainOf(slot)] = true;
    --doubted;
  }
  may_be_upset_ |= doubted > 0;
}

void LiveRule::Recount() {
  domains_ = static_cast<int32_t>(std::ranges::count(rule_.exists, true));
  rule_.floor_is_zero = domains_ < rule_.min_domains;
  rule_.FindLowest();
}

void LiveRule::AddDomain(int32_t domain) {
  const int64_t count = rule_.counts[domain];
  rule_.exists[domain] = true;
  if (domains_++ == 0 || count < rule_.lowest) {
    rule_.lowest = count;
    rule_.domains_at_lowest = 0;
  }
  if (count == rule_.lowest) ++rule_.domains_at_lowest;
  rule_.floor_is_zero = domains_ < rule_.min_domains;
  is_upset_ |= highest_ - count > rule_.max_skew;
}

void LiveRule::TakeInNodes() {
  const Slot first = std::exchange(seen_, nodes_.end());
  rule_.counts.resize(rule_.topology->domains);
  if (!is_spread() && setting_.daemons.empty()) return;
  if (is_spread()) {
    rule_.exists.resize(rule_.topology->domains);
    rule_.counted_nodes.Grow(seen_);
  }
  for (Slot slot = first; slot < seen_; ++slot) {
    const int32_t domain = DomainOf(slot);
    if (is_spread()) {
      if (!rule_.counted_nodes.Contains(nodes_.OriginOf(slot))) continue;
      rule_.counted_nodes.Insert(slot);
    }
    if (const int64_t daemons = DaemonsOn(nodes_.PoolOf(slot)); daemons > 0) {
      Count(slot, daemons);
      is_upset_ |= highest_ > 0 && (!is_per_node() || is_join());
    }
    if (!is_spread()) continue;
    if (!rule_.exists[domain]) AddDomain(domain);
    if (is_expecting()) std::erase(expected_, domain);
  }
}

bool LiveRule::AllowsNew(size_t pool) const {
  const Slot prototype = nodes_.PrototypeOf(pool);
  const int32_t domain = DomainOf(prototype);
  if (domain == Topology::kNone) return rule_.Allows(prototype);
  const int64_t daemons = DaemonsOn(pool);
  const int64_t count = rule_.counts[domain] + daemons;
  if (is_join()) return count > 0 || IsOpenOn(prototype);
  if (!is_spread()) return count == 0;

  int64_t floor = rule_.Floor();
  if (!rule_.exists[domain] && domains_ + 1 >= rule_.min_domains)
    floor = domains_ == 0 ? count : std::min(rule_.lowest, count);
  return count + (rule_.counts_self ? 1 : 0) - floor <= rule_.max_skew;
}

int64_t LiveRule::MostPerNode() const {
  if (!limits_own() || !is_per_node() || (is_spread() && domains_ == 0)) return kMaxCount;
  return is_spread() ? rule_.Floor() + rule_.max_skew : 1;
}

int64_t LiveRule::MostPerPool() const {
  return limits_own() && !is_per_node() && !is_spread() ? 1 : kMaxCount;
}

void LiveRule::Count(Slot slot, int64_t change) {
  const int32_t domain = DomainOf(slot);
  if (domain == Topology::kNone || (is_spread() && !rule_.counted_nodes.Contains(slot))) return;
  const int64_t before = rule_.counts[domain];
  const int64_t after = rule_.counts[domain] += change;
  if (is_join()) *setting_.total += change;
  if (!is_spread() || !rule_.exists[domain]) return;
  if (after < rule_.lowest) {
    rule_.lowest = after;
    rule_.domains_at_lowest = 1;
  } else if (after == rule_.lowest) {
    ++rule_.domains_at_lowest;
  } else if (before == rule_.lowest && --rule_.domains_at_lowest == 0) {
    rule_.FindLowest();
  }
}

void LiveRule::NoteUse(Slot slot) {
  highest_ = std::max<int64_t>(highest_, 1);
  if (!is_spread()) return;
  int64_t count = rule_.counts[DomainOf(slot)] + (rule_.counts_self ? 1 : 0);
  if (!rule_.nominated.empty() && rule_.nominated.contains(slot)) count += rule_.nominated.at(slot);
  highest_ = std::max(highest_, count);
}

void LiveRule::Expect(size_t pool) {
  const Slot prototype = nodes_.PrototypeOf(pool);
  if (!is_spread() || is_per_node() || !setting_.counts_own || highest_ > rule_.max_skew ||
      !rule_.counted_nodes.Contains(prototype) || rule_.exists[DomainOf(prototype)]) {
    return;
  }
  expected_.push_back(DomainOf(prototype));
  AddDomain(expected_.back());
}

void LiveRule::StartOver() {
  CatchUp();
  highest_ = 0;
  is_upset_ = false;
  if (!is_expecting()) return;
  for (const int32_t domain : std::exchange(expected_, {})) rule_.exists[domain] = false;
  Recount();
}

bool LiveRule::SetCounted(Slot slot, bool is_counted) {
  if (rule_.counted_nodes.Contains(slot) == is_counted) return false;
  const int32_t domain = DomainOf(slot);
  if (is_counted) {
    rule_.counted_nodes.Insert(slot);
    if (!rule_.exists[domain]) AddDomain(domain);
    return true;
  }
  rule_.counted_nodes.Erase(slot);
  for (Slot other = 0; other < nodes_.first_prototype() && !is_per_node(); ++other) {
    if (DomainOf(other) == domain && rule_.counted_nodes.Contains(other)) return true;
  }
  rule_.exists[domain] = false;
  rule_.floor_is_zero = --domains_ < rule_.min_domains;
  if (rule_.counts[domain] == rule_.lowest && --rule_.domains_at_lowest == 0) rule_.FindLowest();
  return true;
}

int64_t LiveRule::KeyOf(Slot slot) const {
  constexpr int32_t kFewDomains = 64;
  const int32_t domain = DomainOf(slot);
  if (domain == Topology::kNone) return -1;
  return is_per_node() || rule_.topology->domains > kFewDomains ? rule_.counts[domain] : domain;
}

}  // namespace plimsoll::scaling

#include "estimator_core/search/prospects.h"

#include <algorithm>
#include <limits>
#include <map>
#include <utility>

#include "estimator_core/resources/saturating.h"

namespace plimsoll::internal {
namespace {

// Covers the rounding of sums in floating point.
constexpr double kMargin = 1 + 1e-9;

}  // namespace

bool MayHaveVictims(const Trial& trial, ClassId id) {
  const AdmittedPod& pod = trial.PodOf(id);
  return pod.spec.preempts && trial.context().snapshot().bound.AnyBelow(pod.priority);
}

std::vector<double> Prospects::WeightsFor(const Trial& trial) {
  std::vector<double> weights;
  for (size_t column = 0; column < trial.columns(); ++column) {
    double free = 1;
    for (Slot slot = 0; slot < trial.room().slots(); ++slot) {
      // That stands for no limit, as on a node's volumes.
      if (trial.Free(column, slot) != kMaxCount)
        free += static_cast<double>(trial.Free(column, slot));
    }
    weights.push_back(1 / free);
  }
  return weights;
}

Prospects::Prospects(Trial& trial, const std::vector<double>& weights, Premises premises)
    : trial_(trial),
      weights_(weights),
      frees_room_(premises.frees_room),
      most_on_node_(trial.columns()) {
  for (const size_t group : premises.leaving)
    counts_leaving_.insert(trial.RulesCounting(group).begin(), trial.RulesCounting(group).end());
  cohorts_ = std::move(premises.cohorts);
  std::map<ClassId, int64_t> all;
  for (Cohort& cohort : cohorts_) {
    std::map<ClassId, int64_t> by_class;
    for (const auto& [id, pods] : std::exchange(cohort.coming, {})) by_class[id] += pods;
    for (const auto& [id, pods] : by_class) {
      if (IsHopeless(id)) {
        hopeless_.insert(id);
      } else {
        cohort.coming.push_back({id, pods});
      }
    }
    for (const auto* list : {&cohort.coming, &cohort.lingering}) {
      for (const auto& [id, pods] : *list) all[id] += pods;
    }
  }
  for (const auto& [id, pods] : all) {
    coming_.push_back({id, pods});
    AddToMostOnNode(id, static_cast<double>(pods));
  }
  for (const Wanted& each : premises.one_a_node) {
    coming_.push_back(each);
    AddToMostOnNode(each.pod_class, 1);
  }
  cohorts_.push_back({std::move(premises.one_a_node)});
}

void Prospects::AddToMostOnNode(ClassId id, double pods) {
  for (const Trial::Need& need : trial_[id].needs)
    most_on_node_[need.column] += pods * static_cast<double>(need.amount);
  for (const size_t column : trial_.SharedColumnsOf(id)) most_on_node_[column] += pods;
}

double Prospects::SizeOf(ClassId other, ClassId id, Measure measure) const {
  const absl::Span<const size_t> shared = trial_.SharedColumnsOf(other);
  const Trial::Needs& needs = trial_[other].needs;
  double size = 0;
  if (measure == Measure::kWeight) {
    for (const Trial::Need& need : needs)
      size += static_cast<double>(need.amount) * weights_[need.column];
    for (const size_t column : shared) size += weights_[column];
    return size * kMargin;
  }
  for (const Trial::Need& own : trial_[id].needs) {
    const auto* const same = std::ranges::find(needs, own.column, &Trial::Need::column);
    const absl::int128 taken = absl::int128(same != needs.end() ? same->amount : 0) +
                               std::ranges::count(shared, own.column);
    size = std::max(
        size, static_cast<double>(taken <= own.amount ? 1 : (taken + own.amount - 1) / own.amount));
  }
  return size;
}

double Prospects::SizeOfOthers(ClassId id, size_t cohort, Measure measure) const {
  double total = 0;
  for (const Cohort& each : cohorts_) {
    double sum = 0;
    double largest = 0;
    for (const auto* list : {&each.coming, &each.lingering}) {
      for (const auto& [other, pods] : *list) {
        const double size = SizeOf(other, id, measure);
        sum += size * static_cast<double>(pods);
        largest = std::max(largest, size);
      }
    }
    // A pod that only has to wait a while may preempt meanwhile.
    const bool may_wait = &each == &cohorts_[cohort] && !MayHaveVictims(trial_, id);
    total += std::min(sum, largest * static_cast<double>(may_wait ? std::min(each.enough, each.most)
                                                                  : each.most));
  }
  return std::max(total - SizeOf(id, id, measure) / (measure == Measure::kWeight ? kMargin : 1),
                  0.0);
}

bool Prospects::IsHopeless(ClassId id) {
  const bool room_may_grow = frees_room_ || MayHaveVictims(trial_, id);
  const std::vector<DomainRule>& rules = trial_.RulesOf(id);
  const auto has_hope = [&](Slot slot) {
    if (room_may_grow) return trial_.IsLargeEnough(trial_[id], slot);
    return trial_.HasRoom(trial_[id], slot) &&
           std::ranges::none_of(rules, [&](const DomainRule& rule) {
             return rule.type == DomainRule::Type::kAvoid && !rule.Allows(slot) &&
                    (rule.topology->is_per_node || !counts_leaving_.contains(&rule));
           });
  };
  return !trial_.OpenNodesFor(id).AnyOf(has_hope);
}

int64_t Prospects::Counted(ClassId id, absl::Span<const DomainRule* const> rules) const {
  int64_t counted = 0;
  for (const Wanted& other : coming_) {
    const auto counts_it = [&](const DomainRule* rule) {
      return rule->counts_class[trial_[other.pod_class].pod];
    };
    if (std::ranges::any_of(rules, counts_it))
      counted += other.pods - (other.pod_class == id ? 1 : 0);
  }
  return counted;
}

std::optional<Prospects::Threats> Prospects::ThreatsTo(ClassId id) {
  Threats threats;
  std::vector<const DomainRule*> by_node;
  std::vector<const DomainRule*> by_domain;
  for (const DomainRule& rule : trial_.RulesOf(id)) {
    const int64_t counted = Counted(id, {&rule});
    if (rule.is_join()) {
      if (counts_leaving_.contains(&rule) || (rule.open && counted > 0)) return std::nullopt;
    } else if (rule.topology->is_per_node) {
      by_node.push_back(&rule);
    } else if (!rule.is_spread() && rule.most_pods != 1) {
      if (rule.counted_pods + counted >= rule.most_pods) return std::nullopt;
    } else if (rule.is_spread() || counted > 0) {
      by_domain.push_back(&rule);
    }
  }
  threats.to_nodes = Counted(id, by_node);
  if (by_domain.empty()) return threats;
  const DomainRule& first = *by_domain.front();
  threats.divider = &first;
  // A spread always lets a pod into its emptiest domain, but that may be any of them.
  threats.domains_needed = first.is_spread() ? first.existing_domains : Counted(id, by_domain) + 1;
  const bool is_simple = first.is_spread()
                             ? by_domain.size() == 1 && !first.floor_is_zero
                             : std::ranges::all_of(by_domain, [&](const DomainRule* rule) {
                                 return !rule->is_spread() && rule->topology == first.topology;
                               });
  return is_simple ? std::optional(threats) : std::nullopt;
}

// As long as no pod that the rules count comes to the node, or for an avoidance to its domain.
bool Prospects::StaysAllowed(const std::vector<DomainRule>& rules, Slot slot) const {
  return std::ranges::all_of(rules, [&](const DomainRule& rule) {
    if (!rule.is_spread()) return rule.Allows(slot);
    const int32_t domain = rule.topology->domain_of[slot];
    return domain != Topology::kNone && !rule.nominated.contains(slot) &&
           (!rule.topology->is_per_node || rule.counts[domain] < rule.max_skew);
  });
}

double Prospects::SizeToShut(ClassId id, Slot slot, Measure measure) const {
  const absl::Span<const size_t> shared = trial_.SharedColumnsOf(id);
  double least = std::numeric_limits<double>::infinity();
  const auto weigh = [&](size_t column, int64_t amount) {
    const int64_t free = trial_.Free(column, slot) - std::ranges::count(shared, column);
    const double taken = static_cast<double>(free - amount) + 1;
    // All the pods to come may be too few to use the resource up.
    if (taken > most_on_node_[column] * kMargin) return;
    const int64_t places = measure == Measure::kPlaces ? free / std::max<int64_t>(amount, 1) : 0;
    least = std::min(least, measure == Measure::kPlaces ? static_cast<double>(places)
                                                        : taken * weights_[column]);
  };
  for (const Trial::Need& need : trial_[id].needs) weigh(need.column, need.amount);
  for (const size_t column : shared) weigh(column, 0);
  return std::max(least, 0.0);
}

bool Prospects::IsSure(ClassId id, size_t cohort, const Threats& threats, Measure measure) {
  struct Domain {
    // What it takes to shut all the nodes seen so far, and the hardest of them.
    double size = 0;
    double hardest = 0;
    bool stays_open = false;
  };
  // The last is for the nodes that are in none.
  std::vector<Domain> domains(threats.divider != nullptr ? threats.divider->topology->domains + 1
                                                         : 1);
  const std::vector<DomainRule>& rules = trial_.RulesOf(id);
  const double others = SizeOfOthers(id, cohort, measure);
  // More than all the others come to, which is all that matters of a larger size.
  const double beyond_them =
      measure == Measure::kPlaces ? others + 1 : 2 * others + std::numeric_limits<float>::min();
  int64_t open_domains = 0;
  return trial_.OpenNodesFor(id).AnyOf([&](Slot slot) {
    const int32_t number =
        threats.divider != nullptr ? threats.divider->topology->domain_of[slot] : Topology::kNone;
    Domain& domain = number == Topology::kNone ? domains.back() : domains[number];
    if (domain.stays_open || !trial_.HasRoom(trial_[id], slot) || !StaysAllowed(rules, slot))
      return false;
    const double size = std::min(SizeToShut(id, slot, measure), beyond_them);
    domain.size += size;
    domain.hardest = std::max(domain.hardest, size);
    domain.stays_open =
        domain.size - static_cast<double>(threats.to_nodes) * domain.hardest > others * kMargin;
    open_domains += domain.stays_open ? 1 : 0;
    return domain.stays_open && open_domains >= threats.domains_needed;
  });
}

bool Prospects::CompetesForDevices(ClassId id) const {
  const Trial::Class& pods = trial_[id];
  return pods.devices &&
         (pods.shares_devices || std::ranges::any_of(coming_, [&](const Wanted& each) {
            return trial_[each.pod_class].devices.value_or(*pods.devices) != pods.devices;
          }));
}

Prospects::Fate Prospects::Of(ClassId id, size_t cohort) {
  if (hopeless_.contains(id)) return Fate::kNoneFits;
  if (CompetesForDevices(id)) return Fate::kOpen;
  const std::optional<Threats> threats = ThreatsTo(id);
  const bool is_sure =
      threats && (IsSure(id, cohort, *threats, Measure::kWeight) ||
                  (!trial_[id].has_shared_uses && IsSure(id, cohort, *threats, Measure::kPlaces)));
  return is_sure ? Fate::kAllFit : Fate::kOpen;
}

Prospects::Fate Prospects::OnNode(ClassId id, Slot slot) {
  const Trial::Class& pods = trial_[id];
  const std::vector<DomainRule>& rules = trial_.RulesOf(id);
  for (const DomainRule& rule : rules) {
    if (!rule.topology->is_per_node || rule.type != DomainRule::Type::kAvoid) return Fate::kOpen;
    for (const Wanted& other : coming_) {
      if (other.pod_class != id && rule.counts_class[trial_[other.pod_class].pod])
        return Fate::kOpen;
    }
  }
  if (!trial_.HasRoom(pods, slot) || RuleAgainst(rules, slot) != nullptr)
    return MayHaveVictims(trial_, id) && trial_.IsLargeEnough(pods, slot) ? Fate::kOpen
                                                                          : Fate::kNoneFits;
  const bool has_room_for_all = std::ranges::all_of(pods.needs, [&](const Trial::Need& need) {
    return static_cast<double>(trial_.Free(need.column, slot)) >= most_on_node_[need.column];
  });
  return has_room_for_all && !pods.has_shared_uses && !CompetesForDevices(id) ? Fate::kAllFit
                                                                              : Fate::kOpen;
}

bool Prospects::HasFixedCount(ClassId id, ShouldStop should_stop) {
  const auto may_change = [&](const DomainRule& rule) {
    return counts_leaving_.contains(&rule) &&
           (rule.type != DomainRule::Type::kAvoid || !rule.topology->is_per_node);
  };
  if (coming_.size() != 1 || frees_room_ || MayHaveVictims(trial_, id) ||
      std::ranges::any_of(trial_.RulesOf(id), may_change))
    return false;
  const std::optional<Filling> filling = trial_.Count(
      trial_.CandidatesFor(coming_, should_stop).front(), ClampToCount(coming_[0].pods));
  return filling && filling->exact;
}

}  // namespace plimsoll::internal

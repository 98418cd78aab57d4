// What a trial says about where pods can go.

#include <set>

#include "estimator_core/packing/domain_count.h"
#include "estimator_core/resources/saturating.h"
#include "estimator_core/trial/trial.h"

namespace plimsoll::internal {
namespace {

NodeSet ThoseThat(const NodeSet& nodes, const auto& test) {
  NodeSet found(nodes.words().size() * kSlotsPerBlock);
  nodes.ForEach([&](Slot slot) {
    if (test(slot)) found.Insert(slot);
  });
  return found;
}

NodeSet WithoutDomain(const DomainRule& rule, NodeSet nodes) {
  // A spread counts only nodes that have a domain, which spares a look at most.
  if (rule.is_spread() && rule.counted_nodes.words().size() == nodes.words().size())
    nodes.Remove(rule.counted_nodes);
  return ThoseThat(nodes,
                   [&](Slot slot) { return rule.topology->domain_of[slot] == Topology::kNone; });
}

NodeSet NotAllowed(const DomainRule& rule, const NodeSet& nodes) {
  if (rule.type == DomainRule::Type::kAvoid && rule.counted_pods < rule.most_pods)
    return NodeSet(nodes.words().size() * kSlotsPerBlock);
  return ThoseThat(nodes, [&](Slot slot) { return !rule.Allows(slot); });
}

void Exclude(const Reason& reason, const NodeSet& barred, Candidates& out) {
  NodeSet& nodes = out.pods.eligible;
  if (std::ranges::all_of(barred.words(), [](uint64_t word) { return word == 0; })) return;
  const size_t before = nodes.Count();
  nodes.Remove(barred);
  const size_t left = nodes.Count();
  if (left == before) return;
  out.excluded_nodes.emplace_back(reason, before - left);
  if (left == 0 && !out.impossible) out.impossible = reason;
}

}  // namespace

std::vector<DomainRule>& Trial::RulesOf(ClassId id) {
  std::vector<DomainRule>& rules = pods_[classes_[id].pod].constraints.rules;
  for (DomainRule& rule : rules) rule.CatchUp(added_);
  return rules;
}

void Trial::ForEachRule(absl::FunctionRef<void(DomainRule&)> visit) {
  for (PodState& state : pods_) std::ranges::for_each(state.constraints.rules, visit);
}

Constraints::SharedUse::State Trial::StateOf(const SharedUse& use, Slot slot) const {
  return shared_uses_added_.contains({use.resource, use.name, slot}) ? SharedUse::State::kInUse
                                                                     : use.state_on(slot);
}

const Constraints::SharedUse* Trial::ShortSharedUse(const Class& pods, Slot slot) const {
  const PodState& state = pods_[pods.pod];
  const std::vector<SharedUse>& uses = state.constraints.shared_uses;
  // The uses are in order of resource. This is what remains of the present one.
  int64_t left = 0;
  for (size_t i = 0; i < uses.size(); ++i) {
    const size_t column = state.shared_columns[i];
    if (i == 0 || column != state.shared_columns[i - 1])
      left = Free(column, slot) - AmountOf(pods.footprint, uses[i].resource);
    if (left >= std::ssize(uses) || StateOf(uses[i], slot) == SharedUse::State::kInUse) continue;
    if (--left < 0) return &uses[i];
  }
  return nullptr;
}

bool Trial::IsLargeEnough(const Class& pods, Slot slot) const {
  return std::ranges::all_of(pods.needs, [&](const Need& need) {
    if (Free(need.column, slot) >= need.amount) return true;
    const std::string& resource = column_names_[need.column];
    const absl::Span<const int64_t> allocatable = room_.Allocatable(resource);
    // A resource that a rule supplies has no known total.
    return allocatable.empty() ? !room_.Free(resource).empty() : allocatable[slot] >= need.amount;
  });
}

const Reason* Trial::BarrierAt(const Class& pods, Slot slot) const {
  for (const auto* barriers : {&pods_[pods.pod].constraints.barriers, &pods.barriers}) {
    for (const Constraints::Barrier& barrier : *barriers) {
      if (barrier.nodes.Contains(added_.OriginOf(slot))) return &barrier.reason;
    }
  }
  return nullptr;
}

bool Trial::Takes(ClassId id, Slot slot) {
  return HasRoom(classes_[id], slot) && RuleAgainst(RulesOf(id), slot) == nullptr;
}

std::optional<Reason> Trial::WhyNot(ClassId id, Slot slot) {
  if (!HasRoom(classes_[id], slot)) return WhyNoRoom(id, slot);
  const DomainRule* rule = RuleAgainst(RulesOf(id), slot);
  return rule == nullptr ? std::nullopt : std::optional(rule->reason);
}

Reason Trial::WhyNoRoom(ClassId id, Slot slot) const {
  const Class& pods = classes_[id];
  if (pods.impossible) return *pods.impossible;
  if (const Reason* barrier = BarrierAt(pods, slot)) return *barrier;
  for (const Need& need : pods.needs) {
    if (IsShortOf(pods, need, slot)) return room_.ShortageOf(column_names_[need.column]);
  }
  if (const SharedUse* use = ShortSharedUse(pods, slot)) return room_.ShortageOf(use->resource);
  return {"noNodes", "", "a lack of nodes"};
}

Reason Trial::WhyNoRoom(ClassId id, const std::vector<Slot>& nodes) const {
  const Class& pods = classes_[id];
  if (pods.impossible) return *pods.impossible;
  std::vector<int> short_of(pods.needs.size());
  std::optional<Slot> any_eligible;
  for (const Slot slot : nodes) {
    if (!pods.eligible.Contains(added_.OriginOf(slot))) continue;
    any_eligible = slot;
    for (size_t i = 0; i < short_of.size(); ++i)
      short_of[i] += IsShortOf(pods, pods.needs[i], slot) ? 1 : 0;
  }
  if (const auto most = std::ranges::max_element(short_of); *most > 0)
    return room_.ShortageOf(pods.footprint[most - short_of.begin()].first);
  if (any_eligible && pods.has_shared_uses) return WhyNoRoom(id, *any_eligible);

  absl::flat_hash_map<const Reason*, int> barred;
  const Reason* main = nullptr;
  for (const Slot slot : nodes) {
    const Reason* barrier = BarrierAt(pods, slot);
    if (barrier == nullptr) continue;
    const int count = ++barred[barrier];
    if (main == nullptr || count > barred[main]) main = barrier;
  }
  return main != nullptr ? *main : Reason{"noNodes", "", "a lack of nodes"};
}

std::vector<Candidates> Trial::CandidatesFor(absl::Span<const Wanted> wanted,
                                             ShouldStop should_stop) {
  const auto counts_any = [&](const DomainRule& rule) {
    return std::ranges::any_of(wanted, [&](const Wanted& each) {
      return rule.counts_class[classes_[each.pod_class].pod];
    });
  };
  std::vector<Candidates> all;
  all.reserve(wanted.size());
  for (const Wanted& each : wanted)
    all.push_back(Narrow(each, wanted.size() == 1, counts_any, should_stop));
  return all;
}

Candidates Trial::Narrow(const Wanted& wanted, bool is_alone,
                         absl::FunctionRef<bool(const DomainRule&)> is_dynamic,
                         ShouldStop should_stop) {
  const Class& pods = classes_[wanted.pod_class];
  const Constraints& common = pods_[pods.pod].constraints;
  Candidates out{.id = wanted.pod_class,
                 .pods = {pods.footprint, context_->present(), wanted.pods},
                 .impossible = common.impossible};
  NodeSet& nodes = out.pods.eligible;
  if (nodes.Count() == 0) out.impossible = Reason{"noNodes", "", "there are no nodes"};
  for (const auto* barriers : {&common.barriers, &pods.barriers}) {
    for (const auto& [reason, barred] : *barriers) Exclude(reason, barred, out);
  }
  ReplaceTemplatesByCopies(nodes);
  nodes.Remove(closed_);

  std::set<std::string> shared_resources;
  for (const SharedUse& use : common.shared_uses) {
    if (!shared_resources.insert(use.resource).second || should_stop()) continue;
    const auto lacks_it = [&](Slot slot) {
      const SharedUse* lacking = ShortSharedUse(pods, slot);
      return lacking != nullptr && lacking->resource == use.resource;
    };
    Exclude(room_.ShortageOf(use.resource), ThoseThat(nodes, lacks_it), out);
  }
  for (const DomainRule& rule : RulesOf(wanted.pod_class)) {
    if (should_stop()) break;
    const bool changes = is_dynamic(rule);
    if (changes) out.rules.push_back(&rule);
    // More pods can lift a spread's floor, and another class's can bring a join to a new domain.
    const bool may_relax = changes && (rule.is_spread() || (rule.is_join() && !is_alone));
    Exclude(rule.reason, may_relax ? WithoutDomain(rule, nodes) : NotAllowed(rule, nodes), out);
  }
  return out;
}

void Trial::ReplaceTemplatesByCopies(NodeSet& nodes) const {
  nodes.Grow(room_.slots());
  for (Slot slot = added_.first(); slot < added_.end(); ++slot) {
    if (nodes.Contains(added_.OriginOf(slot))) nodes.Insert(slot);
  }
  for (size_t i = 0; i < templates_.size(); ++i) nodes.Erase(added_.SlotOfTemplate(i));
}

NodeSet Trial::OpenNodesFor(ClassId id) const {
  NodeSet nodes = classes_[id].eligible;
  ReplaceTemplatesByCopies(nodes);
  nodes.Remove(closed_);
  return nodes;
}

Room Trial::RoomSeenBy(absl::Span<const Candidates> classes) const {
  Room room = room_;
  std::map<std::pair<absl::string_view, absl::string_view>, NodeSet> counted_on;
  for (const Candidates& each : classes) {
    for (const SharedUse& use : pods_[classes_[each.id].pod].constraints.shared_uses) {
      NodeSet& counted =
          counted_on.try_emplace({use.resource, use.name}, room.slots()).first->second;
      const absl::Span<int64_t> free = room.Editable(use.resource);
      each.pods.eligible.ForEach([&](Slot slot) {
        if (!counted.Contains(slot) && StateOf(use, slot) == SharedUse::State::kAbsent &&
            free[slot] > 0)
          --free[slot];
      });
      counted.Add(each.pods.eligible);
    }
    const Class& pods = classes_[each.id];
    if (!pods.shares_devices) continue;
    const absl::Span<int64_t> free = room.Editable(DeviceLedger::ResourceOf(*pods.devices));
    each.pods.eligible.ForEach([&](Slot slot) {
      if (!devices_->Fits(*pods.devices, slot)) free[slot] = 0;
    });
  }
  return room;
}

std::optional<Filling> Trial::Count(const Candidates& only, int32_t limit) const {
  const Class& pods = classes_[only.id];
  const std::optional<int64_t> most =
      pods.shares_devices ? devices_->MostOnAll(*pods.devices, only.pods.eligible) : kMaxCount;
  if (!most) return std::nullopt;
  const int32_t lower = std::min(limit, ClampToCount(*most));
  std::optional<Filling> filling =
      pods.has_shared_uses ? CountByDomain(only.pods, only.rules, RoomSeenBy({&only, 1}), lower)
                           : CountByDomain(only.pods, only.rules, room_, lower);
  if (filling && filling->sets == lower && lower < limit)
    filling->stopped_by = room_.ShortageOf(DeviceLedger::ResourceOf(*pods.devices));
  return filling;
}

NodeSet Trial::NodesThatEvictionMayOpen(ClassId id) {
  NodeSet nodes = classes_[id].eligible;
  for (const DomainRule& rule : RulesOf(id)) {
    if (rule.eviction_lifts) continue;
    classes_[id].eligible.ForEach([&](Slot slot) {
      if (!rule.Allows(slot)) nodes.Erase(slot);
    });
  }
  return nodes;
}

}  // namespace plimsoll::internal

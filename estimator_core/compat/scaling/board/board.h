#pragma once

#include "estimator_core/rules/scheduling/scene.h"
#include "estimator_core/scaling/board/live_rule.h"
#include "estimator_core/scaling/board/new_nodes.h"
#include "estimator_core/scaling/board/pod_classes.h"
#include "estimator_core/trial/trial.h"

namespace plimsoll::scaling {

using internal::kHostnameLabel;

// See internal::NodeTemplate.
struct Prototype {
  StoredNode node;
  Amounts free;
  std::vector<size_t> daemon_lots;
  std::string like;
};

// See internal::Trial::Class.
struct Batch {
  using Need = internal::Trial::Need;

  size_t pod_class = 0;
  Amounts footprint;
  absl::InlinedVector<Need, 4> needs;
  NodeSet eligible{0};
  std::optional<Reason> impossible;
  std::vector<Conditions::Barrier> barriers;
  bool limits_itself = false;
  internal::ClassId id = 0;
};

// A trial under its released names. See internal::Trial for the methods.
class Board : public internal::Trial {
 public:
  struct Setting {
    NodeSet present{0};
    std::vector<Prototype> prototypes;
    int32_t expendable_below = INT32_MIN;
    bool moves_bound_pods = false;
  };

  Board(const Snapshot& snapshot, Classifier::Classes sorted, Setting setting,
        ShouldStop should_stop)
      : Trial(snapshot, Sorted(sorted), OptionsFor(std::move(setting)), should_stop),
        lots_(std::move(sorted.lots)),
        new_nodes_(added()),
        rules_(sorted.pods.size()) {
    for (internal::ClassId id = 0; id < classes(); ++id) {
      const Class& each = (*this)[id];
      batches_.push_back({each.pod, each.footprint, each.needs, each.eligible, each.impossible,
                          each.barriers, each.limits_itself, id});
      if (!rules_[each.pod].empty()) continue;
      for (DomainRule& rule : Trial::RulesOf(id)) rules_[each.pod].emplace_back(&rule, added());
    }
  }

  const std::vector<Lot>& lots() const { return lots_; }
  const std::vector<Batch>& batches() const { return batches_; }
  size_t BatchOf(size_t lot) const { return ClassOf(lot); }
  const NewNodes& new_nodes() const { return new_nodes_; }
  std::vector<std::string> NotModelled() const { return context().AllNotModelled(); }

  std::vector<LiveRule>& RulesOf(const Batch& batch) {
    Trial::RulesOf(batch.id);
    return rules_[batch.pod_class];
  }
  void ForEachRule(absl::FunctionRef<void(LiveRule&)> visit) {
    for (std::vector<LiveRule>& rules : rules_) std::ranges::for_each(rules, visit);
  }

  bool HasRoom(const Batch& batch, Slot slot) const {
    return Trial::HasRoom((*this)[batch.id], slot);
  }
  Reason WhyNoRoom(const Batch& batch, Slot slot) const { return Trial::WhyNoRoom(batch.id, slot); }
  Reason WhyNoRoom(const Batch& batch, const std::vector<Slot>& nodes) const {
    return Trial::WhyNoRoom(batch.id, nodes);
  }
  int64_t Place(const Batch& batch, Slot slot, int64_t wanted) {
    return Trial::Place(batch.id, slot, wanted);
  }
  void Unplace(const Batch& batch, Slot slot, int64_t count) {
    Trial::Unplace({batch.id, slot, count});
  }
  // For bound pods, whose room is not given back.
  void Count(size_t pod_class, Slot slot, int64_t change) { CountInRules(pod_class, slot, change); }
  // Takes a new node's daemons out of the counts. False if no rule counted them.
  bool WithdrawDaemons(Slot slot) {
    bool were_counted = false;
    for (const size_t lot : templates()[added().TemplateOf(slot)].daemon_groups) {
      were_counted |= IsCounted(lots_[lot].pod_class);
      Count(lots_[lot].pod_class, slot, -1);
    }
    return were_counted;
  }

 private:
  static internal::SortedPods Sorted(const Classifier::Classes& given) {
    internal::SortedPods sorted{given.pods};
    for (size_t i = 0; i < sorted.pods.size(); ++i) sorted.pods[i].footprint = given.footprints[i];
    for (const auto& [sample, pod, claims, is_placed] : given.lots)
      sorted.groups.push_back({sample, pod, claims, is_placed});
    return sorted;
  }
  static Options OptionsFor(Setting setting) {
    Options options{.nodes = std::move(setting.present),
                    .expendable_below = setting.expendable_below,
                    .evicts = setting.moves_bound_pods};
    for (const auto& [node, free, daemons, like] : setting.prototypes)
      options.templates.push_back({node, free, daemons, like});
    return options;
  }

  std::vector<Lot> lots_;
  NewNodes new_nodes_;
  std::vector<Batch> batches_;
  std::vector<std::vector<LiveRule>> rules_;
};

// The first of the rules that keeps a pod off the node, or null.
inline const LiveRule* ObstacleOn(const std::vector<LiveRule>& rules, Slot slot) {
  const auto rule =
      std::ranges::find_if(rules, [&](const LiveRule& each) { return !each.Allows(slot); });
  return rule == rules.end() ? nullptr : &*rule;
}

}  // namespace plimsoll::scaling
